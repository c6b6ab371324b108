import java.util.Hashtable;
import java.util.Timer;
import java.util.TimerTask;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantLock;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** Threads that wait for each other. */
class Deadlocks extends Corpus {
    private static final Object A = new Object(), B = new Object();
    private static volatile boolean flag;

    static void nested(Object outer, Object inner) {
        synchronized (outer) {
            synchronized (inner) {
                flag = !flag;
            }
        }
    }

    static void nestedLocks(Lock outer, Lock inner) {
        outer.lock();
        inner.lock();
        inner.unlock();
        outer.unlock();
    }

    @Fault(CYCLE)
    static void oppositeTransfers(boolean fixed) throws Exception {
        together(() -> nested(A, B), fixed ? () -> nested(A, B) : () -> nested(B, A));
    }

    @Fault(CYCLE)
    static void philosophers(boolean fixed) throws Exception {
        Lock[] forks = {new ReentrantLock(), new ReentrantLock(), new ReentrantLock(), new ReentrantLock()};
        Work[] diners = new Work[forks.length];
        for (int seat = 0; seat < forks.length; seat++) {
            Lock left = forks[seat], right = forks[(seat + 1) % forks.length];
            diners[seat] = fixed && seat == 0 ? () -> nestedLocks(right, left) : () -> nestedLocks(left, right);
        }
        together(diners);
    }

    @Fault(CYCLE)
    static void monitorAgainstLock(boolean fixed) throws Exception {
        Lock lock = new ReentrantLock();
        together(lockedIf(true, A, () -> nestedLocks(lock, lock)), lockedIf(fixed, A, () -> {
            lock.lock();
            nested(A, A);
            lock.unlock();
        }));
    }

    @Fault(CYCLE)
    static void tablesCompared(boolean fixed) throws Exception {
        Hashtable<String, String> left = new Hashtable<>(), right = new Hashtable<>();
        together(lockedIf(fixed, A, () -> left.equals(right)), lockedIf(fixed, A, () -> right.equals(left)));
    }

    @Fault(CYCLE)
    static void listenerAgainstTimer(boolean fixed) throws Exception {
        Object model = A, view = B;
        Timer timer = new Timer();
        CountDownLatch repainted = new CountDownLatch(1);
        timer.schedule(new TimerTask() {
            @Override
            public void run() {
                nested(fixed ? model : view, fixed ? view : model);
                repainted.countDown();
            }
        }, 500);
        Thread.sleep(500);
        nested(model, view);
        repainted.await();
        timer.cancel();
    }

    static class Left {
        static final String NAME = "left of " + Right.NAME;
    }

    static class Right {
        static final String NAME = "right of " + String.valueOf(Left.NAME);
    }

    @Fault(CYCLE)
    static void classesNeedEachOther(boolean fixed) throws Exception {
        check(!fixed || Left.NAME != null);
        together(() -> Left.NAME.length(), () -> Right.NAME.length());
    }

    static class Shape {
        static final Shape DEFAULT = new Circle();
    }

    static class Circle extends Shape {
        static final Object UNIT = new Object();
    }

    @Fault(CYCLE)
    static void superclassMakesSubclass(boolean fixed) throws Exception {
        check(!fixed || Shape.DEFAULT != null);
        together(Shape::new, Circle::new);
    }

    static class Registry {
        static {
            nested(A, A);
        }
    }

    @Fault(CYCLE)
    static void initialiserTakesLock(boolean fixed) throws Exception {
        together(lockedIf(fixed, A, Registry::new), lockedIf(true, A, Registry::new));
    }

    @Fault(CYCLE)
    static void joinedUnderLock(boolean fixed) throws Exception {
        Thread worker = Thread.ofPlatform().start(() -> nested(A, A));
        lockedIf(!fixed, A, worker::join).run();
    }

    @Fault(STUCK)
    static void readerUpgrades(boolean fixed) throws Exception {
        ReentrantReadWriteLock cache = new ReentrantReadWriteLock();
        together(() -> flag = true, () -> {
            cache.readLock().lock();
            boolean stale = flag;
            if (fixed) {
                cache.readLock().unlock();
            }
            if (stale) {
                nestedLocks(cache.writeLock(), cache.writeLock());
            }
        });
    }

    @Fault(STUCK)
    static void halfOfThePermitsEach(boolean fixed) throws Exception {
        Semaphore connections = new Semaphore(2);
        twice(() -> {
            connections.acquire(fixed ? 2 : 1);
            connections.acquire(fixed ? 0 : 1);
            connections.release(2);
        });
    }

    @Fault(STUCK)
    static void poolWaitsForItself(boolean fixed) throws Exception {
        ExecutorService pool = Executors.newFixedThreadPool(fixed ? 3 : 2);
        Future<?> one = pool.submit(() -> pool.submit(() -> 1).get());
        Future<?> two = pool.submit(() -> pool.submit(() -> 2).get());
        one.get();
        two.get();
        pool.shutdown();
    }

    @Fault(STUCK)
    static void lockLeakedOnEarlyReturn(boolean fixed) throws Exception {
        Lock lock = new ReentrantLock();
        together(() -> {
            flag = true;
            nestedLocks(lock, lock);
        }, () -> {
            lock.lock();
            if (!flag || fixed) {
                lock.unlock();
            }
        });
    }
}
