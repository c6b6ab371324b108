// weft-only
// flags: --enable-native-access=ALL-UNNAMED
// modes: default int
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.reflect.Array;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Set;
import java.util.function.IntConsumer;

/** While one thread copies or fills, another sees only elements that somebody has stored. */
public class WholeElements {
    static final int LENGTH = 1500;
    static volatile boolean stop;

    static native void copyRegion(int[] from, int[] to, int count);

    /** The writer is given counts of elements, from a few to nearly all. */
    static void watch(String what, Object target, Set<Object> allowed, IntConsumer writer) throws Exception {
        stop = false;
        Thread thread = Crew.PLATFORM.start(() -> {
            for (int round = 0; !stop; round++) {
                writer.accept(round % 2 == 0 ? LENGTH - 1 : round % 70);
            }
        });
        for (int round = 0; round < 100; round++) {
            for (int i = 0; i < LENGTH; i++) {
                Object element = Array.get(target, i);
                if (element != null && !allowed.contains(element)) {
                    throw new AssertionError(what + " stored " + element);
                }
            }
        }
        stop = true;
        thread.join();
    }

    static void watchArrayCopy(Class<?> type, Object zero, Object ones) throws Exception {
        Object empty = Array.newInstance(type, LENGTH);
        Object full = Array.newInstance(type, LENGTH);
        Object target = Array.newInstance(type, LENGTH);
        for (int i = 0; i < LENGTH; i++) {
            Array.set(full, i, ones);
        }
        watch("a copy of " + type, target, Set.of(zero, ones), count -> {
            System.arraycopy(full, 0, target, 1, count);
            System.arraycopy(target, 1, target, 0, count);
            System.arraycopy(empty, 0, target, 1, count);
            System.arraycopy(target, 0, target, 1, count);
        });
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        System.loadLibrary("WholeElements");
        watchArrayCopy(short.class, (short) 0, (short) -1);
        watchArrayCopy(int.class, 0, -1);
        watchArrayCopy(long.class, 0L, -1L);
        watchArrayCopy(String.class, "", "text");

        int[] zeros = new int[LENGTH];
        int[] pattern = new int[LENGTH];
        int[] target = new int[LENGTH];
        Arrays.fill(pattern, 0x01020304);
        watch("JNI", target, Set.of(0, 0x01020304), count -> {
            copyRegion(pattern, target, count);
            copyRegion(zeros, target, count);
        });
        Arrays.fill(target, 0);
        MemorySegment segment = MemorySegment.ofArray(target);
        watch("a swapping copy", target, Set.of(0, 0x04030201), count -> MemorySegment.copy(pattern, 0, segment,
                ValueLayout.JAVA_INT.withOrder(ByteOrder.BIG_ENDIAN), Integer.BYTES, count));
        Arrays.fill(target, 0);
        watch("a fill", target, Set.of(0, -1),
                count -> segment.asSlice(Integer.BYTES, (long) count * Integer.BYTES).fill((byte) -1).fill((byte) 0));
    }
}
