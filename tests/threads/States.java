import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.LockSupport;

/** Every Thread.State, for both kinds of thread, and what ends each. */
public class States {
    static final Object monitor = new Object();
    static final long LONG = 1_000_000;

    static void interruptible(Crew crew, String label, Thread.State state, Crew.Work wait) throws Exception {
        Thread thread = crew.startUntil(state, () -> {
            Show.effect(crew + " " + label + " " + state, wait::run);
            System.out.println("  still interrupted: " + Thread.interrupted());
        });
        thread.interrupt();
        thread.join();
    }

    static void waitFor(long millis) throws InterruptedException {
        synchronized (monitor) {
            monitor.wait(millis);
        }
    }

    public static void main(String[] args) throws Exception {
        Thread main = Thread.currentThread();
        for (Crew crew : Crew.values()) {
            AtomicBoolean stop = new AtomicBoolean();
            Thread thread = crew.unstarted(() -> Crew.await(stop::get));
            System.out.println(thread.getState() + " " + thread.isAlive());
            thread.start();
            System.out.println(thread.getState() + " " + thread.isAlive());
            Show.effect("second start", thread::start);
            stop.set(true);
            thread.join();
            System.out.println(thread.getState() + " " + thread.isAlive() + " " + thread.getThreadGroup());
            Show.effect("start after the end", thread::start);

            interruptible(crew, "sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(LONG));
            interruptible(crew, "endless sleep", Thread.State.TIMED_WAITING, () -> Thread.sleep(Long.MAX_VALUE));
            interruptible(crew, "wait", Thread.State.WAITING, () -> waitFor(0));
            interruptible(crew, "wait", Thread.State.TIMED_WAITING, () -> waitFor(LONG));
            interruptible(crew, "endless wait", Thread.State.TIMED_WAITING, () -> waitFor(Long.MAX_VALUE));
            interruptible(crew, "join", Thread.State.WAITING, main::join);
            interruptible(crew, "park", Thread.State.WAITING, LockSupport::park);
            interruptible(crew, "park", Thread.State.TIMED_WAITING, () -> LockSupport.parkNanos(Long.MAX_VALUE));
            interruptible(crew, "parkUntil", Thread.State.TIMED_WAITING, () -> LockSupport.parkUntil(Long.MAX_VALUE));

            Thread waiter = crew.startUntil(Thread.State.WAITING, () -> waitFor(0));
            Thread entrant;
            synchronized (monitor) {
                entrant = crew.startUntil(Thread.State.BLOCKED, () -> {
                    synchronized (monitor) {
                        System.out.println("entered, interrupted: " + Thread.interrupted());
                    }
                });
                entrant.interrupt();
                monitor.notify();
                System.out.println("notified: " + waiter.getState());
            }
            entrant.join();
            waiter.join();
        }
    }
}
