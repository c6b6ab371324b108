import java.util.concurrent.atomic.AtomicInteger;

/**
 * Two threads count to a billion in int loops while the main thread sleeps a second and then needs every
 * thread stopped. Run it as it is, and with -XX:-UseCountedLoopSafepoints; docs/safepoints.md explains.
 */
public final class Stall {
    private static final AtomicInteger NUMBER = new AtomicInteger();

    private Stall() {}

    public static void main(String[] args) throws InterruptedException {
        for (int worker = 1; worker <= 2; worker++) {
            Thread.ofPlatform().name("counter-" + worker).daemon().start(Stall::count);
        }
        Thread.sleep(1_000);
        long start = System.nanoTime();
        System.gc();
        System.out.println("The collection took " + (System.nanoTime() - start) / 1_000_000 + " ms");
    }

    private static void count() {
        for (int i = 0; i < 1_000_000_000; i++) {
            NUMBER.getAndAdd(1);
        }
    }
}
