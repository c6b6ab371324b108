// flags: -Djdk.virtualThreadScheduler.parallelism=1 -Djdk.virtualThreadScheduler.maxPoolSize=1
import java.util.ArrayList;
import java.util.List;

/** On a single carrier, many virtual threads are blocked, waiting, or asleep with a monitor, all at once. */
public class Unmounting {
    static final int COUNT = 200;
    static int passed;

    static synchronized void pass() throws InterruptedException {
        int before = passed;
        Thread.yield();
        passed = before + 1;
    }

    static List<Thread> startAll(Thread.State state, Crew.Work work) {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < COUNT; i++) {
            threads.add(Crew.VIRTUAL.start(work));
        }
        threads.forEach(thread -> Crew.awaitState(thread, state));
        return threads;
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads;
        synchronized (Unmounting.class) {
            threads = startAll(Thread.State.BLOCKED, Unmounting::pass);
            System.gc();
        }
        Crew.join(threads);
        System.out.println(passed);

        Object shared = new Object();
        threads = startAll(Thread.State.WAITING, () -> {
            Object own = new Object();
            synchronized (own) {
                synchronized (shared) {
                    shared.wait();
                    passed += Thread.holdsLock(own) && Thread.holdsLock(shared) ? 1 : 0;
                }
            }
        });
        System.gc();
        Crew.VIRTUAL.run(() -> {
            synchronized (shared) {
                shared.notifyAll();
            }
        });
        Crew.join(threads);
        System.out.println(passed);

        threads = startAll(Thread.State.TIMED_WAITING, () -> {
            Object own = new Object();
            synchronized (own) {
                try {
                    own.wait(1_000_000);
                } catch (InterruptedException e) {
                    pass();
                }
            }
        });
        System.gc();
        threads.forEach(Thread::interrupt);
        Crew.join(threads);
        System.out.println(passed);
    }
}
