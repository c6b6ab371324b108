/** Every int and long instruction and narrowing, on all pairs of edge values. */
public class IntegerArithmetic {
    static final long[] EDGES = {
        0, 1, -1, 2, -2, 3, 7, -7, 31, 32, 33, 63, 64, 65, 127, 128, -128, -129, 255, 32767, 32768, -32768, 65535,
        65536, Integer.MAX_VALUE, Integer.MIN_VALUE, 1L << 31, 1L << 32, 0x1234_5678_9ABC_DEF0L, Long.MAX_VALUE,
        Long.MIN_VALUE
    };

    static long hash;

    static void note(long value) {
        hash = (hash ^ value) * 0x9E3779B97F4A7C15L + (hash >>> 29);
    }

    static void ints(int a, int b) {
        note(a + b);
        note(a - b);
        note(a * b);
        note(a & b);
        note(a | b);
        note(a ^ b);
        note(a << b);
        note(a >> b);
        note(a >>> b);
        note((a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0) + (a != b ? 8 : 0) + (a > b ? 16 : 0) + (a >= b ? 32 : 0));
        try {
            note(a / b);
            note(a % b);
        } catch (ArithmeticException e) {
            note(b);
        }
    }

    static void longs(long a, long b) {
        note(a + b);
        note(a - b);
        note(a * b);
        note(a & b);
        note(a | b);
        note(a ^ b);
        note(a << (int) b);
        note(a >> (int) b);
        note(a >>> (int) b);
        note((a < b ? 1 : 0) + (a <= b ? 2 : 0) + (a == b ? 4 : 0) + (a > b ? 8 : 0));
        try {
            note(a % b);
            note(a / b);
        } catch (ArithmeticException e) {
            note(b);
        }
    }

    static void withConstants(int i, long l) {
        long[] results = {
            -i, -l, (byte) i, (char) i, (short) i, (int) l, i / -1, i % -1, l / -1, l % -1, i / 2, i % 2, i / 7, i % 7,
            i / -8, i % -8, i / Integer.MIN_VALUE, l / 10, l % 10, l / 4096, l % 4096, l / Long.MIN_VALUE, i * 9, l * -3,
            i << 32, i >>> 33, l << 64, l >> 65, l & 0xFFFF_FFFFL, l + 0x8000_0000L, i < 0 ? 1 : 0, i > 0 ? 1 : 0
        };
        for (long result : results) {
            note(result);
        }
        i += 127;
        note(i);
        i -= 32768;
        note(i);
    }

    static void library(int a, int b, long c, long d) {
        long[] results = {
            Integer.bitCount(a), Long.bitCount(c), Integer.numberOfLeadingZeros(a), Long.numberOfLeadingZeros(c),
            Integer.numberOfTrailingZeros(a), Long.numberOfTrailingZeros(c), Integer.reverseBytes(a), Long.reverseBytes(c),
            Short.reverseBytes((short) a), Character.reverseBytes((char) a), Integer.rotateLeft(a, b), Long.rotateRight(c, b),
            Math.min(a, b), Math.max(c, d), Math.abs(a), Math.abs(c), Math.multiplyHigh(c, d), Math.unsignedMultiplyHigh(c, d),
            Integer.compareUnsigned(a, b), Long.compareUnsigned(c, d), Integer.divideUnsigned(a, b | 1),
            Long.remainderUnsigned(c, d | 1)
        };
        for (long result : results) {
            note(result);
        }
        try {
            note(Math.addExact(a, b));
            note(Math.subtractExact(c, d));
            note(Math.multiplyExact(a, b));
            note(Math.multiplyExact(c, d));
        } catch (ArithmeticException e) {
            note(e.getMessage().length());
        }
    }

    public static void main(String[] args) {
        for (long a : EDGES) {
            for (long b : EDGES) {
                ints((int) a, (int) b);
                longs(a, b);
                withConstants((int) (a + b), a - b);
                library((int) a, (int) b, a, b);
            }
            System.out.println(a + " " + hash);
        }
        Show.value("int", () -> 1 / args.length);
        Show.value("long", () -> 1L % args.length);
    }
}
