// weft-only
// flags: -Xmx24m -Xss8m
// weft-flags: -XX:-BackgroundCompilation
// modes: default
/**
 * Code that was entered at a loop inside a synchronized block is deoptimised again and again while the heap is
 * full. Once even the reserve cannot hold its objects the frame is dropped, and must still leave the monitor.
 */
public class LoopMonitorsInFullHeap {
    static final Object OUTER = new Object();
    static Object[] hoard;
    static final int DEPTH = 1500;
    static int sum, handled;

    record Pair(long first, long second) {}

    static void fillHeap() {
        for (int size = 1 << 16; size > 0; size /= 2) {
            try {
                for (;;) {
                    Object[] link = new Object[size];
                    link[0] = hoard;
                    hoard = link;
                }
            } catch (OutOfMemoryError e) {
                continue;
            }
        }
    }

    /** Each frame's arrays are made only as the error passes, and are then kept, which uses up the reserve. */
    static void descend(int depth, Runnable bottom) {
        Object[] link = {null, new long[16], new long[16], new long[16], new long[16], new long[16], new long[16]};
        try {
            if (depth > 0) {
                descend(depth - 1, bottom);
            } else {
                bottom.run();
            }
        } catch (OutOfMemoryError e) {
            link[0] = hoard;
            hoard = link;
            handled++;
            throw e;
        }
    }

    static synchronized void work(Runnable[] steps) {
        synchronized (OUTER) {
            for (Runnable step : steps) {
                Pair pair = new Pair(sum, 1);
                step.run();
                sum += (int) (pair.first + pair.second);
            }
        }
    }

    public static void main(String[] args) {
        Runnable[] steps = new Runnable[300_000];
        java.util.Arrays.fill(steps, (Runnable) () -> descend(3, () -> {}));
        steps[steps.length - 1] = () -> descend(DEPTH, () -> {
            fillHeap();
            hoard[0] = new Object[1 << 16];
        });
        try {
            work(steps);
        } catch (OutOfMemoryError e) {
            sum = 0;
        }
        hoard = null;
        if (handled > DEPTH) {
            throw new AssertionError("the reserve has held all frames, so this has tested nothing");
        }
        if (Thread.holdsLock(OUTER) || Thread.holdsLock(LoopMonitorsInFullHeap.class)) {
            throw new AssertionError("a monitor has leaked");
        }
    }
}
