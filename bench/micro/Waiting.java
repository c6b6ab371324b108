import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;

/** Where spinning cannot pay, and must not cost. Arguments: CASE, then wall or cpu. */
public final class Waiting {
    private static final Thread.Builder PLATFORM = Thread.ofPlatform().daemon();
    private static volatile boolean stop;
    private static volatile long sink;

    public static void main(String[] args) throws Exception {
        boolean cpu = args[1].equals("cpu");
        switch (args[0]) {
            case "one-core" -> onOneCore("hand-offs", args[1]);
            case "hand-offs" -> measure(cpu, () -> converse(1, 10_000, 0));
            case "busy-64" -> measure(cpu, () -> converse(16, 150, 20_000));
            case "milliseconds" -> measure(cpu, Waiting::waitMilliseconds);
            case "idle" -> idle();
            case "sleeper" -> sleeper();
            default -> throw new IllegalArgumentException(args[0]);
        }
    }

    private static void onOneCore(String... arguments) throws Exception {
        String allowed = Files.readAllLines(Path.of("/proc/self/status")).stream()
                .filter(line -> line.startsWith("Cpus_allowed_list")).findFirst().orElseThrow();
        List<String> command = new ArrayList<>(List.of("taskset", "-c", allowed.split("\\D+")[1],
                System.getProperty("java.home") + "/bin/java", "-cp", System.getProperty("java.class.path"),
                        "Waiting"));
        command.addAll(List.of(arguments));
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }

    private static long processNanos() {
        return ProcessHandle.current().info().totalCpuDuration().map(Duration::toNanos).orElseThrow();
    }

    /** The process's CPU time advances in steps of 10 ms, so this runs for seconds. */
    private static void measure(boolean cpu, Bench.Work round) throws Exception {
        repeat(round, 700_000_000L);
        long start = cpu ? processNanos() : System.nanoTime();
        int rounds = repeat(round, 2_000_000_000L);
        Bench.report(((cpu ? processNanos() : System.nanoTime()) - start) / 1e6 / rounds, "ms");
    }

    private static int repeat(Bench.Work round, long nanos) throws Exception {
        int rounds = 0;
        for (long end = System.nanoTime() + nanos; System.nanoTime() < end; rounds++) {
            round.run();
        }
        return rounds;
    }

    private static void compute(int steps) {
        long x = steps;
        for (int i = 0; i < steps; i++) {
            x ^= x << 13;
            x ^= x >>> 7;
        }
        sink = x;
    }

    /** Each group is two threads that take turns by parking, and two that do by waiting. */
    private static void converse(int groups, int turns, int work) throws Exception {
        List<Bench.Work> tasks = new ArrayList<>();
        for (int group = 0; group < groups; group++) {
            Semaphore[] permits = {new Semaphore(1), new Semaphore(0)};
            int[] turn = new int[1];
            for (int side : new int[] {0, 1}) {
                tasks.add(() -> {
                    for (int i = 0; i < turns; i++) {
                        permits[side].acquire();
                        permits[1 - side].release();
                        compute(work);
                    }
                });
                tasks.add(() -> {
                    for (int i = 0; i < turns; i++) {
                        takeTurn(turn, side);
                        compute(work);
                    }
                });
            }
        }
        Bench.together(PLATFORM, tasks.toArray(Bench.Work[]::new));
    }

    private static void takeTurn(int[] turn, int side) throws InterruptedException {
        synchronized (turn) {
            while (turn[0] != side) {
                turn.wait();
            }
            turn[0] = 1 - side;
            turn.notify();
        }
    }

    /** Consumers wait for a slow producer, and sleepers for one another's monitor. */
    private static void waitMilliseconds() throws Exception {
        List<Bench.Work> tasks = new ArrayList<>();
        for (int group = 0; group < 16; group++) {
            BlockingQueue<Integer> queue = new ArrayBlockingQueue<>(4);
            Object monitor = new Object();
            tasks.add(() -> {
                for (int i = 0; i < 100; i++) {
                    Thread.sleep(2);
                    queue.put(i);
                }
            });
            tasks.add(() -> {
                for (int i = 0; i < 100; i++) {
                    Bench.check(queue.take(), i);
                }
            });
            tasks.addAll(List.of(Bench.copies(2, () -> {
                for (int i = 0; i < 50; i++) {
                    synchronized (monitor) {
                        Thread.sleep(2);
                    }
                    Thread.sleep(1);
                }
            })));
        }
        Bench.together(PLATFORM, tasks.toArray(Bench.Work[]::new));
    }

    /** What every thread has run for, to the nanosecond. */
    private static long scheduledNanos() throws Exception {
        long total = 0;
        try (Stream<Path> threads = Files.list(Path.of("/proc/self/task"))) {
            for (Path thread : threads.toList()) {
                total += Long.parseLong(Files.readString(thread.resolve("schedstat")).split(" ")[0]);
            }
        }
        return total;
    }

    /** CPU time in two idle seconds, which includes that of measuring it once. */
    private static void idle() throws Exception {
        Bench.together(Thread.ofVirtual(), Bench.copies(100, () -> Thread.sleep(1)));
        converse(1, 1_000, 0);
        scheduledNanos();
        Thread.sleep(1_000);
        long start = scheduledNanos();
        Thread.sleep(2_000);
        Bench.report((scheduledNanos() - start) / 1e6, "ms");
    }

    /** How late a virtual thread wakes while four for each processor compute. They give up after two seconds. */
    private static void sleeper() throws Exception {
        Thread sleeper = Thread.startVirtualThread(Bench.orExit(() -> {
            Bench.report(Bench.time(() -> Thread.sleep(300)) / 1e6 - 300, "ms");
            stop = true;
        }));
        Thread.sleep(50);
        long end = System.nanoTime() + 2_000_000_000L;
        Bench.together(Thread.ofVirtual(), Bench.copies(4 * Runtime.getRuntime().availableProcessors(), () -> {
            while (!stop && System.nanoTime() < end) {
                compute(10_000);
            }
        }));
        sleeper.join();
    }
}
