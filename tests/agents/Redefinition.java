import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.instruction.ConstantInstruction;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.security.ProtectionDomain;
import java.util.Arrays;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;

// flags: -Djdk.attach.allowAttachSelf -XX:+EnableDynamicAgentLoading
/** An agent that has attached changes classes: hot ones, running ones and the JDK's. */
public class Redefinition {
    static Instrumentation instrumentation;

    static class Target {
        static int calls;

        String word() {
            calls++;
            return "one";
        }

        static String around(Runnable change) {
            String before = "one";
            change.run();
            return before + " " + "one".trim() + " " + new Target().word();
        }

        static Supplier<String> lambda() {
            return () -> "one";
        }
    }

    static class Heir extends Target {}

    /** Replaces one string constant of one class. */
    record Replacer(Class<?> subject, String from, String to) implements ClassFileTransformer {
        @Override
        public byte[] transform(ClassLoader loader, String name, Class<?> redefined, ProtectionDomain domain, byte[] bytes) {
            return redefined != subject ? null : ClassFile.of().transformClass(ClassFile.of().parse(bytes),
                    ClassTransform.transformingMethodBodies((code, element) -> {
                        if (element instanceof ConstantInstruction constant && from.equals(constant.constantValue())) {
                            code.ldc(to);
                        } else {
                            code.with(element);
                        }
                    }));
        }
    }

    public static void agentmain(String options, Instrumentation given) {
        System.out.println("attached with " + options);
        instrumentation = given;
    }

    static void retransform(Class<?> type) {
        Forge.show("retransform", () -> {
            instrumentation.retransformClasses(type);
            return type;
        });
    }

    static int lengths(Target target) {
        int total = 0;
        for (int i = 0; i < 50_000; i++) {
            total += target.word().length();
        }
        return total;
    }

    static void retransforming() throws Throwable {
        Target heir = new Heir();
        Supplier<String> lambda = Target.lambda();
        Method method = Target.class.getDeclaredMethod("word");
        MethodHandle handle = MethodHandles.lookup().findVirtual(Target.class, "word", MethodType.methodType(String.class));
        Show.Expression everyWay = () -> Arrays.asList(lengths(heir), lambda.get(), method.invoke(heir), handle.invoke(heir), Target.calls);
        Show.value("at first", everyWay);

        Replacer first = new Replacer(Target.class, "one", "three"), second = new Replacer(Target.class, "three", "eleven");
        instrumentation.addTransformer(first, true);
        System.out.println(Target.around(() -> retransform(Target.class)));
        Show.value("changed", everyWay);
        instrumentation.addTransformer(second, true);
        retransform(Target.class);
        Show.value("changed twice", everyWay);
        instrumentation.removeTransformer(first);
        retransform(Target.class);
        Show.value("restored", everyWay);

        instrumentation.addTransformer(new Replacer(StringJoiner.class, "The prefix must not be null", "no prefix"), true);
        retransform(StringJoiner.class);
        Show.value("library", () -> new StringJoiner("", null, ""));
        retransform(lambda.getClass());
        retransform(int[].class);
    }

    static Forge.Type shape(String name) {
        return new Forge.Type(name).method("m", ACC_PUBLIC);
    }

    static void redefine(String label, UnaryOperator<Forge.Type> change) {
        Class<?> type = new Forge("forge").define("Shape", shape("Shape").run(code -> code.ldc("old")).bytes());
        Forge.show(label, () -> {
            try {
                instrumentation.redefineClasses(new ClassDefinition(type, change.apply(shape("Shape")).bytes()));
            } catch (LinkageError e) {
                return e.getClass();
            }
            return type.getMethod("run").invoke(null);
        });
    }

    static Forge.Type runs(Forge.Type type) {
        return type.run(code -> code.ldc("new"));
    }

    public static void main(String[] args) throws Throwable {
        Agents.attach(Redefinition.class, "options");
        retransforming();

        redefine("code", Redefinition::runs);
        redefine("method removed", type -> type);
        redefine("method added", type -> runs(type).method("other", ACC_PRIVATE));
        redefine("method modifiers", type -> runs(new Forge.Type("Shape").method("m", 0)));
        redefine("field", type -> runs(type).with(c -> c.withField("f", CD_int, 0)));
        redefine("interface", type -> runs(type).implement("java.lang.Cloneable"));
        redefine("superclass", type -> runs(type).extend("java.lang.Thread"));
        redefine("modifiers", type -> runs(type).flags(ACC_PUBLIC | ACC_FINAL));
        redefine("nest", type -> runs(type).attribute(NestHostAttribute.of(CD_String)));
        redefine("name", type -> runs(shape("Other")));
        redefine("unverifiable", type -> type.run(code -> code.iconst_0()));
        Show.effect("damaged", () -> {
            try {
                instrumentation.redefineClasses(new ClassDefinition(Target.class, new byte[] {1, 2, 3}));
            } catch (ClassFormatError e) {
                System.out.println("refused");
            }
        });

        System.out.println(Arrays.asList(instrumentation.getAllLoadedClasses()).containsAll(Arrays.asList(Heir.class, String.class, int[].class)));
        System.out.println(Arrays.asList(instrumentation.getInitiatedClasses(null)).contains(Heir.class));
        System.out.println(instrumentation.getObjectSize(new long[100]) - instrumentation.getObjectSize(new long[0]));
    }
}
