import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.nio.channels.Selector;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** Programs whose profiles are known. The first argument chooses one; the second names a thread. */
public class Work {
    static final ThreadMXBean THREADS = ManagementFactory.getThreadMXBean();
    static volatile Object sink;
    static long state = 1;

    public static void main(String[] arguments) throws Exception {
        switch (arguments[0]) {
            case "compute" -> compute(arguments[1]);
            case "wait" -> waitAround();
            case "allocate" -> allocate();
            case "contend" -> contend();
            case "branch" -> branch();
            default -> serve();
        }
    }

    /** Small enough to be inlined into a loop that has no poll. */
    static long mix(long value) {
        value = (value ^ value >>> 31) * 0x9E3779B97F4A7C15L;
        value = (value ^ value >>> 29) * 0xBF58476D1CE4E5B9L;
        return (value ^ value >>> 32) * 0x94D049BB133111EBL;
    }

    static void churn(int rounds) {
        long value = state;
        for (int i = 0; i < rounds; i++) {
            value = mix(value);
        }
        state = value;
    }

    /** Uses that much processor time, however busy the machine is. */
    static void burn(long millis) {
        for (long end = THREADS.getCurrentThreadCpuTime() + millis * 1_000_000; THREADS.getCurrentThreadCpuTime() < end;) {
            churn(100_000);
        }
    }

    static void heavy() {
        burn(600);
    }

    static void light() {
        burn(200);
    }

    static void brief() {
        burn(2);
    }

    static void compute(String name) throws InterruptedException {
        heavy();
        Thread.ofPlatform().name(name).start(Work::light).join();
        for (int i = 0; i < 150; i++) {
            Thread.ofPlatform().name("brief-" + i).start(Work::brief).join();
        }
        Thread.ofVirtual().name("courier-7").start(() -> {
            for (int i = 0; i < 400; i++) {
                churn(100_000);
                Thread.yield();
            }
        }).join();
    }

    static void nap(long millis) {
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void select(Selector selector) {
        try {
            selector.select(500);
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    static void waitAround() throws Exception {
        nap(500);
        try (Selector selector = Selector.open()) {
            select(selector);
        }
        heavy();
    }

    record Point(long x, long y) {
    }

    /** 240 MB. */
    static void points() {
        for (int i = 0; i < 10 << 20; i++) {
            sink = new Point(i, i);
        }
    }

    /** 120 MB, in objects that are larger than the interval. */
    static void blocks() {
        for (int i = 0; i < 120; i++) {
            sink = new byte[1 << 20];
        }
    }

    static void allocate() {
        points();
        blocks();
    }

    static final class Till {
    }

    static void enter(Object monitor) {
        synchronized (monitor) {
            state++;
        }
    }

    static void take(ReentrantLock lock) {
        lock.lock();
        lock.unlock();
    }

    static void awaitLatch(CountDownLatch latch) {
        try {
            latch.await();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    /** Each thread waits for at least 200 ms, and the last one for ever. */
    static void contend() throws InterruptedException {
        Till till = new Till();
        ReentrantLock lock = new ReentrantLock();
        CountDownLatch latch = new CountDownLatch(1);
        Thread[] threads;
        lock.lock();
        synchronized (till) {
            threads = new Thread[] {
                Thread.ofPlatform().name("clerk").start(() -> enter(till)),
                Thread.ofPlatform().name("clerk").start(() -> take(lock)),
                Thread.ofVirtual().name("courier").start(() -> enter(till)),
                Thread.ofVirtual().name("courier").start(() -> take(lock)),
                Thread.ofPlatform().name("patient").start(() -> awaitLatch(latch)),
            };
            awaitWaiting(threads);
        }
        lock.unlock();
        latch.countDown();
        for (Thread thread : threads) {
            thread.join();
        }
        synchronized (till) {
            awaitWaiting(Thread.ofPlatform().name("stuck").start(() -> enter(till)));
            System.exit(0);
        }
    }

    static void awaitWaiting(Thread... threads) {
        for (Thread thread : threads) {
            while (thread.getState() == Thread.State.RUNNABLE) {
                nap(1);
            }
        }
        nap(200);
    }

    static void left(int path, int depth) {
        descend(path, depth);
    }

    static void right(int path, int depth) {
        descend(path, depth);
    }

    static void descend(int path, int depth) {
        if (depth == 0) {
            sink = new long[126];
        } else if ((path & 1) == 0) {
            left(path >> 1, depth - 1);
        } else {
            right(path >> 1, depth - 1);
        }
    }

    /** 64 MB, from 65,536 different stacks. */
    static void branch() {
        for (int path = 0; path < 1 << 16; path++) {
            descend(path, 16);
        }
    }

    /** For each line of its input, works and says so. */
    static void serve() throws Exception {
        System.out.println("ready");
        for (int round = 1; System.in.read() >= 0; round++) {
            light();
            points();
            System.out.println("done " + round);
        }
    }
}
