import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** Mismatch and hash codes of each kind of array, at every short length and across slices. */
public class ArrayOperations {
    static final Random RANDOM = new Random(5);

    static String examine(int length) {
        byte[] a = new byte[8 * length];
        RANDOM.nextBytes(a);
        byte[] b = a.clone();
        if (length > 0 && RANDOM.nextInt(5) > 0) {
            b[RANDOM.nextInt(b.length)] ^= (byte) (1 << RANDOM.nextInt(8));
        }
        ByteBuffer x = ByteBuffer.wrap(a), y = ByteBuffer.allocateDirect(b.length).put(b).flip();
        char[] chars = new char[length];
        short[] shorts = new short[length];
        int[] ints = new int[length];
        x.asCharBuffer().get(chars);
        x.asShortBuffer().get(shorts);
        x.asIntBuffer().get(ints);
        int skip = Math.min(length, 3);
        return Arrays.toString(new int[] {
            Arrays.mismatch(a, b), Arrays.mismatch(a, skip, a.length, b, skip, b.length - skip), Arrays.compareUnsigned(a, b),
            x.mismatch(y), x.asCharBuffer().mismatch(y.asCharBuffer()), x.asIntBuffer().mismatch(y.asIntBuffer()),
            x.asLongBuffer().mismatch(y.asLongBuffer()), Arrays.hashCode(Arrays.copyOf(a, length)), Arrays.hashCode(chars),
            Arrays.hashCode(shorts), Arrays.hashCode(ints)
        });
    }

    public static void main(String[] args) {
        for (int length = 0; length < 100; length++) {
            System.out.println(examine(length));
        }
        System.out.println(examine(16_384) + examine(16_385));
        double otherNan = Double.longBitsToDouble(0x7FF8_0000_0000_0001L);
        System.out.println(Arrays.mismatch(new double[] {1, Double.NaN, 2, 0.0}, new double[] {1, otherNan, 2, -0.0}));
    }
}
