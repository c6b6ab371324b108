import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Random;

/**
 * What every random program extends, and what runs them: Program FIRST COUNT prints a digest of all that each does.
 *
 * A program runs for many rounds. Its inputs are tame at first, so that the optimiser makes its guesses; then one hazard
 * after another sets in and proves them wrong.
 */
abstract class Program extends Cell {
    interface Shape {
        int apply(int x);

        default int twice(int x) {
            return apply(apply(x));
        }
    }

    record Pair(int first, long second) {}

    static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int code;

        Failure(int code) {
            super(null, null, false, false);
            this.code = code;
        }
    }

    private enum Hazard { CORNERS, NULLS, SHORT_ARRAYS, ALIASES, SHAPES, OBJECTS, LATE_CLASS }

    private static final int ROUNDS = 160, ROUNDS_PER_REFILL = 8;
    private static final long[] CORNERS = {0, -1, 1, 31, 32, 64, -128, 255, 65535, -32768, Integer.MAX_VALUE,
        Integer.MIN_VALUE, Integer.MAX_VALUE - 3, Integer.MIN_VALUE + 2, 1L << 32, Long.MAX_VALUE, Long.MIN_VALUE};
    private static final double[] FLOATING_CORNERS = {0.0, -0.0, Double.NaN, Double.POSITIVE_INFINITY,
        Double.NEGATIVE_INFINITY, Double.MIN_VALUE, Float.MIN_VALUE, Double.MAX_VALUE, 0x1p31, -0x1p31, 0x1p63, -0.5, 2.5};
    private static final boolean TRACE = Boolean.getBoolean("trace");

    static final VarHandle INT_FIELD, LONG_FIELD, NEXT;
    static final VarHandle INTS = MethodHandles.arrayElementVarHandle(int[].class);
    static final VarHandle BYTES = MethodHandles.arrayElementVarHandle(byte[].class);
    static final VarHandle BYTES_AS_INTS = MethodHandles.byteArrayViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN);
    static final VarHandle BYTES_AS_LONGS = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final MethodHandle APPLY;

    static {
        try {
            MethodHandles.Lookup lookup = MethodHandles.lookup();
            INT_FIELD = lookup.findVarHandle(Cell.class, "intField", int.class);
            LONG_FIELD = lookup.findVarHandle(Cell.class, "longField", long.class);
            NEXT = lookup.findVarHandle(Cell.class, "next", Cell.class);
            APPLY = lookup.findVirtual(Shape.class, "apply", MethodType.methodType(int.class, int.class));
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    int round;
    long sum;
    Cell cell, escaped;
    Shape shape;
    String text;
    byte[] byteA, byteB;
    short[] shortA, shortB;
    char[] charA, charB;
    int[] intA, intB;
    long[] longA, longB;
    float[] floatA, floatB;
    double[] doubleA, doubleB;
    boolean[] booleanA, booleanB;
    Object[] objects;
    int[][] grid;

    private Random random;
    private final int[] onsets = new int[Hazard.values().length];
    private int spread, failures;

    abstract long run(int a, int b, long c, float d, double e);

    /** The kinds are 0 to 3. */
    abstract Shape shape(int kind);

    final void see(long value) {
        sum = sum * 1000003 + value;
    }

    final void see(double value) {
        see(Double.doubleToLongBits(value));
    }

    final void see(boolean value) {
        see(value ? 1 : 2);
    }

    final void see(Cell value) {
        see(value == null ? 0 : value.digest());
    }

    /** Messages and traces are slow to get, so only some are. Addresses and identity hashes differ between runs. */
    final void see(RuntimeException thrown) {
        see(thrown instanceof Failure failure ? failure.code : thrown.getClass().getName().hashCode());
        if (Integer.bitCount(++failures) == 1 || failures % 61 == 0) {
            String message = String.valueOf(thrown.getMessage());
            see(message.contains("$$Lambda") || message.contains("@") ? 0 : message.hashCode());
            if (TRACE) {
                thrown.printStackTrace(System.out);
            }
            for (StackTraceElement frame : thrown.getStackTrace()) {
                see(frame.getClassName().startsWith(getClass().getName()) ? frame.getLineNumber() : 0);
            }
        }
    }

    static int applyByHandle(Shape shape, int x) {
        try {
            return (int) APPLY.invokeExact(shape, x);
        } catch (RuntimeException thrown) {
            throw thrown;
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    /** From some round on, an instance of a class that is loaded only then, under the feet of the caller. */
    final Shape late(Shape otherwise) {
        return round < onsets[Hazard.LATE_CLASS.ordinal()] ? otherwise : (Shape) instantiate(getClass().getName() + "$Late");
    }

    private static Object instantiate(String name) {
        try {
            return Class.forName(name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    private boolean strikes(Hazard hazard, int rarity) {
        return round >= onsets[hazard.ordinal()] && random.nextInt(rarity) == 0;
    }

    private long integer() {
        if (!strikes(Hazard.CORNERS, 3)) {
            return 1 + random.nextInt(14);
        }
        return random.nextBoolean() ? CORNERS[random.nextInt(CORNERS.length)] : random.nextLong() >> random.nextInt(64);
    }

    private double floating() {
        return strikes(Hazard.CORNERS, 4) ? FLOATING_CORNERS[random.nextInt(FLOATING_CORNERS.length)] : integer() * 1.37;
    }

    private void fillArrays(int length) {
        byteA = new byte[length];
        shortA = new short[length];
        charA = new char[length];
        intA = new int[length];
        longA = new long[length];
        floatA = new float[length];
        doubleA = new double[length];
        booleanA = new boolean[length];
        for (int i = 0; i < length; i++) {
            long value = longA[i] = integer();
            byteA[i] = (byte) (value * 37);
            shortA[i] = (short) (value * 4099);
            charA[i] = (char) (value * 8191);
            intA[i] = (int) value;
            floatA[i] = (float) (doubleA[i] = floating());
            booleanA[i] = value % 3 == 0;
        }
    }

    private void refill() {
        int length = 16 + random.nextInt(spread);
        fillArrays(strikes(Hazard.SHORT_ARRAYS, 3) ? random.nextInt(length) : length);
        byteB = byteA;
        shortB = shortA;
        charB = charA;
        intB = intA;
        longB = longA;
        floatB = floatA;
        doubleB = doubleA;
        booleanB = booleanA;
        if (!strikes(Hazard.ALIASES, 2)) {
            fillArrays(strikes(Hazard.SHORT_ARRAYS, 6) ? random.nextInt(3) : length);
        }
        grid = new int[][] {intA, intB, new int[length], strikes(Hazard.NULLS, 3) ? null : intA};
        objects = strikes(Hazard.OBJECTS, 2) ? new Cell[16] : new Object[16];
        Arrays.fill(objects, new Cell(length, 1));
        text = strikes(Hazard.OBJECTS, 2) ? "the \u03b1\u03b2\u03b3 of a wide text" : "a text of narrow letters";
        floatField = (float) (doubleField = floating());
    }

    private void seeArrays() {
        see(Arrays.hashCode(byteA) + 3L * Arrays.hashCode(shortA) + 5L * Arrays.hashCode(charA)
                + 7L * Arrays.hashCode(intA) + 11L * Arrays.hashCode(longA) + 13L * Arrays.hashCode(floatA)
                + 17L * Arrays.hashCode(doubleA) + 19L * Arrays.hashCode(booleanA));
        see(Arrays.hashCode(byteB) + 3L * Arrays.hashCode(shortB) + 5L * Arrays.hashCode(charB)
                + 7L * Arrays.hashCode(intB) + 11L * Arrays.hashCode(longB) + 13L * Arrays.hashCode(floatB)
                + 17L * Arrays.hashCode(doubleB) + 19L * Arrays.hashCode(booleanB) + 23L * Arrays.hashCode(grid[2]));
    }

    private void playRound() {
        cell = strikes(Hazard.NULLS, 6) ? null : strikes(Hazard.ALIASES, 3) ? this : new Cell((int) integer(), integer());
        shape = strikes(Hazard.NULLS, 12) ? null : shape(strikes(Hazard.SHAPES, 2) ? random.nextInt(4) : 0);
        Object[] odd = {text, round, intA, objects, shape, null};
        object = strikes(Hazard.OBJECTS, 3) ? odd[random.nextInt(odd.length)] : new Cell(round, 2);
        try {
            see(run((int) integer(), (int) integer(), integer(), (float) floating(), floating()));
        } catch (RuntimeException thrown) {
            see(thrown);
        }
        see(Thread.holdsLock(this) || cell != null && Thread.holdsLock(cell) || escaped != null && Thread.holdsLock(escaped));
        see(this);
        see(cell);
        see(escaped);
    }

    private long play(long seed) {
        random = new Random(seed * 0x9E3779B97F4A7C15L);
        Arrays.setAll(onsets, _ -> random.nextInt(6) == 0 ? 0 : 25 + random.nextInt(ROUNDS - 25));
        spread = random.nextInt(5) == 0 ? 400 : 80;
        while (round < ROUNDS) {
            refill();
            for (int i = 0; i < ROUNDS_PER_REFILL; i++, round++) {
                playRound();
                if (TRACE) {
                    System.out.println("round " + round + ": " + sum + " after " + failures + " exceptions");
                }
            }
            seeArrays();
        }
        return sum;
    }

    public static void main(String[] args) {
        long first = Long.parseLong(args[0]);
        for (long seed = first; seed < first + Long.parseLong(args[1]); seed++) {
            System.out.println(seed + " " + ((Program) instantiate("P" + seed)).play(seed));
        }
    }
}
