// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// weft-only
import static java.lang.classfile.ClassFile.*;

import java.lang.constant.ClassDesc;
import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import jdk.internal.misc.Unsafe;

/** In random hierarchies, fields are aligned, disjoint and tightly packed, and the collector finds the references. */
public class FieldLayout {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final int HEADER = 8;
    static final String[] TYPES = {"Z", "B", "C", "S", "I", "F", "J", "D", "Ljava/lang/Object;", "[I"};

    static void check(boolean condition, Object what) {
        if (!condition) {
            throw new AssertionError(what);
        }
    }

    static void occupy(BitSet used, int offset, Field field) {
        int size = UNSAFE.arrayIndexScale(field.getType().arrayType());
        check(offset >= HEADER && offset % size == 0 && used.get(offset, offset + size).isEmpty(), field);
        used.set(offset, offset + size);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Random random = new Random(1);
        record Held(Object instance, Field field, int value) {}
        List<Held> held = new ArrayList<>();
        for (int round = 0; round < 15; round++) {
            Forge forge = new Forge("layout");
            BitSet used = new BitSet();
            List<Field> references = new ArrayList<>();
            for (int depth = 0; depth < 5; depth++) {
                forge.type("C" + depth).extend(depth == 0 ? "java.lang.Object" : "C" + (depth - 1)).with(builder -> {
                    for (int i = random.nextInt(9); i > 0; i--) {
                        builder.withField("f" + i, ClassDesc.ofDescriptor(TYPES[random.nextInt(TYPES.length)]),
                                ACC_PUBLIC | (random.nextInt(3) == 0 ? ACC_STATIC : 0));
                    }
                });
                Class<?> c = forge.initialize("C" + depth);
                BitSet statics = new BitSet();
                for (Field field : c.getDeclaredFields()) {
                    if (Modifier.isStatic(field.getModifiers())) {
                        occupy(statics, (int) UNSAFE.staticFieldOffset(field), field);
                    } else {
                        occupy(used, (int) UNSAFE.objectFieldOffset(field), field);
                    }
                    if (!field.getType().isPrimitive()) {
                        references.add(field);
                    }
                }
                check(used.length() - HEADER - used.cardinality() < 8, c + " wastes space");
            }
            Object instance = UNSAFE.allocateInstance(forge.loadClass("C4"));
            for (Field field : references) {
                field.set(instance, new int[] {held.size()});
                held.add(new Held(instance, field, held.size()));
            }
        }
        System.gc();
        for (Held each : held) {
            check(((int[]) each.field.get(each.instance))[0] == each.value, each.field);
        }
    }
}
