import java.lang.reflect.Array;
import java.util.Arrays;
import java.util.Random;

/** System.arraycopy: every message, partial copies, and overlap at all sizes. */
public class ArrayCopy {
    static void copy(Object from, int fromIndex, Object to, int toIndex, int count) {
        Show.value("copy", () -> {
            System.arraycopy(from, fromIndex, to, toIndex, count);
            return to;
        });
    }

    public static void main(String[] args) {
        Object[] kinds = {null, "text", new int[2], new long[2], new boolean[2], new String[2], new int[2][]};
        for (Object from : kinds) {
            for (Object to : kinds) {
                copy(from, 0, to, 0, 1);
            }
        }
        int[] edges = {-1, 0, 2, 3, 4, Integer.MAX_VALUE, Integer.MIN_VALUE};
        for (int index : edges) {
            for (int count : edges) {
                copy(new byte[3], index, new byte[4], 0, count);
                copy(new Object[4], 0, new String[3], index, count);
            }
        }
        String[] strings = new String[4];
        copy(new Object[] {"a", null, 3, "d"}, 0, strings, 0, 4);
        System.out.println(Arrays.toString(strings));
        copy(new Integer[] {null, 1}, 0, strings, 0, 2);
        copy(new Comparable<?>[] {"x", 1}, 0, new CharSequence[2], 0, 2);
        copy(new Object[][] {new String[0], new Integer[0]}, 0, new String[2][], 0, 2);

        Random random = new Random(1);
        for (Class<?> type : new Class<?>[] {byte.class, short.class, int.class, double.class, Object.class}) {
            Object array = Array.newInstance(type, 40_000);
            for (int i = 0; i < 40_000; i += 3) {
                Array.set(array, i, (byte) random.nextInt());
            }
            for (int round = 0; round < 200; round++) {
                int count = round < 150 ? round : random.nextInt(39_000);
                System.arraycopy(array, random.nextInt(200), array, random.nextInt(200), count);
            }
            System.out.println(type + " " + Arrays.deepHashCode(new Object[] {array}));
        }
    }
}
