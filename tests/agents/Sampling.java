import java.net.URL;
import java.net.URLClassLoader;
import java.util.concurrent.CountDownLatch;

// flags: --enable-native-access=ALL-UNNAMED
// modes: default compile deopt
/** What a sampling profiler uses, from an agent that comes late: stacks in a signal handler, and JVMTI's events. */
public class Sampling {
    static native void start();

    static native void sampleStacks(boolean on);

    /** How many samples had `inner` right above `middle` right above `outer`. */
    static native int wholeStacks();

    static native void sampleAllocations(int interval);

    static native int sampledArrays();

    static native boolean hasCode(boolean replay);

    static native void watchMonitor(Object monitor);

    static native String monitorEvents();

    static native void remember(java.lang.reflect.Method method);

    static native boolean isRemembered();

    static long inner(long x) {
        for (int i = 0; i < 1000; i++) {
            x = x * 6364136223846793005L + i;
        }
        return x;
    }

    static long middle(long x) {
        return inner(x) + 1;
    }

    static long outer(long x) {
        return middle(x) + 2;
    }

    static Object sink;

    static void stacks() {
        int before = wholeStacks();
        for (long x = 0; wholeStacks() < before + 20;) {
            x = outer(x);
            sink = x;
        }
    }

    static void monitors(Thread.Builder builder) throws InterruptedException {
        Object monitor = new Object();
        watchMonitor(monitor);
        CountDownLatch started = new CountDownLatch(1);
        Thread thread;
        synchronized (monitor) {
            thread = builder.start(() -> {
                started.countDown();
                synchronized (monitor) {
                    try {
                        monitor.wait(5);
                    } catch (InterruptedException e) {
                        throw new AssertionError(e);
                    }
                }
            });
            started.await();
            while (thread.getState() != Thread.State.BLOCKED || monitorEvents().isEmpty()) {
                Thread.sleep(1);
            }
        }
        thread.join();
        System.out.println(monitorEvents());
    }

    static void rememberDoomedMethod() throws Exception {
        URL[] path = {Sampling.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader(path, null)) {
            remember(loader.loadClass("Sampling").getDeclaredMethod("inner", long.class));
            System.out.println("a live method has a name: " + isRemembered());
        }
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        System.loadLibrary("Sampling");
        start();
        sampleStacks(true);
        stacks();
        Thread virtual = Thread.ofVirtual().start(Sampling::stacks);
        virtual.join();
        sampleStacks(false);
        System.out.println("whole stacks, in both kinds of thread");

        while (!hasCode(false)) {
            sink = outer(1);
        }
        System.out.println("its code is listed again: " + hasCode(true));

        sampleAllocations(100_000);
        for (int i = 0; i < 100_000; i++) {
            sink = new long[123];
        }
        System.out.println("about a thousand samples: " + (Math.abs(sampledArrays() - 1000) < 300));
        sampleAllocations(-1);

        monitors(Thread.ofPlatform());
        monitors(Thread.ofVirtual());

        rememberDoomedMethod();
        while (isRemembered()) {
            System.gc();
        }
        System.out.println("an unloaded one is refused");
    }
}
