import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/** Does all that a timeline shows. The arguments are how many threads, and what their names begin with. */
public class Shop {
    static final class Till {
    }

    static final class Prices {
        static {
            pause(5);
        }
    }

    private static final int CLERKS = 5;
    private static final Till TILL = new Till();
    private static final ReentrantLock STOCK = new ReentrantLock();
    private static volatile Object receipt;

    static void pause(int millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void work(int millis) {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end;) {
            receipt = new long[8];
        }
    }

    static void serve() {
        for (int customer = 0; customer < 3; customer++) {
            work(1);
            synchronized (TILL) {
                work(2);
                pause(2);
            }
            STOCK.lock();
            pause(5);
            STOCK.unlock();
        }
    }

    /** A class loader is called from the VM, which keeps the carrier. */
    static void pinCarrier() {
        ClassLoader slow = new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) {
                pause(5);
                return Prices.class;
            }
        };
        try {
            Class.forName(Prices.class.getName(), false, slow);
        } catch (ClassNotFoundException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        int count = Integer.parseInt(arguments[0]);
        Thread.Builder builder = Thread.ofPlatform().name(arguments[1], 1);
        List<Thread> threads = new ArrayList<>();
        STOCK.lock();
        synchronized (TILL) { // so that both locks are contended however slow the machine is
            for (int number = 0; number < Math.min(count, CLERKS); number++) {
                threads.add(builder.start(Shop::serve));
            }
            threads.add(Thread.ofVirtual().name("courier").start(() -> {
                pinCarrier();
                serve();
            }));
            while (!threads.stream().allMatch(thread -> thread.getState() == Thread.State.BLOCKED)) {
                pause(2);
            }
        }
        while (STOCK.getQueueLength() < threads.size()) {
            pause(2);
        }
        pause(2);
        STOCK.unlock();
        for (int number = CLERKS; number < count; number++) {
            threads.add(builder.start(() -> pause(1)));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.gc();
    }
}
