import java.io.InputStream;
import java.lang.management.ManagementFactory;

/** Runs code whose classes are unloaded at once, on threads that come and go, while others mount and unmount. */
public class Passing {
    static volatile boolean done;

    public static class Guest implements Runnable {
        static volatile Object sink;

        @Override
        public void run() {
            for (int i = 0; i < 200_000; i++) {
                sink = i % 1000 == 0 ? new Guest[100] : sink;
            }
        }
    }

    static class Inn extends ClassLoader {
        Runnable lodge(byte[] bytes) throws ReflectiveOperationException {
            return (Runnable) defineClass(null, bytes, 0, bytes.length).getConstructor().newInstance();
        }
    }

    static void wander(int depth) {
        if (depth > 0) {
            wander(depth - 1);
        } else {
            Work.churn(2000);
            Thread.yield();
        }
    }

    public static void main(String[] arguments) throws Exception {
        byte[] bytes;
        try (InputStream in = Passing.class.getResourceAsStream("Passing$Guest.class")) {
            bytes = in.readAllBytes();
        }
        Thread wanderer = Thread.ofVirtual().name("wanderer").start(() -> {
            while (!done) {
                wander(40);
            }
        });
        for (int round = 0; round < Integer.parseInt(arguments[0]); round++) {
            Thread.ofPlatform().name("host-" + round).start(new Inn().lodge(bytes)).join();
            if (round % 2 == 0) {
                System.gc();
            }
        }
        done = true;
        wanderer.join();
        System.out.println("unloaded " + (ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount() > 0));
    }
}
