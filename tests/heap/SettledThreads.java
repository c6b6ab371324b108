import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Phaser;

// flags: -Xmx64m
/** Threads that wait through many collections, of young and of old regions, still find what their frames held. */
public class SettledThreads {
    static final int THREADS = 6, ROUNDS = 8;
    static final Phaser turns = new Phaser(THREADS + 1);
    static final Object[] churn = new Object[4000];

    /** Each level holds an object from another round, so the oldest have long been old. */
    static long hold(int round, int id) {
        if (round == ROUNDS) {
            return 0;
        }
        long[] held = {round, id};
        churn[round * THREADS + id] = new long[200]; // a neighbour that dies, and leaves the region sparse
        turns.arriveAndAwaitAdvance();
        turns.arriveAndAwaitAdvance();
        return hold(round + 1, id) * 31 + held[0] * THREADS + held[1];
    }

    public static void main(String[] arguments) throws InterruptedException {
        long[] sums = new long[THREADS];
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            int id = i;
            threads.add(Thread.ofPlatform().start(() -> sums[id] = hold(0, id)));
        }
        for (int round = 0, next = 0; round < ROUNDS; round++) {
            turns.arriveAndAwaitAdvance();
            for (int i = 0; i < 12_000; i++) {
                next = (next * 1103515245 + 12345) >>> 1;
                churn[next % churn.length] = new long[200];
            }
            turns.arriveAndAwaitAdvance();
        }
        for (int i = 0; i < THREADS; i++) {
            threads.get(i).join();
            System.out.println(sums[i]);
        }
    }
}
