// weft-only
// modes: default int compile
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** Thread dumps name cycles through every kind of wait and thread. ThreadMXBean sees only those that it may. */
public class DeadlockKinds {
    private static final CyclicBarrier BOTH = new CyclicBarrier(2);

    static void meet() {
        try {
            BOTH.await();
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    static class Egg {
        static {
            meet();
            new Hen();
        }
    }

    static class Hen {
        static {
            meet();
            new Egg();
        }
    }

    static void monitors(Object outer, Object inner) {
        synchronized (outer) {
            meet();
            synchronized (inner) {
                throw new AssertionError();
            }
        }
    }

    static void locks(Lock outer, Lock inner) {
        outer.lock();
        meet();
        inner.lock();
    }

    static void join(Thread[] pair, int other, long millis) {
        meet();
        try {
            pair[other].join(millis);
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    static void start(Thread[] pair, String name, Crew first, Crew second, Crew.Work one, Crew.Work two) {
        pair[0] = first.unstarted(one);
        pair[1] = second.unstarted(two);
        pair[0].setName(name + "-0");
        pair[1].setName(name + "-1");
        pair[0].start();
        while (BOTH.getNumberWaiting() == 0) {
            Thread.yield();
        }
        pair[1].start();
        while (BOTH.getNumberWaiting() != 0) {
            Thread.yield();
        }
    }

    static String dump() throws Exception {
        return (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint", new Object[] {null},
                new String[] {String[].class.getName()});
    }

    public static void main(String[] arguments) throws Exception {
        Object a = new Object(), b = new Object(), c = new Object(), d = new Object();
        Lock e = new ReentrantLock(), f = new ReentrantLock();
        Thread[] joiners = new Thread[2], mixed = new Thread[2], timed = new Thread[2], unused = new Thread[2];
        start(unused, "platform", Crew.PLATFORM, Crew.PLATFORM, () -> monitors(a, b), () -> monitors(b, a));
        start(unused, "monitor", Crew.VIRTUAL, Crew.VIRTUAL, () -> monitors(c, d), () -> monitors(d, c));
        start(unused, "lock", Crew.VIRTUAL, Crew.VIRTUAL, () -> locks(e, f), () -> locks(f, e));
        start(unused, "class", Crew.PLATFORM, Crew.VIRTUAL, Egg::new, Hen::new);
        start(joiners, "join", Crew.PLATFORM, Crew.PLATFORM, () -> join(joiners, 1, 0), () -> join(joiners, 0, 0));
        start(mixed, "mixed", Crew.PLATFORM, Crew.VIRTUAL, () -> join(mixed, 1, 0), () -> join(mixed, 0, 0));
        start(timed, "timed", Crew.PLATFORM, Crew.PLATFORM, () -> join(timed, 1, 0), () -> join(timed, 0, 1_000_000));

        String dump = dump();
        for (int tries = 0; !dump.contains("Found 6 deadlocks.") && tries < 500; tries++) {
            Thread.sleep(20);
            dump = dump();
        }
        if (!dump.contains("- waiting on the Class initialization monitor for DeadlockKinds$Hen")) {
            throw new AssertionError(dump);
        }
        String cycles = dump.substring(dump.indexOf("Found one Java-level deadlock"));
        for (String expected : List.of("Found 6 deadlocks.", "which is held by \"platform-0\"",
                "\"monitor-0\":\n  waiting to lock monitor", "which is held by \"monitor-0\"",
                "\"lock-1\":\n  waiting for ownable synchronizer", "which is held by \"lock-1\"",
                "\"class-0\":\n  waiting for the initialisation of class DeadlockKinds$Hen,\n"
                        + "  which is being run by \"class-1\"",
                "which is being run by \"class-0\"", "\"join-0\":\n  waiting to join \"join-1\"",
                "\"mixed-0\":\n  waiting to join \"mixed-1\"", "\"mixed-1\":\n  waiting to join \"mixed-0\"",
                "at DeadlockKinds.locks(")) {
            if (!cycles.contains(expected) || cycles.contains("timed-")) {
                throw new AssertionError(expected + " in " + cycles);
            }
        }
        if (ManagementFactory.getThreadMXBean().findDeadlockedThreads().length != 2) {
            throw new AssertionError("ThreadMXBean knows only platform threads and locks");
        }
    }
}
