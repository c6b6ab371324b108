import java.util.concurrent.CountDownLatch;

/** One long wait, then more spans than a timeline keeps; and it exits while a thread is blocked. */
public class Busy {
    public static void main(String[] arguments) throws InterruptedException {
        Thread.sleep(200);
        CountDownLatch ended = new CountDownLatch(70_000);
        for (int task = 0; task < 70_000; task++) {
            Thread.startVirtualThread(() -> {
                for (long end = System.nanoTime() + 10_500; System.nanoTime() < end;) {
                    Thread.onSpinWait();
                }
                ended.countDown();
            });
        }
        ended.await();
        synchronized (Busy.class) {
            Thread blocked = Thread.ofPlatform().name("blocked").start(Busy::enter);
            while (blocked.getState() != Thread.State.BLOCKED) {
                Thread.sleep(1);
            }
            Thread.sleep(50);
            System.exit(3);
        }
    }

    static synchronized void enter() {
    }
}
