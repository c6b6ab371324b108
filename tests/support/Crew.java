import java.util.ArrayList;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.IntFunction;

/** Starts threads of either kind for a test, which ends at once if one of them throws. */
enum Crew {
    PLATFORM, VIRTUAL;

    interface Work {
        void run() throws Exception;
    }

    Thread unstarted(Work work) {
        return (this == VIRTUAL ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).unstarted(() -> {
            try {
                work.run();
            } catch (Throwable failure) {
                failure.printStackTrace(System.out);
                Runtime.getRuntime().halt(1);
            }
        });
    }

    Thread start(Work work) {
        Thread thread = unstarted(work);
        thread.start();
        return thread;
    }

    /** Returns once the thread has got to that state. */
    Thread startUntil(Thread.State state, Work work) {
        return awaitState(start(work), state);
    }

    void run(Work work) throws InterruptedException {
        start(work).join();
    }

    /** Runs that many threads, of alternating kinds, to their end. */
    static void mixed(int count, IntFunction<Work> work) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            threads.add(values()[i % 2].start(work.apply(i)));
        }
        join(threads);
    }

    static void join(List<Thread> threads) throws InterruptedException {
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static Thread awaitState(Thread thread, Thread.State state) {
        await(() -> thread.getState() == state);
        return thread;
    }

    /** Leaves the caller's permit and interrupt alone. */
    static void await(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            Thread.yield();
        }
    }
}
