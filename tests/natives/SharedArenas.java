import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;

/** Closing a shared arena stops a thread that is using it before its memory is unmapped. */
public class SharedArenas {
    /** Large enough that the C library gives it back to the kernel, so that a late access would crash. */
    static final long SIZE = 40 << 20;

    static long sum;

    static void read(MemorySegment segment) {
        long total = 0;
        for (int i = 0; i < 2_000; i++) {
            total += segment.getAtIndex(ValueLayout.JAVA_INT, i);
        }
        sum = total;
    }

    static void closeWhile(String name, int rounds, Consumer<MemorySegment> use) throws InterruptedException {
        Arena arena = Arena.ofShared();
        MemorySegment segment = arena.allocate(SIZE);
        CountDownLatch busy = new CountDownLatch(rounds);
        Thread user = Thread.ofPlatform().start(() -> Show.effect(name, () -> {
            while (true) {
                use.accept(segment);
                busy.countDown();
            }
        }));
        busy.await();
        arena.close();
        user.join();
    }

    public static void main(String[] args) throws InterruptedException {
        closeWhile("read", 30, SharedArenas::read);
        closeWhile("fill", 1, segment -> segment.fill((byte) 1));
        closeWhile("copy", 1, segment -> MemorySegment.copy(segment, 0, segment, 8, SIZE - 8));
    }
}
