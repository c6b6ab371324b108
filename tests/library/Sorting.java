import java.util.Arrays;
import java.util.Random;

/** Sorts parts of arrays of each kind of number: distinct, full of duplicates, and with NaNs and both zeros. */
public class Sorting {
    static final Random RANDOM = new Random(23);
    static final double[] SPECIAL = {Double.NaN, 0.0, -0.0, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY};

    static void sort(int length, long range) {
        long[] longs = RANDOM.longs(length + 4, -range, range).toArray();
        int[] ints = new int[longs.length];
        float[] floats = new float[longs.length];
        double[] doubles = new double[longs.length];
        for (int i = 0; i < longs.length; i++) {
            ints[i] = i % 50 == 7 ? Integer.MAX_VALUE : (int) longs[i];
            doubles[i] = i % 11 == 5 ? SPECIAL[RANDOM.nextInt(SPECIAL.length)] : longs[i] / 3.0;
            floats[i] = (float) doubles[i];
        }
        Arrays.sort(ints, 3, 3 + length);
        Arrays.sort(longs, 3, 3 + length);
        Arrays.sort(floats, 3, 3 + length);
        Arrays.sort(doubles, 3, 3 + length);
        System.out.println(Arrays.deepHashCode(new Object[] {ints, longs, floats, doubles}));
    }

    public static void main(String[] args) {
        for (int length = 0; length < 25_000; length += length < 70 ? 1 : length) {
            sort(length, 3);
            sort(length, Long.MAX_VALUE);
        }
    }
}
