// flags: -Xmx64m
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;

/** Objects that only suspended frames refer to survive, while those frames come and go during markings. */
public class ParkedThreads {
    static final int THREADS = 300;
    static final int ROUNDS = 12;
    static final AtomicInteger INTACT = new AtomicInteger();
    static final Semaphore ARRIVED = new Semaphore(0);

    static void descend(Semaphore gate, int depth, int[] inherited) {
        int[] own = {depth, inherited[0]};
        if (depth > 0) {
            descend(gate, depth - 1, own);
        }
        ARRIVED.release();
        gate.acquireUninterruptibly();
        if (own[0] == depth && own[1] == depth + 1 && inherited[0] == depth + 1) {
            INTACT.incrementAndGet();
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Semaphore[] gates = new Semaphore[THREADS];
        Thread[] threads = new Thread[THREADS];
        for (int i = 0; i < THREADS; i++) {
            Semaphore gate = gates[i] = new Semaphore(0);
            threads[i] = Thread.startVirtualThread(() -> descend(gate, ROUNDS - 1, new int[] {ROUNDS}));
        }
        Object[] ring = new Object[1000];
        for (int round = 0; round < ROUNDS; round++) {
            ARRIVED.acquire(THREADS);
            for (int i = 0; i < ring.length; i++) {
                ring[i] = new byte[16 << 10];
                if (i < THREADS) {
                    gates[i].release();
                }
            }
            if (round == ROUNDS / 2) {
                System.gc();
            }
        }
        for (Thread thread : threads) {
            thread.join();
        }
        System.out.println(INTACT + " frames were intact");
    }
}
