// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.reflect.Field;
import java.util.Arrays;
import java.util.Random;
import jdk.internal.misc.Unsafe;

/** Unsafe's layout queries, native memory and bulk operations. */
public class UnsafeMemory {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final long BYTES = Unsafe.ARRAY_BYTE_BASE_OFFSET;

    static class Lazy {
        static String shared = "static";
        int number = 5;

        static {
            System.out.println("initialised");
        }
    }

    static void layout() throws ReflectiveOperationException {
        Field shared = Lazy.class.getDeclaredField("shared"), number = Lazy.class.getDeclaredField("number");
        System.out.println(UNSAFE.shouldBeInitialized(Lazy.class));
        Lazy bare = (Lazy) UNSAFE.allocateInstance(Lazy.class);
        System.out.println(bare.number + " " + UNSAFE.shouldBeInitialized(Lazy.class));
        UNSAFE.putInt(bare, UNSAFE.objectFieldOffset(number), 9);
        System.out.println(bare.number + " " + UNSAFE.getInt(bare, UNSAFE.objectFieldOffset(Lazy.class, "number")));
        System.out.println(UNSAFE.getReference(UNSAFE.staticFieldBase(shared), UNSAFE.staticFieldOffset(shared)));
        Show.value("static as instance", () -> UNSAFE.objectFieldOffset(shared));
        Show.value("instance as static", () -> UNSAFE.staticFieldOffset(number));
        Show.value("no such field", () -> UNSAFE.objectFieldOffset(Lazy.class, "absent"));
        for (Class<?> type : new Class<?>[] {int.class, int[].class, Runnable.class, Number.class, Class.class}) {
            Show.value("allocate", () -> UNSAFE.allocateInstance(type));
        }
        Show.effect("throw", () -> UNSAFE.throwException(new java.io.IOException("checked")));
    }

    static void bulk() {
        int size = 200_000;
        Random random = new Random(3);
        byte[] heap = new byte[size];
        long block = UNSAFE.reallocateMemory(UNSAFE.allocateMemory(16), size);
        for (int round = 0; round < 60; round++) {
            int length = round < 40 ? round * 8 : random.nextInt(size / 8 - 100) * 8;
            int from = random.nextInt(100), to = random.nextInt(100), width = 2 << round % 3;
            UNSAFE.setMemory(heap, BYTES + random.nextInt(size - length), length / 7, (byte) random.nextInt());
            UNSAFE.putLongUnaligned(heap, BYTES + from, random.nextLong());
            UNSAFE.copyMemory(heap, BYTES + from, heap, BYTES + to, length);
            UNSAFE.copyMemory(heap, BYTES, null, block, size);
            UNSAFE.copySwapMemory(block + to, block + from, length, width);
            UNSAFE.copyMemory(null, block, heap, BYTES, size);
        }
        System.out.println(Arrays.hashCode(heap));
        UNSAFE.freeMemory(block);
        Show.value("too much", () -> UNSAFE.allocateMemory(Long.MAX_VALUE / 2));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        layout();
        bulk();
    }
}
