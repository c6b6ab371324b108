import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;

/** More threads than cores, which keep waiting for one another. Arguments: KIND CASE. */
public final class Crowds {
    private static final int THREADS = 8;
    private static final int TURNS = 1_000;
    private static Thread.Builder builder;

    interface Part {
        void play(int number) throws Exception;
    }

    public static void main(String[] args) throws Exception {
        builder = args[0].equals("virtual") ? Thread.ofVirtual() : Thread.ofPlatform().daemon();
        switch (args[1]) {
            case "buffer" -> measure(buffer());
            case "queue" -> measure(queue());
            case "barrier" -> measure(barrier());
            case "ring" -> measure(ring());
            case "pool" -> measure(pool());
            default -> throw new IllegalArgumentException(args[1]);
        }
    }

    private static void measure(Part turn) throws Exception {
        Bench.Work[] tasks = new Bench.Work[THREADS];
        for (int i = 0; i < THREADS; i++) {
            int number = i;
            tasks[i] = () -> {
                for (int left = TURNS; left > 0; left--) {
                    turn.play(number);
                }
            };
        }
        Bench.perOperation(THREADS * TURNS, () -> Bench.together(builder, tasks));
    }

    private static Part buffer() {
        Queue<Integer> items = new ArrayDeque<>();
        return number -> {
            boolean produces = number % 2 == 0;
            synchronized (items) {
                while (items.size() == (produces ? 8 : 0)) {
                    items.wait();
                }
                if (produces) {
                    items.add(number);
                } else {
                    items.remove();
                }
                items.notifyAll();
            }
        };
    }

    private static Part queue() {
        BlockingQueue<Integer> items = new LinkedBlockingQueue<>(64);
        return number -> {
            if (number % 2 == 0) {
                items.put(number);
            } else {
                items.take();
            }
        };
    }

    private static Part barrier() {
        CyclicBarrier barrier = new CyclicBarrier(THREADS);
        return number -> barrier.await();
    }

    private static Part ring() {
        Semaphore[] tokens = new Semaphore[THREADS];
        for (int i = 0; i < THREADS; i++) {
            tokens[i] = new Semaphore(i == 0 ? 1 : 0);
        }
        return number -> {
            tokens[number].acquire();
            tokens[(number + 1) % THREADS].release();
        };
    }

    private static Part pool() {
        ExecutorService pool = Executors.newFixedThreadPool(4, builder.factory());
        return number -> Bench.check(pool.submit(() -> number).get(), number);
    }
}
