import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.util.Arrays;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.ReentrantLock;

/** ThreadMXBean tells who holds what in which frame, who waits for whom, and who is deadlocked. */
public class ThreadBean {
    static final ThreadMXBean bean = ManagementFactory.getThreadMXBean();
    static final Object text = new StringBuilder(), numbers = new int[0], list = new java.util.ArrayList<>();
    static final ReentrantLock lock = new ReentrantLock();

    static Thread start(String name, Thread.State state, Crew.Work work) {
        Thread thread = Crew.PLATFORM.unstarted(work);
        thread.setName(name);
        thread.start();
        return Crew.awaitState(thread, state);
    }

    static void describe(Thread thread) {
        ThreadInfo info = bean.getThreadInfo(new long[] {thread.threadId()}, true, true)[0];
        LockInfo blocker = info.getLockInfo();
        System.out.println(info.getThreadName() + " " + info.getThreadState() + " on "
                + (blocker == null ? null : blocker.getClassName()) + " of " + info.getLockOwnerName() + " in "
                + info.getStackTrace()[0].getMethodName());
        for (var monitor : info.getLockedMonitors()) {
            System.out.println("  " + monitor.getClassName() + " in " + monitor.getLockedStackFrame().getMethodName());
        }
        for (var synchronizer : info.getLockedSynchronizers()) {
            System.out.println("  " + synchronizer.getClassName());
        }
    }

    static void names(String label, long[] ids) {
        System.out.println(label + (ids == null ? null
                : Arrays.stream(bean.getThreadInfo(ids)).map(ThreadInfo::getThreadName).sorted().toList()));
    }

    static synchronized void waitInside() throws InterruptedException {
        synchronized (list) {
            list.wait();
        }
    }

    static synchronized void enter() { }

    static void cross(Object first, CountDownLatch go, Crew.Work second) throws Exception {
        synchronized (first) {
            go.await();
            second.run();
        }
    }

    static void deadlocks() {
        CountDownLatch go = new CountDownLatch(1);
        Thread a = start("a", Thread.State.WAITING, () -> cross(text, go, lock::lock));
        Thread b = start("b", Thread.State.WAITING, () -> {
            lock.lock();
            cross(numbers, go, () -> cross(text, go, null));
        });
        names("none yet: ", bean.findDeadlockedThreads());
        go.countDown();
        Crew.await(() -> lock.hasQueuedThreads() && a.getState() == Thread.State.WAITING);
        describe(a);
        describe(Crew.awaitState(b, Thread.State.BLOCKED));
        names("any locks: ", bean.findDeadlockedThreads());
        names("monitors only: ", bean.findMonitorDeadlockedThreads());

        Object x = new Object(), y = new Object();
        CountDownLatch again = new CountDownLatch(1);
        Thread c = start("c", Thread.State.WAITING, () -> cross(x, again, () -> cross(y, again, null)));
        Thread d = start("d", Thread.State.WAITING, () -> cross(y, again, () -> cross(x, again, null)));
        again.countDown();
        Crew.awaitState(c, Thread.State.BLOCKED);
        Crew.awaitState(d, Thread.State.BLOCKED);
        names("any locks: ", bean.findDeadlockedThreads());
        names("monitors only: ", bean.findMonitorDeadlockedThreads());
    }

    public static void main(String[] args) throws Exception {
        bean.setThreadContentionMonitoringEnabled(true);
        long started = bean.getTotalStartedThreadCount();
        Thread waiter = start("waiter", Thread.State.WAITING,
                () -> cross(text, new CountDownLatch(0), ThreadBean::waitInside));
        Thread entrant = start("entrant", Thread.State.BLOCKED, ThreadBean::enter);
        Thread.sleep(12);
        describe(waiter);
        describe(entrant);
        ThreadInfo waits = bean.getThreadInfo(waiter.threadId()), blocks = bean.getThreadInfo(entrant.threadId(), 1);
        System.out.println(waits.getWaitedCount() + " " + (waits.getWaitedTime() >= 10)
                + " " + waits.getStackTrace().length);
        System.out.println(blocks.getBlockedCount() + " " + (blocks.getBlockedTime() >= 10)
                + " " + blocks.getStackTrace().length);
        System.out.println(bean.getTotalStartedThreadCount() - started
                + " " + (bean.getThreadCpuTime(waiter.threadId()) > 0));
        synchronized (list) {
            list.notify();
        }
        waiter.join();
        entrant.join();
        System.out.println(bean.getThreadInfo(waiter.threadId()) + " " + bean.getThreadCpuTime(Long.MAX_VALUE));

        deadlocks();
        System.out.println(bean.getThreadCount() - bean.getDaemonThreadCount());
        System.out.println(bean.dumpAllThreads(false, false).length == bean.getAllThreadIds().length);
        bean.resetPeakThreadCount();
        System.out.println(bean.getPeakThreadCount() == bean.getThreadCount());
    }
}
