// weft-only
// weft-flags: -Djdk.virtualThreadScheduler.parallelism=1 -XX:-BackgroundCompilation
// modes: default
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;

/** A shared arena is closed on a spare carrier, under a loop that has hoisted its check. HotSpot 25 hangs here. */
public class ArenaClosedBySleeper {
    /** Large enough that the C library gives it back to the kernel, so that a late access would crash. */
    static final long SIZE = 40 << 20;

    static long read(MemorySegment segment, int rounds) {
        long total = 0;
        for (int round = 0; round < rounds; round++) {
            for (int i = 0; i < 1000; i++) {
                total += segment.getAtIndex(ValueLayout.JAVA_INT, i);
            }
        }
        return total;
    }

    public static void main(String[] args) throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(SIZE);
        for (int i = 0; i < 10_000; i++) {
            read(segment, 3);
        }
        CountDownLatch reading = new CountDownLatch(1);
        FutureTask<Long> task = new FutureTask<>(() -> {
            reading.countDown();
            return read(segment, Integer.MAX_VALUE);
        });
        Crew.VIRTUAL.startUntil(Thread.State.WAITING, () -> {
            reading.await();
            arena.close();
        });
        Thread reader = Thread.ofVirtual().start(task);
        reader.join();
        if (!(task.exceptionNow() instanceof IllegalStateException)) {
            throw new AssertionError(task.exceptionNow());
        }
    }
}
