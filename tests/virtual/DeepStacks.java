// With its compilers on, HotSpot's output for this program varies from run to run.
// hotspot-flags: -Xint
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;

/**
 * Virtual threads that yield at seeded depths, so that their frames are frozen and thawed piecemeal; with
 * locks held, exceptions crossing the pieces, collections, and compiled code revoked while they are parked.
 */
public class DeepStacks {
    static class Scale {
        long of(long value) {
            return value * 3;
        }
    }

    static final class LateScale extends Scale {
        @Override
        long of(long value) {
            return value * 5;
        }
    }

    private static final class Unwound extends Exception {
        private static final long serialVersionUID = 1;
        final int catchDepth;

        Unwound(int catchDepth) {
            super(null, null, false, false);
            this.catchDepth = catchDepth;
        }
    }

    private static volatile Scale scale = new Scale();

    static long descend(Random random, int depth, Runnable atBottom) throws Unwound {
        long[] kept = {depth};
        double half = depth / 2.0;
        if (random.nextInt(40) == 0) {
            Thread.yield();
        }
        long below;
        if (depth == 0) {
            atBottom.run();
            if (random.nextInt(3) == 0) {
                throw new Unwound(1 + random.nextInt(100));
            }
            below = StackWalker.getInstance().walk(s -> s.filter(f -> f.getMethodName().equals("descend")).count());
        } else if (depth % 7 == 0) {
            synchronized (kept) {
                below = descend(random, depth - 1, atBottom);
                below += Thread.holdsLock(kept) ? 1 : 0;
            }
        } else {
            try {
                below = descend(random, depth - 1, atBottom);
            } catch (Unwound unwound) {
                if (unwound.catchDepth > depth) {
                    throw unwound;
                }
                below = -depth;
            }
        }
        if (random.nextInt(60) == 0) {
            Thread.yield();
        }
        return scale.of(below) % 1_000_003 + kept[0] + (long) (half * 2);
    }

    public static void main(String[] args) throws Exception {
        int count = 8;
        Semaphore arrived = new Semaphore(0);
        Semaphore released = new Semaphore(0);
        long[] results = new long[count];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            int index = i;
            threads.add(Thread.ofVirtual().start(() -> {
                Random random = new Random(index);
                try {
                    for (int round = 0; round < 12; round++) {
                        results[index] += descend(random, 110 + random.nextInt(400), () -> { });
                    }
                    results[index] += descend(random, 300, () -> {
                        arrived.release();
                        released.acquireUninterruptibly();
                    });
                } catch (Unwound escaped) {
                    throw new AssertionError(escaped);
                }
            }));
        }
        arrived.acquire(count);
        System.gc();
        scale = (Scale) Class.forName("DeepStacks$LateScale").getDeclaredConstructor().newInstance();
        System.gc();
        released.release(count);
        for (int i = 0; i < count; i++) {
            threads.get(i).join();
            System.out.println(results[i]);
        }
    }
}
