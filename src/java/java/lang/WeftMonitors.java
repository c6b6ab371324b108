package java.lang;

import jdk.internal.vm.Continuation;
import jdk.internal.vm.annotation.DontInline;
import jdk.internal.vm.annotation.ReservedStackAccess;

/**
 * The waits at a monitor in which a virtual thread unmounts. They are Java frames so that they can be suspended
 * like any other; each step is a builtin of api/monitors.c. Its frames are hidden, and it has no initialiser, since
 * class initialisation waits here.
 *
 * <p>Once a thread is in a monitor's queue it must get to leave it, so nothing may throw in between. If it cannot
 * unmount, for want of heap or stack, it blocks its carrier instead.
 */
final class WeftMonitors {
    private WeftMonitors() {
    }

    /** The engines call this when a virtual thread finds a monitor taken. */
    @DontInline
    @ReservedStackAccess
    static void enter(Object monitor) {
        acquire(monitor, 0);
    }

    /** Object.wait0. */
    static void await(Object monitor, long millis) throws InterruptedException {
        if (!canUnmount()) {
            awaitOnCarrier(monitor, millis);
        } else if (!awaitUnmounted(monitor, millis) && Thread.currentThread().isInterrupted()) {
            throw new InterruptedException();
        }
    }

    /** Object.notify. */
    static void notifyOne(Object monitor) {
        VirtualThread woken = notifyWaiters(monitor, false);
        if (woken != null) {
            submit(woken);
        }
    }

    /** Object.notifyAll. */
    static void notifyEach(Object monitor) {
        VirtualThread woken = notifyWaiters(monitor, true);
        if (woken != null) {
            submit(woken);
        }
    }

    /** Returns whether the thread was notified. */
    @DontInline
    @ReservedStackAccess
    private static boolean awaitUnmounted(Object monitor, long millis) throws InterruptedException {
        long waiter = joinWaitSet(monitor, millis);
        VirtualThread woken = release(monitor);
        if (woken != null) {
            submit(woken);
        }
        prepareToWait(millis);
        unmount();
        boolean notified = endWait(waiter);
        acquire(monitor, waiter);
        return notified;
    }

    private static void acquire(Object monitor, long waiter) {
        for (boolean onCarrier = false; (waiter = contend(monitor, waiter, onCarrier)) != 0;) {
            onCarrier = !unmount();
        }
    }

    private static boolean unmount() {
        try {
            return Continuation.yield(VirtualThread.continuationScope());
        } catch (VirtualMachineError e) {
            return false;
        }
    }

    @ReservedStackAccess
    private static void submit(VirtualThread thread) {
        Continuation.pin(); // the carrier's own queue is about to be used
        try {
            VirtualThread.defaultScheduler().execute(taskOf(thread));
        } catch (VirtualMachineError | RuntimeException e) {
            unblockLater(thread);
        } finally {
            Continuation.unpin();
        }
    }

    static native boolean canUnmount();

    private static native void awaitOnCarrier(Object monitor, long millis) throws InterruptedException;

    /** Returns the thread's waiter. */
    private static native long joinWaitSet(Object monitor, long millis) throws InterruptedException;

    /** These two return a thread that the caller must submit, or null. */
    private static native VirtualThread release(Object monitor);

    private static native VirtualThread notifyWaiters(Object monitor, boolean all);

    private static native void prepareToWait(long millis);

    private static native boolean endWait(long waiter);

    /** Returns 0 with the monitor held, or the thread's waiter once it is ready to unmount. */
    private static native long contend(Object monitor, long waiter, boolean onCarrier);

    private static native Runnable taskOf(VirtualThread thread);

    private static native void unblockLater(VirtualThread thread);
}
