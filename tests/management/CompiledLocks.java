import java.lang.management.ManagementFactory;
import java.lang.management.MonitorInfo;

/** A monitor is shown at the frame that entered it, although the optimiser has removed an older frame's lock. */
public class CompiledLocks {
    static final Object shared = new StringBuilder();
    static int count;

    static void outer(Runnable task) {
        synchronized (new int[0]) {
            inner(task);
        }
    }

    static void inner(Runnable task) {
        synchronized (shared) {
            task.run();
        }
    }

    static void show() {
        long[] self = {Thread.currentThread().threadId()};
        for (MonitorInfo monitor : ManagementFactory.getThreadMXBean()
                .getThreadInfo(self, true, false)[0].getLockedMonitors()) {
            if (monitor.getIdentityHashCode() == System.identityHashCode(shared)) {
                System.out.println(monitor.getLockedStackFrame().getMethodName());
            }
        }
    }

    public static void main(String[] args) {
        Runnable[] tasks = {() -> count++, () -> count += 2, () -> count += 3, () -> count += 4};
        for (int i = 0; i < 20_000; i++) {
            outer(tasks[i % tasks.length]);
        }
        outer(CompiledLocks::show);
    }
}
