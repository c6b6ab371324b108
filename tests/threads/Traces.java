import java.util.Arrays;
import java.util.concurrent.locks.LockSupport;

/** The stack of another thread, wherever it waits or runs. */
public class Traces {
    static final Object monitor = new Object();
    static volatile boolean spinning, stop;

    static void show(String label, StackTraceElement[] trace) {
        System.out.println(label + ": " + Arrays.asList(trace));
    }

    static void spin() {
        for (spinning = true; !stop;) { }
    }

    public static void main(String[] args) throws Exception {
        for (Crew crew : Crew.values()) {
            Thread parked = crew.unstarted(() -> LockSupport.park());
            show("new", parked.getStackTrace());
            parked.start();
            show("parked", Crew.awaitState(parked, Thread.State.WAITING).getStackTrace());
            System.out.println("listed: " + Thread.getAllStackTraces().containsKey(parked));
            LockSupport.unpark(parked);
            parked.join();
            show("ended", parked.getStackTrace());

            Thread waiter = crew.startUntil(Thread.State.WAITING, () -> {
                synchronized (monitor) {
                    monitor.wait();
                }
            });
            show("waiting", waiter.getStackTrace());
            synchronized (monitor) {
                Thread entrant = crew.startUntil(Thread.State.BLOCKED, () -> {
                    synchronized (monitor) { monitor.notify(); }
                });
                Thread.sleep(10);
                show("blocked", entrant.getStackTrace());
            }
            waiter.join();

            stop = spinning = false;
            Thread runner = crew.start(Traces::spin);
            Crew.await(() -> spinning);
            show("running", runner.getStackTrace());
            stop = true;
            runner.join();
        }
    }
}
