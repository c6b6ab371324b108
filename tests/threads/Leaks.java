import java.lang.ref.WeakReference;
import java.util.concurrent.locks.LockSupport;

/** Nothing that the VM keeps for queues and the pool holds on to a monitor or a thread that is done with. */
public class Leaks {
    static WeakReference<Object> useMonitor(Crew crew) throws Exception {
        Object monitor = new Object();
        Thread waiter = crew.startUntil(Thread.State.WAITING, () -> {
            synchronized (monitor) {
                monitor.wait();
            }
        });
        System.gc();
        synchronized (monitor) {
            monitor.notify();
            System.gc();
        }
        waiter.join();
        return new WeakReference<>(monitor);
    }

    static WeakReference<Object> useThread(Crew crew) throws Exception {
        Thread thread = crew.startUntil(Thread.State.WAITING, LockSupport::park);
        LockSupport.unpark(thread);
        thread.join();
        return new WeakReference<>(thread);
    }

    static boolean dies(WeakReference<Object> reference) throws InterruptedException {
        for (int i = 0; i < 150 && !reference.refersTo(null); i++) {
            Thread.sleep(i);
            System.gc();
        }
        return reference.refersTo(null);
    }

    public static void main(String[] args) throws Exception {
        for (Crew crew : Crew.values()) {
            System.out.println(crew + " " + dies(useMonitor(crew)) + " " + dies(useThread(crew)));
        }
    }
}
