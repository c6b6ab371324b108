// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=300
// modes: default compile deopt
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.Arrays;
import java.util.Random;

/** Loops that are vectorised or unrolled, at every length, offset and overlap. */
public final class Vectors {
    private static final int SIZE = 700;
    private static final Random RANDOM = new Random(1);

    private static final byte[] BYTES = new byte[SIZE];
    private static final char[] CHARS = new char[SIZE];
    private static final short[] SHORTS = new short[SIZE];
    private static final int[] INTS = new int[SIZE];
    private static final int[] OTHER_INTS = new int[SIZE];
    private static final long[] LONGS = new long[SIZE];
    private static final float[] FLOATS = new float[SIZE];
    private static final double[] DOUBLES = new double[SIZE];

    private static final MemorySegment NATIVE = Arena.global().allocate(4 * SIZE);

    interface Kernel {
        long run(int from, int to, int shift);
    }

    public static void main(String[] args) {
        check("bytes", (from, to, shift) -> bytes(BYTES, BYTES, from, to, shift));
        check("shorts", (from, to, shift) -> shorts(SHORTS, CHARS, from, to, shift));
        check("overlap", (from, to, shift) -> ints(INTS, INTS, from, to, shift));
        check("apart", (from, to, shift) -> ints(INTS, OTHER_INTS, from, to, shift));
        check("recurrence", (from, to, shift) -> recurrence(INTS, from, to));
        check("longs", (from, to, shift) -> longs(LONGS, INTS, from, to, shift));
        check("floating", (from, to, shift) -> floating(DOUBLES, FLOATS, INTS, from, to));
        check("reductions", (from, to, shift) -> reductions(INTS, from, to, shift));
        check("widening", (from, to, shift) -> widening(BYTES, CHARS, SHORTS, INTS, from, to));
        check("downwards", (from, to, shift) -> downwards(INTS, from, to, shift));
        check("counter", (from, to, shift) -> counter(INTS, from, to, shift));
        check("native", (from, to, shift) -> segment(NATIVE, from, to, shift));
        check("on the heap", (from, to, shift) -> segment(MemorySegment.ofArray(BYTES), from / 4, to / 4, shift / 5));
        check("choices", (from, to, shift) -> choices(INTS, OTHER_INTS, LONGS, BYTES, from, to, shift));
        check("bits", (from, to, shift) -> bits(INTS, LONGS, SHORTS, BYTES, from, to));
        check("extremes", (from, to, shift) -> extremes(DOUBLES, FLOATS, from, to, shift));
        check("conversions", (from, to, shift) -> conversions(DOUBLES, FLOATS, INTS, LONGS, from, to));
        check("strided", (from, to, shift) -> strided(LONGS, from, to));
    }

    private static void check(String name, Kernel kernel) {
        long hash = 0;
        for (int round = 0; round < 150; round++) {
            if (round % 10 == 0) {
                scramble();
            }
            int from = 70 + RANDOM.nextInt(20);
            int length = round < 60 ? 400 + RANDOM.nextInt(100) : round - 62;
            hash = hash * 31 + kernel.run(from, from + length, round % 3 == 0 ? 0 : RANDOM.nextInt(140) - 70);
        }
        System.out.println(name + " " + hash);
    }

    private static void scramble() {
        RANDOM.nextBytes(BYTES);
        for (int i = 0; i < SIZE; i++) {
            LONGS[i] = RANDOM.nextLong();
            INTS[i] = (int) LONGS[i];
            OTHER_INTS[i] = (int) (LONGS[i] >> 20);
            CHARS[i] = (char) INTS[i];
            SHORTS[i] = (short) OTHER_INTS[i];
            FLOATS[i] = INTS[i] / 7f;
            DOUBLES[i] = OTHER_INTS[i] / 3.0;
        }
    }

    private static long bytes(byte[] out, byte[] in, int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            out[i] = (byte) ((in[i + shift] + shift) ^ 0x5A);
        }
        return Arrays.hashCode(out);
    }

    private static long shorts(short[] out, char[] in, int from, int to, int shift) {
        for (int i = from; i <= to; i++) {
            out[i] = (short) (out[i] * in[i + shift] - (in[i] << 3));
        }
        return Arrays.hashCode(out);
    }

    private static long ints(int[] out, int[] in, int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            out[i] = Math.abs(in[i + shift] * 3 - (in[i] >> 5)) | in[i + 1] >>> 29;
        }
        return Arrays.hashCode(out);
    }

    private static long recurrence(int[] values, int from, int to) {
        for (int i = from; i < to; i++) {
            values[i] += values[i - 3];
        }
        return Arrays.hashCode(values);
    }

    private static long longs(long[] out, int[] in, int from, int to, int shift) {
        long least = Long.MAX_VALUE;
        for (int i = from; i < to; i++) {
            out[i] = out[i] * in[i + shift] + (out[i] >> 7);
            least = Math.min(least, out[i]);
        }
        return Arrays.hashCode(out) + least;
    }

    private static long choices(int[] ints, int[] others, long[] longs, byte[] bytes, int from, int to, int key) {
        int count = 0;
        for (int i = from; i < to; i++) {
            if (bytes[i] == key) {
                count++;
            }
        }
        for (int i = from; i < to; i++) {
            others[i] = ints[i] > 0 ? ints[i] : -ints[i] * 3;
        }
        for (int i = from; i < to; i++) {
            bytes[i] = (byte) (Integer.compareUnsigned(ints[i], others[i]) <= 0 ? key : 7 - key);
        }
        for (int i = from; i < to; i++) {
            ints[i] = longs[i] >= key ? 1 : 0;
        }
        return count + Arrays.hashCode(ints) + 31L * Arrays.hashCode(others) + Arrays.hashCode(bytes);
    }

    private static long bits(int[] ints, long[] longs, short[] shorts, byte[] bytes, int from, int to) {
        int count = 0;
        for (int i = from; i < to; i++) {
            count += Long.bitCount(longs[i]) + Integer.numberOfLeadingZeros(ints[i]);
        }
        for (int i = from; i < to; i++) {
            longs[i] = Long.rotateLeft(longs[i], 13) - Integer.rotateRight(ints[i], 5);
        }
        for (int i = from; i < to; i++) {
            bytes[i] = (byte) ((bytes[i] + shorts[i] >> 1) + ints[i]);
        }
        for (int i = from; i < to; i++) {
            shorts[i] = (short) (-(int) (longs[i] >>> 9) + i);
        }
        return count + Arrays.hashCode(longs) + 31L * Arrays.hashCode(shorts) + Arrays.hashCode(bytes);
    }

    private static void plantCorners(double[] doubles, float[] floats) {
        double[] corners = {0.0, -0.0, Double.NaN, 0x1p31, 0x1p31 - 1, -0x1p31, 0x1p63, -1e300, Double.POSITIVE_INFINITY};
        for (int i = 0; i < SIZE; i += 1 + RANDOM.nextInt(5)) {
            doubles[i] = corners[RANDOM.nextInt(corners.length)];
            floats[i] = (float) corners[RANDOM.nextInt(corners.length)];
        }
    }

    private static long extremes(double[] doubles, float[] floats, int from, int to, int shift) {
        scramble();
        if (shift % 2 == 0) {
            plantCorners(doubles, floats);
        }
        double most = Double.NEGATIVE_INFINITY;
        for (int i = from; i < to; i++) {
            most = Math.max(most, doubles[i]);
        }
        float least = 0;
        for (int i = from; i < to; i++) {
            least = Math.min(least, floats[i]);
        }
        for (int i = from; i < to; i++) {
            doubles[i] = Math.min(-doubles[i], floats[i]) + Math.abs(floats[i]);
        }
        for (int i = from; i < to; i++) {
            floats[i] = floats[i] < 1 ? -floats[i] : Math.max(floats[i], -0f);
        }
        return Double.hashCode(most) + Float.hashCode(least) + Arrays.hashCode(doubles) + 31L * Arrays.hashCode(floats);
    }

    private static long conversions(double[] doubles, float[] floats, int[] ints, long[] longs, int from, int to) {
        plantCorners(doubles, floats);
        for (int i = from; i < to; i++) {
            ints[i] = (int) floats[i] ^ (int) doubles[i];
        }
        for (int i = from; i < to; i++) {
            longs[i] += (long) floats[i] ^ (long) doubles[i];
        }
        for (int i = from; i < to; i++) {
            doubles[i] = (double) longs[i] + (float) ~longs[i];
        }
        return Arrays.hashCode(ints) + 31L * Arrays.hashCode(longs) + Arrays.hashCode(doubles);
    }

    private static long floating(double[] doubles, float[] floats, int[] ints, int from, int to) {
        for (int i = from; i < to; i++) {
            doubles[i] = Math.sqrt(doubles[i] * doubles[i] + 1) / floats[i] - ints[i];
        }
        for (int i = from; i < to; i++) {
            floats[i] = (float) doubles[i] * 0.5f + ints[i];
        }
        return Arrays.hashCode(doubles) + 31L * Arrays.hashCode(floats);
    }

    private static long reductions(int[] values, int from, int to, int shift) {
        int sum = shift;
        int greatest = shift;
        int bits = 7;
        long wide = 1;
        for (int i = from; i < to; i++) {
            sum += values[i];
            sum += values[i + shift];
            greatest = Math.max(greatest, values[i]);
            bits ^= values[i];
        }
        for (int i = from; i < to; i++) {
            wide += values[i];
        }
        return ((sum * 31L + greatest) * 31 + bits) * 31 + wide;
    }

    private static long widening(byte[] bytes, char[] chars, short[] shorts, int[] out, int from, int to) {
        long total = 0;
        for (int i = from; i < to; i++) {
            out[i] = bytes[i] * chars[i] + shorts[i] + (bytes[i + 1] & 0xFF);
        }
        for (int i = from; i < to; i++) {
            total += bytes[i];
        }
        return Arrays.hashCode(out) + total;
    }

    private static long downwards(int[] values, int from, int to, int shift) {
        int hash = 0;
        int i = to;
        for (; i >= from; i--) {
            hash = hash * 31 + values[i + shift];
        }
        return hash * 1000L + i;
    }

    private static long counter(int[] out, int from, int to, int shift) {
        for (int i = from; i < to; i++) {
            out[i] ^= i * shift;
        }
        return Arrays.hashCode(out);
    }

    /** The shift is in bytes, so that elements may overlap in part. */
    private static long segment(MemorySegment memory, long from, long to, int shift) {
        for (long i = from; i < to; i++) {
            int value = memory.get(ValueLayout.JAVA_INT_UNALIGNED, 4 * i + shift);
            memory.setAtIndex(ValueLayout.JAVA_INT_UNALIGNED, i, value * 3 + (int) i);
        }
        return Arrays.hashCode(memory.toArray(ValueLayout.JAVA_BYTE));
    }

    private static long strided(long[] values, int from, int to) {
        long previous = 0;
        long current = 1;
        for (int i = from; i < to; i += 2) {
            long next = previous + values[i];
            previous = current;
            current = next;
        }
        return previous ^ current;
    }
}
