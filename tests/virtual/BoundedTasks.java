// flags: -Djdk.virtualThreadScheduler.parallelism=2 -Xmx64m
// modes: default baseline
import java.io.FileInputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;

/** What a program may count on because a virtual thread keeps its carrier until it blocks. */
public class BoundedTasks {
    static volatile Object sink;

    static void compute(int millis) {
        for (long end = System.nanoTime() + millis * 1_000_000L; System.nanoTime() < end;) {
            sink = null;
        }
    }

    static void runAll(int count, Crew.Work work) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(Crew.VIRTUAL.start(work));
        }
        Crew.join(threads);
    }

    static void tasksStartWithinParallelism() throws Exception {
        Thread ticker = Thread.startVirtualThread(() -> {
            while (!Thread.interrupted()) {
                java.util.concurrent.locks.LockSupport.parkNanos(1_000_000);
            }
        });
        AtomicInteger running = new AtomicInteger();
        AtomicInteger most = new AtomicInteger();
        runAll(8, () -> {
            most.accumulateAndGet(running.incrementAndGet(), Math::max);
            compute(50);
            running.decrementAndGet();
        });
        ticker.interrupt();
        System.out.println("within the parallelism: " + (most.get() <= 2));
    }

    static void wokenTasksFitTheHeap() throws Exception {
        runAll(10, () -> {
            Thread.sleep(1);
            compute(30);
            long[] buffer = new long[1 << 20];
            compute(60);
            java.lang.ref.Reference.reachabilityFence(buffer);
        });
        System.out.println("no task ran out of memory");
    }

    static void threadKeepsItsCarrier() throws Exception {
        Path self = Path.of("/proc/thread-self");
        Files.readSymbolicLink(self);
        runAll(6, () -> {
            Path before = Files.readSymbolicLink(self);
            compute(40);
            if (!before.equals(Files.readSymbolicLink(self))) {
                throw new AssertionError("moved to another carrier");
            }
        });
        System.out.println("each kept its carrier");
    }

    static void writerOutlastsBlockedReaders() throws Exception {
        Path fifo = Files.createTempDirectory(Path.of("."), "pipe").resolve("fifo");
        new ProcessBuilder("mkfifo", fifo.toString()).start().waitFor();
        try (RandomAccessFile out = new RandomAccessFile(fifo.toFile(), "rw");
                FileInputStream in = new FileInputStream(fifo.toFile())) {
            CountDownLatch running = new CountDownLatch(1);
            Crew.VIRTUAL.start(() -> {
                running.countDown();
                compute(100);
                out.write(new byte[2]);
            });
            running.await();
            runAll(2, in::read);
        }
        Files.delete(fifo);
        Files.delete(fifo.getParent());
        System.out.println("the readers finished");
    }

    public static void main(String[] args) throws Exception {
        tasksStartWithinParallelism();
        wokenTasksFitTheHeap();
        threadKeepsItsCarrier();
        writerOutlastsBlockedReaders();
    }
}
