import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** Every kind of endless work lets the world be stopped, and is not disturbed by it. */
public class Stops {
    private static volatile boolean done;
    private static volatile Object sink;

    public static void main(String[] args) throws Exception {
        byte[] from = new byte[1 << 20];
        byte[] to = new byte[from.length];
        Arrays.fill(from, (byte) 7);
        MemorySegment outside = Arena.global().allocate(from.length);
        List<Runnable> kinds = List.of(
                () -> {
                    long sum = 0;
                    for (int i = 0; i < 100_000; i++) {
                        sum += i;
                    }
                    check(sum == 4_999_950_000L);
                },
                () -> check(recurse(12) == 4096),
                () -> {
                    System.arraycopy(from, 0, to, 0, from.length);
                    check(Arrays.mismatch(from, to) == -1);
                },
                () -> check(from.clone()[from.length - 1] == 7),
                () -> {
                    byte[] back = new byte[from.length];
                    MemorySegment.copy(from, 0, outside, ValueLayout.JAVA_BYTE, 0, from.length);
                    MemorySegment.copy(outside, ValueLayout.JAVA_BYTE, 0, back, 0, back.length);
                    check(Arrays.equals(from, back));
                },
                () -> {
                    try {
                        throw new IllegalStateException();
                    } catch (IllegalStateException expected) {
                        sink = expected;
                    }
                });

        CountDownLatch started = new CountDownLatch(kinds.size());
        AtomicInteger finished = new AtomicInteger();
        List<Thread> workers = new ArrayList<>();
        for (Runnable kind : kinds) {
            workers.add(Thread.ofPlatform().start(() -> {
                started.countDown();
                while (!done) {
                    kind.run();
                }
                finished.incrementAndGet();
            }));
        }
        started.await();
        for (int round = 0; round < 5; round++) {
            System.gc();
            check(Thread.getAllStackTraces().keySet().containsAll(workers));
            for (Thread worker : workers) {
                check(worker.getStackTrace().length > 0);
            }
        }
        done = true;
        for (Thread worker : workers) {
            worker.join();
        }
        System.out.println(finished + " of " + kinds.size() + " finished");
    }

    private static int recurse(int depth) {
        return depth == 0 ? 1 : recurse(depth - 1) + recurse(depth - 1);
    }

    private static void check(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }
}
