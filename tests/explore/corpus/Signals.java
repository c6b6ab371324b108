import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/** Wake-ups that are lost, or reach the wrong thread. */
class Signals extends Corpus {
    static final Object LOCK = new Object();
    private static volatile boolean ready, otherReady;
    private static volatile Thread sleeper;
    private static int items;

    static void notifiedTooSoon(Thread.Builder builder, boolean fixed) throws Exception {
        together(builder, lockedIf(true, LOCK, () -> {
            if (!fixed || !ready) {
                LOCK.wait();
            }
        }), lockedIf(true, LOCK, () -> {
            ready = true;
            LOCK.notify();
        }));
    }

    @Fault(STUCK)
    static void notifiedBeforeWaiting(boolean fixed) throws Exception {
        notifiedTooSoon(Thread.ofPlatform(), fixed);
    }

    @Fault(STUCK)
    static void testedOutsideLock(boolean fixed) throws Exception {
        together(lockedIf(fixed, LOCK, () -> {
            while (!ready) {
                synchronized (LOCK) {
                    LOCK.wait();
                }
            }
        }), lockedIf(true, LOCK, () -> {
            ready = true;
            LOCK.notifyAll();
        }));
    }

    @Fault("uncaught java.util.NoSuchElementException")
    static void newcomerTakesItem(boolean fixed) throws Exception {
        Queue<String> queue = new ArrayDeque<>();
        Work take = lockedIf(true, queue, () -> {
            for (boolean first = true; queue.isEmpty() && (first || fixed); first = false) {
                queue.wait();
            }
            queue.remove();
        });
        Work put = lockedIf(true, queue, () -> {
            queue.add("item");
            queue.notify();
        });
        together(take, take, put, put);
    }

    /** Moves the count of a buffer with one place from `from` to the other value. */
    private static Work flip(int from, boolean fixed) {
        return lockedIf(true, LOCK, () -> {
            while (items != from) {
                LOCK.wait();
            }
            items = 1 - from;
            if (fixed) {
                LOCK.notifyAll();
            } else {
                LOCK.notify();
            }
        });
    }

    @Fault(STUCK)
    static void notifyWakesWrongKind(boolean fixed) throws Exception {
        together(flip(1, fixed), flip(1, fixed), flip(0, fixed), flip(0, fixed));
    }

    @Fault(STUCK)
    static void signalOnlyWhenEmpty(boolean fixed) throws Exception {
        Lock lock = new ReentrantLock();
        Condition notEmpty = lock.newCondition();
        Work take = () -> {
            lock.lock();
            while (items == 0) {
                notEmpty.await();
            }
            items--;
            lock.unlock();
        };
        Work put = () -> {
            lock.lock();
            if (items++ == 0 || fixed) {
                notEmpty.signal();
            }
            lock.unlock();
        };
        together(take, take, put, put);
    }

    @Fault(STUCK)
    static void registeredAfterTesting(boolean fixed) throws Exception {
        together(() -> {
            sleeper = fixed ? Thread.currentThread() : null;
            while (!ready) {
                sleeper = Thread.currentThread();
                LockSupport.park();
            }
        }, () -> {
            ready = true;
            LockSupport.unpark(sleeper);
        });
    }

    @Fault(STUCK)
    static void interruptSwallowed(boolean fixed) throws Exception {
        BlockingQueue<String> jobs = new LinkedBlockingQueue<>();
        Thread worker = Thread.ofPlatform().start(() -> {
            if (Thread.interrupted() && fixed) {
                return;
            }
            try {
                jobs.take();
            } catch (InterruptedException e) {
                ready = true;
            }
        });
        worker.interrupt();
        worker.join();
    }

    @Fault(ASSERTION)
    static void partyRegistersLate(boolean fixed) throws Exception {
        Phaser phaser = new Phaser(fixed ? 2 : 1);
        together(() -> {
            phaser.bulkRegister(fixed ? 0 : 1);
            ready = true;
            phaser.arrive();
        }, () -> {
            phaser.arriveAndAwaitAdvance();
            check(ready);
        });
    }

    @Fault(LIVELOCK)
    static void afterYou(boolean fixed) throws Exception {
        together(() -> {
            ready = true;
            while (otherReady) {
                Thread.yield();
            }
            ready = false;
        }, () -> {
            otherReady = true;
            while (ready) {
                otherReady = !fixed;
            }
            otherReady = false;
        });
    }

    @Fault(LIVELOCK)
    static void spinsPastItsValue(boolean fixed) throws Exception {
        AtomicInteger round = new AtomicInteger();
        together(round::incrementAndGet, round::incrementAndGet, () -> {
            while (fixed ? round.get() < 1 : round.get() != 1) {
                Thread.onSpinWait();
            }
        });
    }
}
