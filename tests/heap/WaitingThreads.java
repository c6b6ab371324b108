// flags: -Xmx96m -Djdk.trackAllThreads=false
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicLong;

/** Virtual threads that only their monitors' queues refer to outlast markings and the compaction around them. */
public class WaitingThreads {
    static final int THREADS = 600;
    static final AtomicLong total = new AtomicLong();
    static final Semaphore answers = new Semaphore(0);

    static final class Bell {
        int rings;

        synchronized void ring() {
            rings++;
            notify();
        }

        synchronized void answer(long[] own) {
            try {
                for (int heard = 0; ; heard++) {
                    answers.release();
                    while (rings == heard) {
                        wait();
                    }
                    total.addAndGet(own[0]++);
                }
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Bell> bells = new ArrayList<>();
        byte[][] neighbours = new byte[2 * THREADS][];
        for (int i = 0; i < THREADS; i++) {
            Bell bell = new Bell();
            long[] own = {i};
            bells.add(bell);
            Thread.startVirtualThread(() -> bell.answer(own));
            neighbours[i] = new byte[12_000];
        }
        answers.acquire(THREADS);
        Random random = new Random(1);
        for (int round = 0; round < 15_000; round++) {
            neighbours[random.nextInt(neighbours.length)] = new byte[12_000];
            if (round % 50 == 0) {
                bells.get(random.nextInt(THREADS)).ring();
                answers.acquire();
            }
        }
        bells.forEach(Bell::ring);
        answers.acquire(THREADS);
        System.out.println(total);
    }
}
