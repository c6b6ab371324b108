/** Narrow fields and elements, the dup and pop family, and calls with many arguments of mixed width. */
public class OperandStack {
    static byte staticByte = 127;
    static long staticLong = 1L << 33;
    boolean flag;
    byte b = -128;
    char c = 65535;
    short s = 32767;
    volatile long wide = -1;
    volatile double real = 0.5;
    float single = 1.5f;

    static double mixed(byte a, long b, float c, Object d, double e, short f, int g, long h, char i, double j, boolean k,
            float l, long m, int n, String o, double p, double q, double r, double s, float t, double u) {
        return a + 2 * b + 3 * c + d.hashCode() + 5 * e + 6 * f + 7 * g + 8 * h + 9 * i + 10 * j + (k ? 11 : 0) + 12 * l
                + 13 * m + 14 * n + o.length() + 16 * p + 17 * q + 18 * r + 19 * s + 20 * t + 21 * u;
    }

    long next() {
        return wide += 3;
    }

    long round(int i, byte[] bytes, char[] chars, short[] shorts, long[] longs, double[] doubles, boolean[] flags) {
        next();
        long sum = b-- + c++ + ++s + staticByte++ + staticLong-- + wide++ + (long) (real *= -1.01) + (long) single++;
        sum += bytes[i & 1]++ + --chars[i & 1] + (shorts[i & 1] >>>= 1) + (longs[i & 1] += sum) + (long) doubles[i & 1]--;
        long x, y;
        x = y = longs[0] = wide = sum * 31;
        sum += i + (i = i * 2) + i++ + (x > y ? x : next()) + ((flag ^= flags[i & 1] = !flag) ? y : -y);
        return sum + (long) mixed(b, sum, single, "d", real, s, i, x, c, doubles[0], flag, i, y, -i, "o", 1, 2, 3, 4, 5, i);
    }

    public static void main(String[] args) {
        OperandStack self = new OperandStack();
        byte[] bytes = {126, -1};
        char[] chars = {1, 0};
        short[] shorts = {-1, 3};
        long[] longs = new long[2];
        double[] doubles = {0.25, 1e10};
        long hash = 0;
        for (int i = 0; i < 10_000; i++) {
            hash = hash * 31 + self.round(i, bytes, chars, shorts, longs, doubles, new boolean[2]);
            if (Integer.bitCount(i) == 1) {
                System.out.println(hash);
            }
        }
    }
}
