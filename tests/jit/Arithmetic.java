// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// modes: default compile
import java.util.function.DoubleBinaryOperator;
import java.util.function.IntBinaryOperator;
import java.util.function.LongBinaryOperator;

/** Folding, division by constants and arithmetic intrinsics, on the values at which they go wrong. */
public final class Arithmetic {
    private static final long[] INTEGERS = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 127, -128, 255, 65_535, 65_536, 1_000_000_007, -999_999_999,
        Integer.MAX_VALUE, Integer.MAX_VALUE - 1, Integer.MIN_VALUE, Integer.MIN_VALUE + 1, 1L << 32,
        Long.MAX_VALUE, Long.MIN_VALUE, Long.MIN_VALUE + 1, 0x0123_4567_89AB_CDEFL, -0x7654_3210_FEDC_BA98L,
    };
    private static final double[] REALS = {
        0.0, -0.0, 1, -1, 0.5, -0.5, 2.5, -3.5, 1e10, -1e10, 1e19, -1e19, 1e300, Double.MIN_VALUE, Float.MIN_VALUE,
        Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, 2_147_483_647.5, -2_147_483_648.5,
    };

    public static void main(String[] args) {
        ints((a, b) -> a / 3 + a / -7 * 5 + a / 16 * 7 + a / -2 * 11 + a / 1_000_000_007 + a / Integer.MAX_VALUE);
        ints((a, b) -> a % 3 + a % -7 * 5 + a % 16 * 7 + a % -1 + a % 641 + a / Integer.MIN_VALUE + a / -1);
        ints((a, b) -> b == 0 ? 0 : a / b * 3 + a % b + Integer.divideUnsigned(a, b) - Integer.remainderUnsigned(a, b));
        ints((a, b) -> Integer.divideUnsigned(a, 8) + Integer.remainderUnsigned(a, 10) + (a >>> 1) / 10 + (a & 255) % 8);
        ints((a, b) -> (a << b) + (a >> b) * 3 + (a >>> (b & 31)) * 5 + (a << 33) + (a >> 20 >> 20) + (a >>> 3 >>> 30));
        ints((a, b) -> Integer.rotateLeft(a, b) + Integer.rotateRight(a, 7) * 3 + (a << 5 | a >>> 27) + a * 9 - b * -1);
        ints((a, b) -> Integer.bitCount(a) + Integer.numberOfLeadingZeros(a) * 64 + Integer.numberOfTrailingZeros(b));
        ints((a, b) -> Integer.reverseBytes(a) + Short.reverseBytes((short) b) + Character.reverseBytes((char) a));
        ints((a, b) -> Integer.compare(a, b) * 3 + Integer.compareUnsigned(a, b) + Math.abs(a) + Math.min(a, b) * 5);
        ints((a, b) -> (a + 1 > a ? 1 : 0) + (a - 1 < b ? 2 : 0) + (a - b == 0 ? 4 : 0) + (a - b < 0 ? 8 : 0));
        ints((a, b) -> a < b && a + 1 <= b && a - 1 < b ? (byte) a + (char) b : (short) (a & b) + ((byte) a & 0x1FF));
        ints((a, b) -> b > 0 && Integer.compareUnsigned(a % b, b) < 0 ? a & b - 1 : a > b ? a : b);
        ints((a, b) -> {
            int sum = 0;
            for (int value = -12; value < 12; value++) {
                int mixed = value + (a & 3);
                sum += mixed >= -3 && mixed <= 4 ? b : mixed < -8 ? 5 : mixed > 9 ? sum : 7;
            }
            return sum;
        });
        longs((a, b) -> a / 3 + a / -7 * 5 + a / 16 * 7 + a / 10 * 11 + a / 1_000_000_007 + a / Long.MAX_VALUE);
        longs((a, b) -> a % 3 + a % -15 * 5 + a % (1L << 40) + a % 0x1234_5678_9ABCL + a / Long.MIN_VALUE);
        longs((a, b) -> b == 0 ? 0 : a / b * 3 + a % b + Long.divideUnsigned(a, b) - Long.remainderUnsigned(a, b));
        longs((a, b) -> Math.multiplyHigh(a, b) + Math.unsignedMultiplyHigh(a, b) * 3 + Long.rotateLeft(a, (int) b));
        longs((a, b) -> (int) a + ((int) b & 0xFFFF_FFFFL) + (a << b) + (a >>> 40) + Long.reverseBytes(a) + Math.abs(b));
        longs((a, b) -> Long.compareUnsigned((int) a, (int) b) + ((long) (int) a < 1L << 31 ? 2 : 0) + (long) (float) a);
        longs((a, b) -> {
            try {
                return Math.multiplyExact(a, b) + Math.addExact(a, b);
            } catch (ArithmeticException overflow) {
                return 17;
            }
        });
        reals((a, b) -> (a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0) + (a != b ? 8 : 0) + (!(a > b) ? 16 : 0));
        reals((a, b) -> (a != a ? 1 : 0) + ((float) a >= (float) b ? 2 : 0) + Double.compare(a, b) * 4);
        reals((a, b) -> (int) a + (double) (long) b + (int) (float) b + (long) (float) a % 1000);
        reals((a, b) -> a > b ? a / 4 + b * 2 : -a % b);
        reals((a, b) -> Math.floor(a) * Math.ceil(b));
        reals((a, b) -> Math.fma(a, b, Math.rint(a)) + Math.sqrt(Math.abs(b)));
        reals((a, b) -> Math.min(a, b) / Math.max((float) a, (float) b));
    }

    private static void ints(IntBinaryOperator operator) {
        longs((a, b) -> operator.applyAsInt((int) a, (int) b));
    }

    private static void longs(LongBinaryOperator operator) {
        long hash = 0;
        for (int round = 0; round < 2; round++) {
            for (long a : INTEGERS) {
                for (long b : INTEGERS) {
                    hash = hash * 1_000_003 + operator.applyAsLong(a, b);
                }
            }
        }
        System.out.println(hash);
    }

    private static void reals(DoubleBinaryOperator operator) {
        longs((a, b) -> Double.doubleToLongBits(
                operator.applyAsDouble(REALS[Math.floorMod(a * 7 >> 1, 20)], REALS[Math.floorMod(a + b, 20)])));
    }
}
