import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Vector;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.AtomicStampedReference;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import java.util.concurrent.locks.StampedLock;
import java.util.stream.IntStream;

/** Steps that should have been one. */
class Atomicity extends Corpus {
    private static final Object LOCK = new Object();
    private static int plain, other;
    private static volatile int shared;
    private static volatile Object instance;

    @Fault(ASSERTION)
    static void plainIncrement(boolean fixed) throws Exception {
        twice(lockedIf(fixed, LOCK, () -> plain++));
        check(plain == 2);
    }

    @Fault(ASSERTION)
    static void elementIncrement(boolean fixed) throws Exception {
        int[] count = {0};
        long[] total = {0};
        twice(lockedIf(fixed, LOCK, () -> total[0] += ++count[0]));
        check(count[0] == 2 && total[0] == 3);
    }

    @Fault(ASSERTION)
    static void volatileIncrement(boolean fixed) throws Exception {
        twice(lockedIf(fixed, LOCK, () -> shared++));
        check(shared == 2);
    }

    @Fault(ASSERTION)
    static void overdraft(boolean fixed) throws Exception {
        AtomicInteger balance = new AtomicInteger(100);
        twice(() -> {
            if (fixed) {
                balance.updateAndGet(funds -> funds >= 80 ? funds - 80 : funds);
            } else if (balance.get() >= 80) {
                balance.addAndGet(-80);
            }
        });
        check(balance.get() == 20);
    }

    @Fault(ASSERTION)
    static void twoSingletons(boolean fixed) throws Exception {
        AtomicInteger made = new AtomicInteger();
        twice(() -> {
            if (instance == null) {
                synchronized (LOCK) {
                    if (!fixed || instance == null) {
                        instance = made.incrementAndGet();
                    }
                }
            }
        });
        check(made.get() == 1);
    }

    @Fault(ASSERTION)
    static void countInMap(boolean fixed) throws Exception {
        Map<String, Integer> hits = new ConcurrentHashMap<>();
        twice(fixed ? () -> hits.merge("page", 1, Integer::sum) : () -> hits.put("page", hits.getOrDefault("page", 0) + 1));
        check(hits.get("page") == 2);
    }

    @Fault("uncaught java.lang.ArrayIndexOutOfBoundsException")
    static void lastOfVector(boolean fixed) throws Exception {
        Vector<String> items = new Vector<>(List.of("a", "b"));
        together(lockedIf(fixed, items, () -> items.get(items.size() - 1)), items::removeLast);
    }

    @Fault("uncaught java.util.ConcurrentModificationException")
    static void iterateSynchronizedList(boolean fixed) throws Exception {
        List<AtomicInteger> listeners = Collections.synchronizedList(new ArrayList<>());
        listeners.add(new AtomicInteger());
        together(lockedIf(fixed, listeners, () -> {
            for (AtomicInteger listener : listeners) {
                listener.incrementAndGet();
            }
        }), () -> listeners.add(new AtomicInteger()));
    }

    @Fault("uncaught java.util.NoSuchElementException")
    static void drainQueue(boolean fixed) throws Exception {
        Queue<Integer> jobs = new ConcurrentLinkedQueue<>(List.of(1, 2, 3));
        twice(() -> {
            while (!jobs.isEmpty()) {
                shared = fixed ? jobs.poll() == null ? 0 : 1 : jobs.remove();
            }
        });
    }

    @Fault(ASSERTION)
    static void twoStages(boolean fixed) throws Exception {
        Object second = new Object();
        together(lockedIf(fixed, Atomicity.class, () -> {
            synchronized (LOCK) {
                plain = 1;
            }
            synchronized (second) {
                other = 2;
            }
        }), lockedIf(fixed, Atomicity.class, () -> {
            int first;
            synchronized (LOCK) {
                first = plain;
            }
            synchronized (second) {
                check(first == 0 || other == 2);
            }
        }));
    }

    @Fault(ASSERTION)
    static void wrongLock(boolean fixed) throws Exception {
        Work careful = lockedIf(true, LOCK, () -> {
            int before = shared;
            shared = before + 1;
            check(shared == before + 1);
        });
        together(careful, careful, careful, lockedIf(true, fixed ? LOCK : new Object(), () -> shared += 10));
    }

    @Fault(ASSERTION)
    static void writeUnderReadLock(boolean fixed) throws Exception {
        ReentrantReadWriteLock both = new ReentrantReadWriteLock();
        Lock lock = fixed ? both.writeLock() : both.readLock();
        twice(() -> {
            lock.lock();
            shared++;
            lock.unlock();
        });
        check(shared == 2);
    }

    @Fault(ASSERTION)
    static void optimismUnchecked(boolean fixed) throws Exception {
        StampedLock lock = new StampedLock();
        together(() -> {
            long stamp = lock.writeLock();
            plain++;
            other++;
            lock.unlockWrite(stamp);
        }, () -> {
            long stamp = lock.tryOptimisticRead();
            int difference = plain - other;
            check(difference == 0 || (fixed && !lock.validate(stamp)));
        });
    }

    @Fault(ASSERTION)
    static void permitsCountedFirst(boolean fixed) throws Exception {
        Semaphore seats = new Semaphore(1);
        AtomicInteger seated = new AtomicInteger();
        twice(() -> {
            if (fixed ? seats.tryAcquire() : seats.availablePermits() > 0 && seats.drainPermits() >= 0) {
                check(seated.incrementAndGet() == 1);
            }
        });
    }

    /** A stack of the nodes 0, 1 and 2. One thread pops; another pops twice and pushes the first back. */
    @Fault(ASSERTION)
    static void recycledNode(boolean fixed) throws Exception {
        int[] next = {1, 2, -1};
        AtomicStampedReference<Integer> top = new AtomicStampedReference<>(0, 0);
        AtomicReference<Integer> kept = new AtomicReference<>();
        class Stack {
            int pop() {
                for (int[] stamp = {0};;) {
                    Integer node = top.get(stamp);
                    if (top.compareAndSet(node, next[node], stamp[0], fixed ? stamp[0] + 1 : 0)) {
                        return node;
                    }
                }
            }

            void push(int node) {
                for (int[] stamp = {0};;) {
                    Integer below = top.get(stamp);
                    next[node] = below;
                    if (top.compareAndSet(below, node, stamp[0], fixed ? stamp[0] + 1 : 0)) {
                        return;
                    }
                }
            }
        }
        Stack stack = new Stack();
        together(stack::pop, () -> {
            int first = stack.pop();
            kept.set(stack.pop());
            stack.push(first);
        });
        check(!kept.get().equals(top.getReference()));
    }

    @Fault(ASSERTION)
    static void parallelStreamTotal(boolean fixed) {
        if (fixed) {
            shared = IntStream.rangeClosed(1, 4).parallel().sum();
        } else {
            IntStream.rangeClosed(1, 4).parallel().forEach(number -> shared += number);
        }
        check(shared == 10);
    }
}
