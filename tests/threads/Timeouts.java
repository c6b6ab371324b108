import java.util.concurrent.locks.LockSupport;

/** Timed waits last their time, and permits and interrupts cut short only those that they should. */
public class Timeouts {
    static final int MILLIS = 15;

    static void lasts(String label, Crew.Work wait) throws Exception {
        long start = System.nanoTime();
        wait.run();
        System.out.println(label + " lasts: " + (System.nanoTime() - start >= (MILLIS - 1) * 1_000_000L));
    }

    static void check() throws Exception {
        Thread self = Thread.currentThread();
        Object monitor = new Object();
        lasts("parkNanos", () -> LockSupport.parkNanos(MILLIS * 1_000_000L));
        lasts("parkUntil", () -> LockSupport.parkUntil(System.currentTimeMillis() + MILLIS));
        lasts("join", () -> self.join(MILLIS));
        LockSupport.parkUntil(1);
        LockSupport.parkNanos(-1);

        LockSupport.unpark(self);
        LockSupport.unpark(self);
        synchronized (monitor) {
            lasts("wait with a permit", () -> monitor.wait(MILLIS));
        }
        LockSupport.park();
        lasts("permits do not add up: parkNanos", () -> LockSupport.parkNanos(MILLIS * 1_000_000L));
        LockSupport.unpark(self);
        lasts("sleep with a permit", () -> Thread.sleep(MILLIS));
        LockSupport.park();

        self.interrupt();
        LockSupport.park();
        LockSupport.park();
        Show.effect("sleep(0) when interrupted", () -> Thread.sleep(0));
        self.interrupt();
        Show.effect("wait when interrupted and not the owner", monitor::wait);
        synchronized (monitor) {
            Show.effect("wait when interrupted", monitor::wait);
            lasts("wait after a cleared interrupt", () -> monitor.wait(MILLIS));
        }
        lasts("sleep after a cleared interrupt", () -> Thread.sleep(MILLIS));
    }

    public static void main(String[] args) throws Exception {
        for (Crew crew : Crew.values()) {
            crew.run(Timeouts::check);
        }
    }
}
