package java.util.concurrent;

import jdk.internal.misc.CarrierThread;

/** Tells api/naps.c when a carrier has run out of work. */
final class WeftNaps {
    private WeftNaps() {}

    static int beforeDeactivate(ForkJoinPool pool, ForkJoinPool.WorkQueue queue, int phase) {
        if (queue != null && queue.owner instanceof CarrierThread) {
            foundNoWork((short) (pool.ctl >>> ForkJoinPool.RC_SHIFT));
        }
        return -1;
    }

    private static native void foundNoWork(int activeCarriers);
}
