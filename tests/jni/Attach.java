// flags: --enable-native-access=ALL-UNNAMED
// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=50 -XX:BaselineThreshold=2
/** Threads that native code starts, attaches and detaches. */
@SuppressWarnings("restricted")
public class Attach {
    static Thread last;
    static int calls;

    static native void run(ThreadGroup group);
    static native int detachUnderJava();

    static native void awaitCallback(Class<?> initializing);

    static class Early {
        static {
            awaitCallback(Early.class);
        }

        static void callback() {
            System.out.println("called back while the initialiser waits");
        }
    }

    static void describe() {
        last = Thread.currentThread();
        last.setUncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e));
        System.out.println(last.getName() + " in " + last.getThreadGroup().getName() + ", daemon " + last.isDaemon()
                + ", " + last.getState() + ", frames " + new Throwable().getStackTrace().length);
    }

    static synchronized void count() {
        try {
            calls += one(calls == 150 ? null : new int[1]);
        } catch (NullPointerException e) {
            calls++;
        }
    }

    static int one(int[] array) {
        return array.length;
    }

    public static void main(String[] arguments) {
        System.loadLibrary("Attach");
        run(new ThreadGroup("natives"));
        new Early();
        synchronized (Attach.class) {
            System.out.println(last.getState() + " " + calls + " " + detachUnderJava());
        }
    }
}
