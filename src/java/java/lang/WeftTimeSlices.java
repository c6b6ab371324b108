package java.lang;

import java.util.ArrayList;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.ForkJoinTask;
import java.util.concurrent.ScheduledFuture;
import java.util.concurrent.atomic.AtomicInteger;
import jdk.internal.access.JavaUtilConcurrentFJPAccess;
import jdk.internal.access.SharedSecrets;
import jdk.internal.misc.CarrierThread;
import jdk.internal.vm.annotation.ChangesCurrentThread;

/**
 * Takes a carrier from a virtual thread that only computes. thread/virtual_thread.c keeps the time.
 *
 * <p>A yield is not enough. A carrier looks at no other queue while its own has work, so two threads that yield to
 * each other would starve all that come from outside the pool, timers included. This class extends ForkJoinTask only
 * to reach the methods that move tasks between queues.
 */
@SuppressWarnings("serial")
abstract class WeftTimeSlices extends ForkJoinTask<Void> {
    /** The longest queue that a thread whose timer has expired may jump. Jumping takes time in proportion. */
    private static final int MAX_OVERTAKEN = 4096;
    /** The most that jump at once. Their list is made first, so that a full heap loses no task. */
    private static final int MAX_TIMERS = 256;

    /** Threads that have been preempted, and have yet to run again. */
    private static final AtomicInteger preempted = new AtomicInteger();
    /** For the unblocker thread: how many carriers it has declared blocked, and what undoes that. */
    private static int blocked;
    private static long loan;

    /** Whether virtual threads, or the timers that wake them, wait for a carrier. */
    static boolean carriersAreWanted() {
        ForkJoinPool scheduler = (ForkJoinPool) VirtualThread.defaultScheduler();
        return scheduler.hasQueuedSubmissions() || scheduler.getQueuedTaskCount() > 0;
    }

    /**
     * A preempted thread may hold a lock for which pinned threads then wait on every carrier. That deadlock would
     * be the VM's doing, so until none is pinned, it declares them blocked, and the scheduler adds a spare.
     */
    static void lendCarriers(int running, int pinned) {
        ForkJoinPool scheduler = (ForkJoinPool) VirtualThread.defaultScheduler();
        JavaUtilConcurrentFJPAccess access = SharedSecrets.getJavaUtilConcurrentFJPAccess();
        if (pinned == 0) {
            access.endCompensatedBlock(scheduler, loan);
            loan = blocked = 0;
        } else if (running == 0 && preempted.get() > 0) {
            for (; blocked < pinned; blocked++) {
                loan += access.beginCompensatedBlock(scheduler);
            }
        }
    }

    /** The engines call this at a poll in a virtual thread whose time slice is over. */
    @ChangesCurrentThread
    static void preempt() {
        Thread carrier = Thread.currentCarrierThread();
        if (!WeftMonitors.canUnmount() || !(carrier instanceof CarrierThread)) {
            return;
        }
        VirtualThread thread = (VirtualThread) Thread.currentThread();
        preempted.incrementAndGet();
        try {
            carrier.setCurrentThread(carrier);
            try {
                admitSubmissions();
            } finally {
                carrier.setCurrentThread(thread);
            }
            thread.tryYield();
        } catch (VirtualMachineError e) {
            // The thread runs on, as if it had not been asked.
        } finally {
            preempted.decrementAndGet();
        }
    }

    /** Moves what has come from outside to the end of this carrier's queue, and sleepers that are due to its front. */
    private static void admitSubmissions() {
        ArrayList<ForkJoinTask<?>> timers = new ArrayList<>(MAX_TIMERS);
        ForkJoinTask<?> task;
        for (int count = getPool().getQueuedSubmissionCount(); count > 0 && (task = pollSubmission()) != null;
                count--) {
            if (task instanceof ScheduledFuture && timers.size() < MAX_TIMERS) {
                timers.add(task);
            } else {
                task.fork();
            }
        }
        int overtaken = getQueuedTaskCount();
        for (int i = 0; i < timers.size(); i++) {
            timers.get(i).quietlyInvoke();
        }
        if (!timers.isEmpty() && overtaken <= MAX_OVERTAKEN) {
            for (; overtaken > 0 && (task = pollNextLocalTask()) != null; overtaken--) {
                task.fork();
            }
        }
    }
}
