// weft-only
// weft-flags: -Xmx16m
// modes: default int baseline
import java.util.concurrent.CountDownLatch;

/**
 * With no heap or no stack to unmount with, a virtual thread still gets a monitor, and still comes back from a
 * wait.
 */
public class Exhaustion {
    static final Object monitor = new Object();
    static volatile boolean full, entering, notified;
    static Object[] ballast;
    static int entries;

    static void fillHeap() {
        for (int size = 1 << 16; size > 0;) {
            try {
                Object[] piece = new Object[size];
                piece[0] = ballast;
                ballast = piece;
            } catch (OutOfMemoryError e) {
                size /= 4;
            }
        }
    }

    static void enterAndWait() throws InterruptedException {
        while (!full) { }
        entering = true;
        synchronized (monitor) {
            entries++;
            while (!notified) {
                monitor.wait();
            }
        }
    }

    static void withoutHeap() throws Exception {
        Thread thread = Crew.VIRTUAL.start(Exhaustion::enterAndWait);
        Thread.sleep(30);
        synchronized (monitor) {
            fillHeap();
            full = true;
            while (!entering) {
                Thread.yield();
            }
            monitor.wait(1);
        }
        for (int seen = 0; seen == 0;) {
            synchronized (monitor) {
                notified = (seen = entries) > 0;
                monitor.notify();
            }
        }
        ballast = null;
        thread.join();
    }

    /** Tries at every depth near the end of the stack. */
    static int climb(int count) throws InterruptedException {
        try {
            count = climb(count);
        } catch (StackOverflowError e) {
            return 400;
        }
        if (count > 0) {
            try {
                synchronized (monitor) {
                    monitor.notify();
                    monitor.wait(count % 100 == 0 ? 1 : 0);
                }
            } catch (StackOverflowError e) {
                // Then it has left the monitor, or never got it.
            }
        }
        return count - 1;
    }

    static void withoutStack() throws Exception {
        CountDownLatch done = new CountDownLatch(1);
        Crew.VIRTUAL.start(() -> {
            climb(0);
            done.countDown();
        });
        while (done.getCount() > 0) {
            synchronized (monitor) {
                monitor.notify();
                for (int i = 0; i < 100; i++) {
                    Thread.onSpinWait(); // a yield would cost a whole time slice on a busy machine
                }
            }
        }
    }

    public static void main(String[] args) throws Exception {
        withoutStack();
        withoutHeap();
    }
}
