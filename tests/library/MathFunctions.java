import java.util.Random;
import java.util.function.DoubleUnaryOperator;

/** Math's special cases are exact, and its other results lie next to StrictMath's. */
public class MathFunctions {
    static final double[] SPECIAL = {0.0, -0.0, 1, -1, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN,
        Double.longBitsToDouble(0x7ff0000000000001L)};
    /** Doubles that lie extremely close to a multiple of pi/2. */
    static final double[] NEAR_RIGHT_ANGLES = {Math.scalb(6381956970095103.0, 797), 0x1.604759040fb6fp68, 0x1.81ae0dffa3b33p959};

    static void check(String name, DoubleUnaryOperator fast, DoubleUnaryOperator strict) {
        Random random = new Random(17);
        int far = 0;
        for (int i = 0; i < 1_000; i++) {
            double x = Math.scalb(random.nextDouble(-1, 1), random.nextInt(-20, 40));
            double ours = fast.applyAsDouble(x), theirs = strict.applyAsDouble(x);
            far += Double.compare(ours, theirs) == 0 || Math.abs(ours - theirs) <= Math.ulp(theirs) ? 0 : 1;
        }
        for (double x : NEAR_RIGHT_ANGLES) {
            double ours = fast.applyAsDouble(x), theirs = strict.applyAsDouble(x);
            far += Math.abs(ours - theirs) > Math.ulp(theirs) ? 1 : 0;
        }
        StringBuilder line = new StringBuilder(name).append(' ').append(far);
        for (double x : SPECIAL) {
            line.append(' ').append((float) fast.applyAsDouble(x));
        }
        System.out.println(line);
    }

    public static void main(String[] args) {
        check("sin", Math::sin, StrictMath::sin);
        check("cos", Math::cos, StrictMath::cos);
        check("tan", Math::tan, StrictMath::tan);
        check("exp", Math::exp, StrictMath::exp);
        check("log", Math::log, StrictMath::log);
        for (double y : new double[] {0.0, 0.5, 2, 3, -3, 7.25, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, Double.NaN}) {
            check("power " + y, x -> Math.pow(x, y), x -> StrictMath.pow(x, y));
        }
        Random random = new Random(3);
        int hash = 0;
        for (int i = 0; i < 20_000; i++) {
            double y = i % 9 == 0 ? SPECIAL[i % 7] : Math.scalb(random.nextDouble(-1, 1), random.nextInt(-1080, 900));
            double multiple = y * (random.nextLong() >> random.nextInt(64));
            double x = i % 11 == 0 ? SPECIAL[i % 6] : multiple + random.nextInt(-1, 2) * Math.ulp(multiple);
            hash = 31 * hash + Double.hashCode(x % y) + Float.hashCode((float) x % (float) y);
        }
        System.out.println("remainders " + hash);
        System.out.println("roots " + java.util.stream.IntStream.range(1, 3_000)
                .allMatch(n -> Math.pow(1.0 / n, 0.5) == Math.sqrt(1.0 / n)));
        for (int n = 0; n <= 22; n++) {
            System.out.println(Math.pow(10, n) + " " + Math.pow(-3, n) + " " + Math.log10(Math.pow(10, n)));
        }
    }
}
