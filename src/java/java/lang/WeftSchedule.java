package java.lang;

/** What the decoder calls under -Xschedule and -Xexplore: see explore/points.c. It has no initialiser. */
final class WeftSchedule {
    private WeftSchedule() {
    }

    /** Another thread may run before the caller does that to the target, which may be null. */
    static native void point(Object target, int action);

    /** The same before an access to an element, or a field that is not volatile. */
    static native void plainPoint(Object target, int action);

    /** Thread.dispatchUncaughtException. The handler has its say before the run ends. */
    static void uncaught(Thread thread, Throwable exception) {
        keepTurn();
        try {
            thread.getUncaughtExceptionHandler().uncaughtException(thread, exception);
        } finally {
            fail(exception);
        }
    }

    private static native void keepTurn();

    private static native void fail(Throwable exception);
}
