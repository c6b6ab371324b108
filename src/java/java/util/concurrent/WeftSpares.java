package java.util.concurrent;

import java.util.ArrayList;
import java.util.concurrent.locks.LockSupport;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.InnocuousThread;
import jdk.internal.misc.Unsafe;

/**
 * A spare carrier: it takes woken virtual threads out of the default scheduler's queues while all of that
 * scheduler's own carriers are stalled. thread/spare_carriers.h has the argument.
 */
final class WeftSpares implements Runnable {
    /** What {@link #wakingOf} gives. They match the C enumeration Waking. */
    private static final int NOT_WOKEN = 0, WOKEN = 1, WOKEN_FROM_TIMED_WAIT = 2;

    private static final int MAX_SPARES = 32;
    /** How far a search looks into a queue from either end. */
    private static final int REACH = 2048;
    private static final long IDLE_NANOS = 5_000_000_000L;

    private static final Unsafe UNSAFE = Unsafe.getUnsafe();
    private static final ForkJoinPool SCHEDULER =
            (ForkJoinPool) SharedSecrets.getJavaLangAccess().virtualThreadDefaultScheduler();

    /**
     * Guarded by the class. The newest is called first, so that the others time out. The initialiser allocates
     * nothing, since a full heap would leave the class unusable.
     */
    private static ArrayList<WeftSpares> idle;
    private static int count;

    private final Thread thread = InnocuousThread.newSystemThread("VirtualThread-spare", this);
    private int nextQueue;

    /** Takes the place of a task in the middle of a queue, so that the others keep their order. */
    @SuppressWarnings("serial")
    private static final class Vacancy extends RecursiveAction {
        @Override
        protected void compute() {}
    }

    private WeftSpares() {
        thread.setDaemon(true);
    }

    /** The unblocker calls this when a spare could help, and none is about to look for work. */
    static synchronized void summon() {
        if (!hasWork()) {
            return;
        }
        if (idle == null) {
            idle = new ArrayList<>(MAX_SPARES);
        }
        if (!idle.isEmpty()) {
            LockSupport.unpark(idle.removeLast().thread);
        } else if (count < limit()) {
            new WeftSpares().thread.start();
            count++;
        }
    }

    private static int limit() {
        int maxPoolSize = Integer.getInteger("jdk.virtualThreadScheduler.maxPoolSize", Integer.MAX_VALUE);
        return Math.min(MAX_SPARES, maxPoolSize - SCHEDULER.getParallelism());
    }

    @Override
    public void run() {
        do {
            try {
                for (ForkJoinTask<?> task; (task = take()) != null;) {
                    beginTurn();
                    try {
                        task.doExec();
                    } finally {
                        endTurn();
                    }
                }
            } catch (VirtualMachineError e) {
                // The scheduler's own carriers get to the rest in the end.
            }
        } while (awaitSummons());
    }

    private boolean awaitSummons() {
        synchronized (WeftSpares.class) {
            idle.add(this);
        }
        Thread.interrupted();
        LockSupport.parkNanos(IDLE_NANOS);
        synchronized (WeftSpares.class) {
            boolean timedOut = idle.remove(this);
            count -= timedOut ? 1 : 0;
            return !timedOut;
        }
    }

    private static boolean hasWork() {
        int least = leastWaking();
        for (ForkJoinPool.WorkQueue queue : SCHEDULER.queues) {
            if (least != NOT_WOKEN && queue != null && search(queue, least, false) != null) {
                return true;
            }
        }
        return false;
    }

    /** The queues take turns, so that threads which keep waking each other do not starve a timer. */
    private ForkJoinTask<?> take() {
        int least = leastWaking();
        ForkJoinPool.WorkQueue[] queues = SCHEDULER.queues;
        for (int i = 0; least != NOT_WOKEN && i < queues.length; i++) {
            ForkJoinPool.WorkQueue queue = queues[nextQueue++ & queues.length - 1];
            ForkJoinTask<?> task = queue == null ? null : search(queue, least, true);
            if (task != null) {
                return task;
            }
        }
        return null;
    }

    /** Only a shared queue can shed vacancies from its top, so only there does a search go past the first tasks. */
    private static ForkJoinTask<?> search(ForkJoinPool.WorkQueue queue, int least, boolean remove) {
        boolean isShared = queue.owner == null;
        if (isShared) {
            shedVacancies(queue);
        }
        int size = queue.queueSize(), base = queue.base;
        ForkJoinTask<?>[] tasks = queue.array;
        for (int i = 0; tasks != null && i < size && (isShared || i < REACH); i++) {
            if (i == REACH) {
                i = Math.max(i, size - REACH);
            }
            long slot = ForkJoinPool.slotOffset(base + i & tasks.length - 1);
            ForkJoinTask<?> task = (ForkJoinTask<?>) UNSAFE.getReferenceAcquire(tasks, slot);
            if (task instanceof Vacancy && queue.base == base + i) {
                claim(queue, tasks, slot, base + i, task);
            } else if (isWanted(task, least) && (!remove || claim(queue, tasks, slot, base + i, task))) {
                return task;
            }
        }
        return null;
    }

    private static void shedVacancies(ForkJoinPool.WorkQueue queue) {
        for (ForkJoinTask<?>[] tasks; (tasks = queue.array) != null;) {
            if (!(tasks[queue.top - 1 & tasks.length - 1] instanceof Vacancy last && queue.tryUnpush(last, false))) {
                return;
            }
        }
    }

    /** Whoever swaps a task out of its slot owns it: that is the pool's rule too. */
    private static boolean claim(ForkJoinPool.WorkQueue queue, ForkJoinTask<?>[] tasks, long slot, int index,
            ForkJoinTask<?> task) {
        boolean isFirst = queue.base == index;
        if (!UNSAFE.compareAndSetReference(tasks, slot, task, isFirst ? null : new Vacancy())) {
            return false;
        }
        if (isFirst) {
            queue.updateBase(index + 1);
        }
        return true;
    }

    private static boolean isWanted(ForkJoinTask<?> task, int least) {
        if (task instanceof ForkJoinTask.RunnableExecuteAction action) {
            return wakingOf(action.runnable) >= least;
        }
        if (task instanceof ForkJoinTask.AdaptedRunnableAction action) {
            return wakingOf(action.runnable) >= least;
        }
        return task instanceof DelayScheduler.ScheduledForkJoinTask;
    }

    /** Why the virtual thread that this task continues is runnable. */
    private static native int wakingOf(Runnable task);

    /** The least that earns a turn now; NOT_WOKEN once the scheduler's carriers are no longer stalled. */
    private static native int leastWaking();

    private static native void beginTurn();

    private static native void endTurn();
}
