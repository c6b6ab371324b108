// weft-only
// weft-flags: -Djdk.virtualThreadScheduler.parallelism=2
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/**
 * Virtual threads that only compute take turns, even with a monitor, and let a sleeper wake. HotSpot 25 hangs
 * here. How late the sleeper is depends on the machine's load, so the row virtual/sleeper measures that.
 */
public class TimeSlices {
    static volatile boolean stop;

    static void compute() {
        synchronized (new Object()) {
            for (long x = 1; !stop && x != 0;) {
                x = x * 6364136223846793005L | 1;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int hogs : new int[] {2, 5}) {
            stop = false;
            CountDownLatch running = new CountDownLatch(hogs);
            List<Thread> threads = new ArrayList<>();
            threads.add(Crew.VIRTUAL.start(() -> {
                running.await();
                Thread.sleep(30);
                stop = true;
            }));
            for (int i = 0; i < hogs; i++) {
                threads.add(Crew.VIRTUAL.start(() -> {
                    running.countDown();
                    compute();
                }));
            }
            Crew.join(threads);
            Thread.sleep(40); // the carriers are idle, and the next round must start the clock again
        }
    }
}
