// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;

/** Deoptimisation brings back the locks and objects that optimised code did without. */
public class RebuiltFrames {
    static class Box {
        int value;
        Box other;
    }

    private static final Object LOCK = new Object();
    private static int deepest, trapAt = -1;

    private static String nestedLocks(int rare) {
        Box local = new Box();
        synchronized (LOCK) {
            synchronized (local) {
                synchronized (LOCK) {
                    synchronized (local) {
                        if (rare == 1) {
                            pause(LOCK);
                            pause(local);
                        }
                        local.value = 10 / (rare - 2);
                    }
                }
                if (rare == 1 && !(Thread.holdsLock(LOCK) && Thread.holdsLock(local))) {
                    return "released early";
                }
            }
        }
        return Thread.holdsLock(LOCK) ? "still held" : "released";
    }

    private static void pause(Object monitor) {
        try {
            monitor.wait(1);
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    private static boolean cycle(int rare) {
        Box first = new Box(), second = new Box();
        first.other = second;
        second.other = first;
        Integer small = rare + 5, large = rare + 5000, same = large;
        return rare == 0 || first.other.other == first && small == Integer.valueOf(rare + 5) && large == same;
    }

    /** The trap strikes with the stack all but full. */
    private static int recurse(int depth, long a, double b) {
        deepest = depth;
        if (depth == trapAt) {
            return (int) (a + b) & 1;
        }
        Box box = new Box();
        box.value = depth;
        return recurse(depth + 1, a + 1, b * 0.5) + box.value - depth;
    }

    private static boolean overflows() {
        try {
            return recurse(0, 0, 1) < 0;
        } catch (StackOverflowError expected) {
            return true;
        }
    }

    private static boolean keptByFence(int collect) {
        Box box = new Box();
        WeakReference<Box> weak = new WeakReference<>(box);
        COLLECTORS[collect].run();
        boolean kept = !weak.refersTo(null);
        Reference.reachabilityFence(box);
        return kept;
    }

    private static final Runnable[] COLLECTORS = {() -> {}, System::gc};

    public static void main(String[] args) throws InterruptedException {
        Hot.show("locks", RebuiltFrames::nestedLocks, 1, 2, 0);
        Thread.ofVirtual().start(() -> Hot.show("locks of a virtual thread", RebuiltFrames::nestedLocks, 1, 2, 0)).join();
        Hot.show("identities", RebuiltFrames::cycle, 1);
        Hot.show("kept by a fence", RebuiltFrames::keptByFence, 1, 1, 1);

        System.out.println("overflows: " + overflows() + " " + overflows());
        trapAt = deepest - 2;
        overflows();
        trapAt = 10;
        System.out.println("overflows: " + overflows());
    }
}
