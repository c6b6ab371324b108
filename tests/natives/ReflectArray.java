import java.lang.reflect.Array;
import java.util.Arrays;

/** java.lang.reflect.Array: each accessor on each kind of array, and making arrays. */
public class ReflectArray {
    static void access(Object array, int index) {
        Show.value("length", () -> Array.getLength(array));
        Show.value("get", () -> Array.get(array, index));
        Show.value("getBoolean", () -> Array.getBoolean(array, index));
        Show.value("getByte", () -> Array.getByte(array, index));
        Show.value("getChar", () -> (int) Array.getChar(array, index));
        Show.value("getShort", () -> Array.getShort(array, index));
        Show.value("getInt", () -> Array.getInt(array, index));
        Show.value("getLong", () -> Array.getLong(array, index));
        Show.value("getFloat", () -> Array.getFloat(array, index));
        Show.value("getDouble", () -> Array.getDouble(array, index));
        store(array, () -> Array.setBoolean(array, index, false));
        store(array, () -> Array.setByte(array, index, (byte) -3));
        store(array, () -> Array.setChar(array, index, 'é'));
        store(array, () -> Array.setShort(array, index, (short) -300));
        store(array, () -> Array.setInt(array, index, 16_777_217));
        store(array, () -> Array.setLong(array, index, Long.MIN_VALUE + 1));
        store(array, () -> Array.setFloat(array, index, 0.1f));
        store(array, () -> Array.setDouble(array, index, 0.1));
        for (Object value : new Object[] {null, "s", true, (byte) -1, 'c', (short) -2, -3, -4L, 5f, 6d}) {
            store(array, () -> Array.set(array, index, value));
        }
    }

    static void store(Object array, Show.Statement store) {
        Show.value("set", () -> {
            store.execute();
            return array;
        });
    }

    public static void main(String[] args) {
        Object[] arrays = {
            null, "text", new boolean[] {true}, new byte[] {-1}, new char[] {'\uffee'}, new short[] {-2},
            new int[] {-3}, new long[] {1L << 40}, new float[] {1.5f}, new double[] {2.5}, new Number[] {7}
        };
        for (Object array : arrays) {
            System.out.println(Arrays.deepToString(new Object[] {array}));
            access(array, 0);
        }
        access(new int[1], 1);
        access(new String[1], -1);

        for (Class<?> type : new Class<?>[] {null, void.class, long.class, String.class, int[].class}) {
            Show.value("new", () -> Array.newInstance(type, 2));
            Show.value("negative", () -> Array.newInstance(type, -2));
            for (int[] lengths : new int[][] {null, {}, {1}, {2, 1}, {0, -1}, {2, 0, 3}, new int[256]}) {
                Show.value("dimensions", () -> Array.newInstance(type, lengths));
            }
        }
        Class<?> deepest = Array.newInstance(int.class, new int[255]).getClass();
        Show.value("deepest", () -> deepest.getName().length());
        Show.value("deeper", () -> Array.newInstance(deepest, 0));
        Show.value("deeper", () -> Array.newInstance(int[].class, new int[255]));
        Show.value("longest", () -> Array.newInstance(byte.class, Integer.MAX_VALUE));
    }
}
