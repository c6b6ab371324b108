// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// modes: default compile deopt
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Exceptions that compiled code does not expect, then expects, jumps for, or never makes. */
public final class Throwing {
    private static final Object LOCK = new Object();
    private static final int[] THREE = {1, 2, 3};
    private static int cleanups;

    static final class Stop extends RuntimeException {
        private static final long serialVersionUID = 1;
        final int value;

        Stop(int value) {
            super(null, null, false, false);
            this.value = value;
        }
    }

    public static void main(String[] args) {
        for (IntUnaryOperator test : List.<IntUnaryOperator>of(Throwing::ignored, Throwing::examined,
                Throwing::throughFinally, Throwing::throughLock, Throwing::retried, n -> recursive(n, 5))) {
            long hash = 0;
            for (int n = 0; n < 3_000; n++) {
                try {
                    hash = hash * 31 + test.applyAsInt(n < 700 ? 1 : n);
                } catch (RuntimeException escaped) {
                    hash += escaped.getClass().getName().length();
                }
            }
            System.out.println(hash + " " + cleanups + " " + Thread.holdsLock(LOCK));
        }
    }

    private static int risky(int n) {
        Object value = n % 11 == 0 ? "text" : n % 13 == 0 ? null : THREE;
        if (n % 7 == 0) {
            throw new Stop(n);
        }
        return ((int[]) value)[n % 4] / (n % 5) + new int[n % 17 - 1].length;
    }

    private static int ignored(int n) {
        int step = 1;
        try {
            step = 2;
            return risky(n);
        } catch (IndexOutOfBoundsException | ArithmeticException unused) {
            return -step;
        } catch (NullPointerException unused) {
            return -3;
        }
    }

    private static int examined(int n) {
        try {
            return risky(n);
        } catch (Stop stop) {
            return stop.value;
        } catch (ClassCastException | NegativeArraySizeException failure) {
            return failure.getClass().getName().length();
        }
    }

    private static int throughFinally(int n) {
        try {
            try {
                return risky(n);
            } finally {
                cleanups += n;
            }
        } catch (ArithmeticException unused) {
            return examined(n + 1);
        }
    }

    private static int throughLock(int n) {
        try {
            synchronized (LOCK) {
                synchronized (LOCK) {
                    return risky(n);
                }
            }
        } catch (ArithmeticException unused) {
            return Thread.holdsLock(LOCK) ? 1 : 0;
        }
    }

    private static int retried(int n) {
        for (int attempt = 0; ; attempt++) {
            try {
                return risky(n + attempt) + attempt;
            } catch (RuntimeException unused) {
                cleanups++;
            }
        }
    }

    private static int recursive(int n, int depth) {
        try {
            return depth == 0 ? risky(n) : recursive(n, depth - 1) + 1;
        } catch (Stop stop) {
            if (stop.value % 5 != depth) {
                throw stop;
            }
            return depth;
        }
    }
}
