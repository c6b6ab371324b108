// flags: --add-opens java.base/java.lang=ALL-UNNAMED
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Tokens go round a few monitors, each handed over by a single notify, while the threads are interrupted, traced
 * and moved by collections. A lost wake-up hangs it. The threads are of both kinds, some with a scheduler of their
 * own. -Drounds makes it longer.
 */
public class Turmoil {
    static final class Gate {
        int tokens = 1, passes;
        Thread inside;

        synchronized void take(long millis) {
            while (tokens == 0) {
                try {
                    wait(millis);
                } catch (InterruptedException e) {
                    // Only stirs things up.
                }
            }
            tokens--;
        }

        synchronized void give(boolean dawdle) {
            inside = Thread.currentThread();
            if (dawdle) {
                Thread.yield();
            }
            passes += inside == Thread.currentThread() ? 1 : 0;
            tokens++;
            notify();
        }
    }

    static Thread.Builder scheduledBy(Executor scheduler) throws ReflectiveOperationException {
        var constructor = Class.forName("java.lang.ThreadBuilders$VirtualThreadBuilder")
                .getDeclaredConstructor(Executor.class);
        constructor.setAccessible(true);
        return (Thread.Builder) constructor.newInstance(scheduler);
    }

    static void work(Gate[] gates, Random random) {
        for (int i = 0; i < 150; i++) {
            Gate gate = gates[random.nextInt(gates.length)];
            gate.take(random.nextInt(8) == 0 ? 1 : 0);
            if (random.nextBoolean()) {
                Thread.yield();
            }
            gate.give(random.nextInt(4) == 0);
        }
    }

    static void stir(List<Thread> threads, Random random) throws InterruptedException {
        Thread victim = threads.get(random.nextInt(threads.size()));
        switch (random.nextInt(40)) {
            case 0 -> Garbage.make(1);
            case 1 -> Thread.getAllStackTraces();
            case 2, 3, 4, 5 -> Thread.sleep(1);
            case 6, 7, 8, 9, 10, 11, 12, 13 -> victim.interrupt();
            default -> victim.getStackTrace();
        }
    }

    static int round(int seed, Thread.Builder[] builders) throws Exception {
        Gate[] gates = {new Gate(), new Gate(), new Gate()};
        Random random = new Random(seed);
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 12; i++) {
            Random own = new Random(random.nextLong());
            threads.add(builders[random.nextInt(builders.length)].start(() -> work(gates, own)));
        }
        AtomicBoolean done = new AtomicBoolean();
        Thread stirrer = Crew.PLATFORM.start(() -> {
            for (int i = 0; i < 100 && !done.get(); i++) {
                stir(threads, random);
            }
        });
        Crew.join(threads);
        done.set(true);
        stirrer.join();
        return gates[0].passes + gates[1].passes + gates[2].passes;
    }

    public static void main(String[] args) throws Exception {
        try (ExecutorService single = Executors.newSingleThreadExecutor()) {
            Thread.Builder[] builders = {Thread.ofPlatform(), Thread.ofVirtual(), Thread.ofVirtual(),
                    scheduledBy(single)};
            long passes = 0;
            for (int seed = 0; seed < Integer.getInteger("rounds", 2); seed++) {
                passes += round(seed, builders);
            }
            System.out.println(passes);
        }
    }
}
