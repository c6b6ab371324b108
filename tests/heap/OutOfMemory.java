// flags: -Xmx16m
import java.util.concurrent.atomic.AtomicInteger;

/** Running out of memory is an error like any other, on any thread, any number of times. */
public class OutOfMemory {
    record Link(Link next, Object load) {}

    static volatile Object sink;

    static String fill(int size) {
        try {
            for (Link list = null; ; ) {
                list = new Link(list, size % 8 == 0 ? new Object[size / 4] : new byte[size]);
            }
        } catch (OutOfMemoryError e) {
            return e.getMessage();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        for (int size : new int[] {201, 4000, 70_001, 200_000, 3_000_001}) {
            System.out.println(size + ": " + fill(size));
        }
        Show.effect("larger than the heap", () -> sink = new long[1 << 28]);
        Show.effect("larger than any heap", () -> sink = new long[Integer.MAX_VALUE - 8]);
        Show.effect("too long", () -> sink = new byte[Integer.MAX_VALUE]);
        Show.effect("many dimensions", () -> sink = new int[1000][100][1000]);

        AtomicInteger failures = new AtomicInteger();
        Runnable filler = () -> {
            for (int i = 0; i < 3; i++) {
                fill(2001);
                failures.incrementAndGet();
            }
        };
        Thread[] threads = new Thread[4];
        synchronized (OutOfMemory.class) {
            for (int i = 0; i < threads.length; i++) {
                threads[i] = new Thread(() -> {
                    synchronized (OutOfMemory.class) {
                        sink = null;
                    }
                    filler.run();
                });
                threads[i].start();
            }
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println("survived " + failures + ", then had " + new byte[8 << 20].length);
    }
}
