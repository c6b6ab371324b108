import java.io.BufferedOutputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.stream.LongStream;
import javax.tools.FileObject;
import javax.tools.ForwardingJavaFileManager;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/**
 * Generate GRAMMAR SEED prints a program. Generate GRAMMAR FOLDER COUNT FIRST... compiles, for each FIRST, that many
 * programs into FOLDER/FIRST.jar.
 */
final class Generate {
    private static final JavaCompiler JAVAC = ToolProvider.getSystemJavaCompiler();
    private static final JavaFileManager FILES = JAVAC.getStandardFileManager(null, null, null);

    public static void main(String[] args) throws IOException {
        Grammar grammar = new Grammar(Path.of(args[0]));
        if (args.length == 2) {
            System.out.print(Derivation.program(grammar, Long.parseLong(args[1])));
        }
        for (int i = 3; i < args.length; i++) {
            long first = Long.parseLong(args[i]);
            Path partial = Path.of(args[1], first + ".partial");
            List<JavaFileObject> sources = LongStream.range(first, first + Long.parseLong(args[2]))
                    .mapToObj(seed -> SimpleJavaFileObject.forSource(URI.create("P" + seed + ".java"),
                            Derivation.program(grammar, seed)))
                    .toList();
            if (compile(sources, partial)) {
                Files.move(partial, Path.of(args[1], first + ".jar"));
            }
        }
    }

    private static boolean compile(List<JavaFileObject> sources, Path path) throws IOException {
        try (JarOutputStream jar = new JarOutputStream(new BufferedOutputStream(Files.newOutputStream(path)))) {
            jar.setLevel(1);
            JavaFileManager intoJar = new ForwardingJavaFileManager<>(FILES) {
                @Override
                public JavaFileObject getJavaFileForOutput(Location location, String name, JavaFileObject.Kind kind,
                        FileObject source) {
                    return entry(jar, name + kind.extension);
                }
            };
            return JAVAC.getTask(null, intoJar, null, List.of("-proc:none", "-Xlint:none"), null, sources).call();
        }
    }

    private static JavaFileObject entry(JarOutputStream jar, String name) {
        return new SimpleJavaFileObject(URI.create(name), JavaFileObject.Kind.CLASS) {
            @Override
            public OutputStream openOutputStream() throws IOException {
                jar.putNextEntry(new JarEntry(name));
                return new ByteArrayOutputStream() {
                    @Override
                    public void close() throws IOException {
                        writeTo(jar);
                    }
                };
            }
        };
    }
}
