package java.lang;

import jdk.internal.misc.Unsafe;

/**
 * The parts of the VM that call a program's code, and so are better written in Java: they leave no C frame under
 * it, and a virtual thread may unmount there. Its frames are hidden. It runs before any other class is initialised
 * and before a Thread exists, so it has no initialiser itself.
 */
final class WeftRuntime {
    /** The answers of {@link #claim}, as in link/initialize.h. */
    private static final int NEEDLESS = 0, GRANTED = 1;

    /** Threads that wait for some initialiser, all on this class's monitor. Written under that monitor. */
    private static volatile int waiters;

    private WeftRuntime() {
    }

    /** JVMS 5.5. */
    static void initialize(Class<?> c) throws Throwable {
        for (int answer; (answer = claim(c)) != GRANTED;) {
            if (answer == NEEDLESS) {
                return;
            }
            awaitInitializer(c);
        }
        // The stack may be all but full. Settling must not fail, so it calls only natives, and from this frame,
        // where claiming has just succeeded.
        boolean succeeded = false;
        Throwable cause = null;
        try {
            for (Class<?> supertype; (supertype = nextPrerequisite(c)) != null;) {
                initialize(supertype);
            }
            if (hasInitializer(c)) {
                runInitializer(c);
            }
            succeeded = true;
        } catch (Throwable thrown) {
            try {
                cause = summarize(thrown);
            } catch (Throwable ignored) {
                // Later attempts then report the failure without its cause.
            }
            throw thrown instanceof Error ? thrown : new ExceptionInInitializerError(thrown);
        } finally {
            settle(c, succeeded, cause);
            if (waiters != 0) {
                synchronized (WeftRuntime.class) {
                    WeftRuntime.class.notifyAll();
                }
            }
        }
    }

    /** A waiter counts itself and then reads the state; the initialiser sets the state and then reads the count. */
    private static void awaitInitializer(Class<?> c) {
        boolean interrupted = false;
        synchronized (WeftRuntime.class) {
            waiters++;
            try {
                while (isInitializing(c)) {
                    try {
                        WeftRuntime.class.wait();
                    } catch (InterruptedException e) {
                        interrupted = true;
                    }
                }
            } finally {
                waiters--;
            }
        }
        if (interrupted) {
            Thread thread = Thread.currentThread();
            if (thread.isVirtual()) {
                thread.interrupt();
            } else {
                thread.setInterrupt(); // a subclass may override interrupt()
            }
        }
    }

    /** What is kept of a failure. The exception itself could hold on to anything. */
    private static Throwable summarize(Throwable thrown) {
        Throwable summary = new ExceptionInInitializerError(describeFailure(thrown));
        summary.setStackTrace(thrown.getStackTrace());
        return summary;
    }

    /** Class.forName0. */
    static Class<?> forName(String name, boolean initialize, ClassLoader loader, Class<?> caller) throws Throwable {
        Class<?> c = loadClass(name, loader);
        if (initialize) {
            initialize(c);
        }
        return c;
    }

    /** Unsafe.ensureClassInitialized0. */
    static void ensureClassInitialized(Unsafe unsafe, Class<?> c) throws Throwable {
        initialize(c);
    }

    private static native int claim(Class<?> c);

    private static native Class<?> nextPrerequisite(Class<?> c);

    private static native boolean hasInitializer(Class<?> c);

    /** The engines turn this into a call of the class's {@code <clinit>}. */
    private static native void runInitializer(Class<?> c);

    private static native void settle(Class<?> c, boolean succeeded, Throwable cause);

    private static native boolean isInitializing(Class<?> c);

    private static native String describeFailure(Throwable thrown);

    private static native Class<?> loadClass(String name, ClassLoader loader) throws ClassNotFoundException;
}
