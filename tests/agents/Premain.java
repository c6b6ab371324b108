import java.io.File;
import java.io.FileOutputStream;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.security.ProtectionDomain;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarFile;
import java.util.jar.JarOutputStream;

/** An agent named on the command line sees classes as they load, and extends the search paths. */
public class Premain {
    static class Program {
        public static void main(String[] args) throws ReflectiveOperationException {
            System.out.println("untouched");
            Class.forName("java.util.concurrent.Exchanger");
            try {
                Class.forName("java.util.concurrent.Phaser");
            } catch (VerifyError e) {
                System.out.println("what an agent spoils in the JDK is refused");
            }
            for (String name : List.of("OnBootPath", "OnClassPath")) {
                Class<?> type = Class.forName(name);
                System.out.println(type.getMethod("run").invoke(null) + " " + (type.getClassLoader() == null));
            }
        }
    }

    static JarFile jarOf(String name) throws java.io.IOException {
        File file = File.createTempFile(name, ".jar");
        file.deleteOnExit();
        try (JarOutputStream out = new JarOutputStream(new FileOutputStream(file))) {
            out.putNextEntry(new JarEntry(name + ".class"));
            out.write(new Forge.Type(name).run(code -> code.ldc("untouched")).bytes());
        }
        return new JarFile(file);
    }

    public static void premain(String options, Instrumentation instrumentation) throws java.io.IOException {
        System.out.println("premain with " + options);
        instrumentation.appendToBootstrapClassLoaderSearch(jarOf("OnBootPath"));
        instrumentation.appendToSystemClassLoaderSearch(jarOf("OnClassPath"));
        List<String> interesting = List.of("Premain$Program", "OnBootPath", "java/util/concurrent/Exchanger");
        instrumentation.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(Module module, ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
                if ("java/util/concurrent/Phaser".equals(name)) {
                    return new Forge.Type("java.util.concurrent.Phaser").run(code -> code.iconst_0()).bytes();
                }
                if (name == null || !interesting.contains(name)) {
                    return null;
                }
                System.out.println("loading " + name + " of " + module.getName() + " " + (loader == null) + " " + redefined);
                return ClassFile.of().transformClass(ClassFile.of().parse(bytes), ClassTransform.transformingMethodBodies((code, element) -> {
                    if (element instanceof ConstantInstruction constant && "untouched".equals(constant.constantValue())) {
                        code.ldc("transformed");
                    } else {
                        code.with(element);
                    }
                }));
            }
        });
    }

    static void run(String agent) throws Exception {
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-Xshare:off", agent));
        command.addAll(Agents.ownFlags());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), "Premain$Program"));
        Process process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD).start();
        String output = new String(process.getInputStream().readAllBytes());
        System.out.println(process.waitFor() == 0 ? output : "exit " + process.exitValue() + ": " + output.lines().findFirst().orElse(""));
    }

    public static void main(String[] args) throws Exception {
        run("-javaagent:" + Agents.jarFor(Premain.class) + "=a=1,b");
        run("-javaagent:missing.jar");
        run("-agentlib:missing");
    }
}
