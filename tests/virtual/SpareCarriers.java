// weft-only
// weft-flags: -Djdk.virtualThreadScheduler.parallelism=2 -Xmx64m
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.SynchronousQueue;

/**
 * A virtual thread that wakes gets to run while others only compute, however they came to. HotSpot 25 hangs here.
 * How late it is depends on the machine's load, so the row waiting/sleeper measures that.
 */
public class SpareCarriers {
    static volatile boolean stop;

    static void compute() {
        synchronized (new Object()) {
            for (long x = 1; !stop && x != 0;) {
                x = x * 6364136223846793005L | 1;
            }
        }
    }

    /** The waker has started, and goes on once both carriers are taken. */
    static void amongHogs(Crew.Work prologue, Crew.Work waker) throws Exception {
        stop = false;
        CountDownLatch running = new CountDownLatch(2);
        List<Thread> threads = new ArrayList<>();
        threads.add(Crew.VIRTUAL.startUntil(Thread.State.TIMED_WAITING, () -> {
            while (running.getCount() > 0) {
                Thread.sleep(20);
            }
            waker.run();
            stop = true;
        }));
        for (int i = 0; i < 5; i++) {
            threads.add(Crew.VIRTUAL.start(() -> {
                prologue.run();
                running.countDown();
                compute();
            }));
        }
        Crew.join(threads);
        Thread.sleep(40); // the carriers are idle, and the next round must start the clock again
    }

    public static void main(String[] args) throws Exception {
        amongHogs(() -> {}, () -> Thread.sleep(30));
        amongHogs(() -> Thread.sleep(1), () -> Thread.sleep(30));
        amongHogs(Thread::yield, () -> {
            Object lock = new Object();
            synchronized (lock) {
                lock.wait(30);
            }
        });
        amongHogs(() -> {}, () -> {
            SynchronousQueue<String> queue = new SynchronousQueue<>();
            Crew.PLATFORM.start(() -> {
                Thread.sleep(30);
                queue.put("awake");
            });
            queue.take();
        });
        amongHogs(() -> {}, () -> Garbage.make(16)); // past the spares' allowance
    }
}
