// flags: -Djdk.virtualThreadScheduler.parallelism=1
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;

/**
 * Time slices add no deadlock: a thread that is preempted with a lock runs again although pinned threads wait
 * for it.
 */
public class PreemptedOwner {
    static final ReentrantLock lock = new ReentrantLock();
    static final Object monitor = new Object();

    static void compute() {
        for (long end = System.nanoTime() + 60_000_000; System.nanoTime() < end;) { }
    }

    static void withLock(Runnable task) {
        lock.lock();
        try {
            task.run();
        } finally {
            lock.unlock();
        }
    }

    static void withMonitor(Runnable task) {
        synchronized (monitor) {
            task.run();
        }
    }

    /** The VM calls a class loader from C. */
    static void pinned(Runnable task) throws ClassNotFoundException {
        Class.forName("java.lang.String", false, new ClassLoader() {
            @Override
            public Class<?> loadClass(String name) {
                task.run();
                return String.class;
            }
        });
    }

    static void contend(java.util.function.Consumer<Runnable> exclusively) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        threads.add(Crew.VIRTUAL.start(() -> exclusively.accept(PreemptedOwner::compute)));
        for (int i = 0; i < 3; i++) {
            threads.add(Crew.VIRTUAL.start(() -> pinned(() -> exclusively.accept(() ->
                    System.out.println("entered")))));
        }
        Crew.join(threads);
    }

    public static void main(String[] args) throws Exception {
        contend(PreemptedOwner::withMonitor);
        Thread.sleep(50); // spare carriers are now idle
        contend(PreemptedOwner::withLock);
    }
}
