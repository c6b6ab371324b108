// weft-only
// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.concurrent.CountDownLatch;

/** With one carrier, this ends only if both running an initialiser and waiting for it let go of the carrier. */
public class InitializerUnmounts {
    static final CountDownLatch entered = new CountDownLatch(1), released = new CountDownLatch(1);
    static volatile int seen;

    static class Blocking {
        static int value;

        static {
            entered.countDown();
            try {
                released.await();
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
            value = 42;
        }
    }

    public static void main(String[] args) throws InterruptedException {
        Thread initializer = Thread.startVirtualThread(() -> {
            try {
                Class.forName("InitializerUnmounts$Blocking");
            } catch (ClassNotFoundException e) {
                throw new AssertionError(e);
            }
        });
        entered.await();
        Thread waiter = Thread.startVirtualThread(() -> seen = Blocking.value);
        while (waiter.getState() != Thread.State.WAITING) {
            Thread.sleep(1);
        }
        Thread.startVirtualThread(released::countDown);
        initializer.join();
        waiter.join();
        if (seen != 42) {
            throw new AssertionError("the waiter saw " + seen);
        }
    }
}
