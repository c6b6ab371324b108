import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;

/** The same kinds of fault, in virtual threads. */
class Virtual extends Corpus {
    private static final Object A = new Object(), B = new Object();
    private static volatile int count;

    @Fault(ASSERTION)
    static void taskPerThreadCounts(boolean fixed) {
        try (ExecutorService executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int task = 0; task < 3; task++) {
                executor.execute(unchecked(lockedIf(fixed, A, () -> count++)));
            }
        }
        check(count == 3);
    }

    @Fault(CYCLE)
    static void oppositeMonitors(boolean fixed) throws Exception {
        together(Thread.ofVirtual(), () -> Deadlocks.nested(A, B), () -> Deadlocks.nested(fixed ? A : B, fixed ? B : A));
    }

    /** Nothing waits for them, so the program ends all the same. */
    @Fault(CYCLE)
    static void deadlockedUnnoticed(boolean fixed) throws Exception {
        Lock a = new ReentrantLock(), b = new ReentrantLock();
        Thread.startVirtualThread(() -> Deadlocks.nestedLocks(a, b));
        Thread.startVirtualThread(() -> Deadlocks.nestedLocks(fixed ? a : b, fixed ? b : a));
        Thread.sleep(1000);
    }

    @Fault(CYCLE)
    static void classesNeedEachOther(boolean fixed) throws Exception {
        check(!fixed || Deadlocks.Left.NAME != null);
        together(Thread.ofVirtual(), () -> Deadlocks.Left.NAME.length(), () -> Deadlocks.Right.NAME.length());
    }

    @Fault(STUCK)
    static void notifiedBeforeWaiting(boolean fixed) throws Exception {
        Signals.notifiedTooSoon(Thread.ofVirtual(), fixed);
    }

    @Fault(ASSERTION)
    static void wakeTogether(boolean fixed) throws Exception {
        Work late = () -> {
            Thread.sleep(30_000);
            lockedIf(fixed, A, () -> count++).run();
        };
        together(Thread.ofVirtual(), late, late);
        check(count == 2);
    }
}
