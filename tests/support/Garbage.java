import java.util.function.BooleanSupplier;

/** Brings on collections by allocating, as a program would. */
final class Garbage {
    private static volatile Object sink;

    private Garbage() {}

    /** Short-lived, in pieces large enough to be quick in every mode. */
    static void make(int megabytes) {
        for (int i = 0; i < megabytes * 64; i++) {
            sink = new byte[16 << 10];
        }
        sink = null;
    }

    /** Makes garbage that lives long enough to become old, until the condition holds or patience ends. */
    static boolean ageUntil(BooleanSupplier condition) {
        Object[] ring = new Object[1024];
        for (int round = 0; round < 200 && !condition.getAsBoolean(); round++) {
            for (int i = 0; i < ring.length; i++) {
                ring[i] = new byte[16 << 10];
            }
        }
        return condition.getAsBoolean();
    }
}
