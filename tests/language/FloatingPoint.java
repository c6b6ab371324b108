/** Every float and double instruction and conversion, on all pairs of edge values. */
public class FloatingPoint {
    static final double[] EDGES = {
        0.0, -0.0, 1, -1, 0.1, 0.5, -0.5, 1.5, 2.5, -2.5, 3, 0.49999999999999994, 16_777_217, 2147483647, 2147483648.0,
        -2147483649.0, 9.223372036854775807e18, -9.3e18, 1e-40, 1e39, 1e300, Float.MIN_VALUE, Float.MAX_VALUE,
        Double.MIN_VALUE, Double.MIN_NORMAL, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN
    };

    static long hash;

    static void note(double... values) {
        for (double value : values) {
            hash = (hash ^ Double.doubleToLongBits(value)) * 0x9E3779B97F4A7C15L + (hash >>> 29);
        }
    }

    static void floats(float a, float b) {
        note(a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0f, a * 0f, a - a, 0f - a, a / 3f);
        note(a < b ? 1 : 0, a <= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0, a > b ? 1 : 0, !(a >= b) ? 1 : 0);
        note(Math.min(a, b), Math.max(a, b), Math.abs(a), Math.round(a), Math.signum(a), Float.compare(a, b));
    }

    static void doubles(double a, double b) {
        note(a + b, a - b, a * b, a / b, a % b, -a, a * b + a, a + 0d, a * 0d, a - a, 0d - a, a / 4d);
        note(a < b ? 1 : 0, a <= b ? 1 : 0, a == b ? 1 : 0, a != b ? 1 : 0, a > b ? 1 : 0, !(a >= b) ? 1 : 0);
        note(Math.min(a, b), Math.max(a, b), Math.abs(a), Math.round(a), Math.signum(a), Double.compare(a, b));
        note(Math.sqrt(a), Math.floor(a), Math.ceil(a), Math.rint(a), Math.copySign(1, a == a ? a : 1));
    }

    public static void main(String[] args) {
        for (double a : EDGES) {
            for (double b : EDGES) {
                floats((float) a, (float) b);
                doubles(a, b);
            }
            float f = (float) a;
            note(Math.fma(a, a, -1), Math.fma(f, 3f, f));
            System.out.println(a + " " + f + " " + (int) a + " " + (long) a + " " + (int) f + " " + (long) f + " " + (byte) a
                    + " " + (int) (char) f + " " + hash);
        }
        for (long l : new long[] {0, -1, 16_777_217, (1L << 53) + 1, 0x7FFF_FF40_0000_0001L, Long.MAX_VALUE, Long.MIN_VALUE}) {
            System.out.println((float) l + " " + (double) l + " " + (float) (int) l + " " + (double) (int) l);
        }
        System.out.println(Integer.toHexString(Float.floatToRawIntBits(Float.intBitsToFloat(0xFFC1_2345))));
        System.out.println(Long.toHexString(Double.doubleToRawLongBits(Double.longBitsToDouble(0x7FF8_0000_0001_2345L))));
    }
}
