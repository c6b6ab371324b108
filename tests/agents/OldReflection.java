// weft-only
// flags: -Djdk.attach.allowAttachSelf -XX:+EnableDynamicAgentLoading
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/**
 * Reflection objects of every kind and age give their annotations after their class has had a new pool.
 * HotSpot 25 crashes here.
 */
public class OldReflection {
    static Instrumentation instrumentation;

    @Retention(RetentionPolicy.RUNTIME)
    @interface Note {
        String value() default "word0";

        long[] numbers() default {1L << 40, 7};

        Retention nested() default @Retention(RetentionPolicy.CLASS);

        Class<?> type() default List.class;
    }

    @Retention(RetentionPolicy.RUNTIME)
    @Target(ElementType.TYPE_USE)
    @interface Use {
        String value();
    }

    @Note("word0")
    record Subject(@Note(value = "word0", numbers = {3, 1L << 50}) List<@Use("word0") String> items) {
        @Note(value = "word0", nested = @Retention(RetentionPolicy.SOURCE), type = int[].class)
        @Use("word0") String act(int plain, @Note("word0") String noted) throws @Use("word0") Exception {
            return "";
        }
    }

    public static void agentmain(String options, Instrumentation given) {
        instrumentation = given;
    }

    static void redefine(Class<?> cls, int version) throws Exception {
        byte[] bytes = cls.getResourceAsStream(cls.getName() + ".class").readAllBytes();
        bytes = new String(bytes, StandardCharsets.ISO_8859_1).replace("word0", "word" + version)
                .getBytes(StandardCharsets.ISO_8859_1);
        ClassFile file = ClassFile.of(ClassFile.ConstantPoolSharingOption.NEW_POOL);
        bytes = file.transformClass(file.parse(bytes), new ClassTransform() {
            @Override
            public void atStart(java.lang.classfile.ClassBuilder builder) {
                for (int i = 0; i < 3 * version; i++) {
                    builder.constantPool().intEntry(i);
                }
            }

            @Override
            public void accept(java.lang.classfile.ClassBuilder builder, java.lang.classfile.ClassElement element) {
                builder.with(element);
            }
        });
        instrumentation.redefineClasses(new ClassDefinition(cls, bytes));
    }

    static String show(Note note) {
        return note.value() + Arrays.toString(note.numbers()) + note.nested().value() + note.type();
    }

    /** Takes the objects now, and reads them later. */
    static Supplier<String> snapshot() throws Exception {
        Method method = Subject.class.getDeclaredMethod("act", int.class, String.class);
        var field = Subject.class.getDeclaredField("items");
        var constructor = Subject.class.getDeclaredConstructor(List.class);
        RecordComponent component = Subject.class.getRecordComponents()[0];
        Method element = Note.class.getDeclaredMethod("value");
        return () -> String.join("\n", show(method.getAnnotation(Note.class)),
                show((Note) method.getParameterAnnotations()[1][0]),
                method.getAnnotatedReturnType() + " " + method.getAnnotatedExceptionTypes()[0],
                show(field.getAnnotation(Note.class)) + field.getAnnotatedType(),
                show((Note) constructor.getParameterAnnotations()[0][0]),
                show(component.getAnnotation(Note.class)) + component.getAnnotatedType(),
                element.getDefaultValue() + show(Subject.class.getAnnotation(Note.class)));
    }

    public static void main(String[] args) throws Exception {
        Agents.attach(OldReflection.class, "");
        String expected = snapshot().get();
        List<Supplier<String>> snapshots = new ArrayList<>(List.of(snapshot()));
        for (int version = 1; version <= 3; version++) {
            redefine(Subject.class, version);
            redefine(Note.class, version);
            snapshots.add(snapshot());
        }
        for (Supplier<String> snapshot : snapshots) {
            if (!snapshot.get().replaceAll("word\\d", "word0").equals(expected)) {
                throw new AssertionError(snapshot.get());
            }
        }
        if (!snapshots.getLast().get().equals(expected.replace("word0", "word3"))
                || !snapshots.get(1).get().startsWith("word1")) {
            throw new AssertionError("an object has another version's annotations");
        }
    }
}
