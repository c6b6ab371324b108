// weft-only
// weft-flags: -Xmx32m -Xrace:exitcode=0,log=races.log
// modes: default
import java.lang.invoke.MethodHandles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executors;

/** Many virtual threads, and many loadings of a class, need little more memory than their first tenth; and a race
 * across them all is found. */
public class Bounded {
    static final int BATCH = 1000, RELOADS = 100, BATCHES = Integer.getInteger("batches", 200), SLACK_KILOBYTES = 24 << 10;

    static final class Box {
        int value;
    }

    static final ConcurrentHashMap<Integer, Box> boxes = new ConcurrentHashMap<>();
    static int setting, total, late;

    static void work(int key) {
        var box = new Box();
        box.value = setting;
        Box old = boxes.put(key, box);
        synchronized (Bounded.class) {
            total += old == null ? 0 : old.value;
        }
    }

    static long residentKilobytes() throws Exception {
        return Files.readAllLines(Path.of("/proc/self/status")).stream().filter(line -> line.startsWith("VmRSS"))
            .mapToLong(line -> Long.parseLong(line.replaceAll("\\D", ""))).sum();
    }

    /** Forty probes. */
    public static final class Reloaded implements Runnable {
        int a, b;

        public void run() {
            a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b += a; a += b; b++;
        }
    }

    static void runBatch(byte[] reloaded) throws Exception {
        try (var executor = Executors.newVirtualThreadPerTaskExecutor()) {
            for (int task = 0; task < BATCH; task++) {
                int key = task % 100;
                executor.execute(() -> work(key));
            }
        }
        for (int round = 0; round < RELOADS; round++) {
            Class<?> copy = MethodHandles.lookup().defineHiddenClass(reloaded, true).lookupClass();
            ((Runnable) copy.getConstructor().newInstance()).run();
        }
    }

    public static void main(String[] arguments) throws Exception {
        var turns = new RaceLog.Turns();
        Thread.startVirtualThread(() -> { late++; turns.pass(); });
        turns.await(1);

        byte[] reloaded = Bounded.class.getResourceAsStream("Bounded$Reloaded.class").readAllBytes();
        long early = 0;
        for (setting = 1; setting <= BATCHES; setting++) {
            runBatch(reloaded);
            if (setting % 4 == 0) { // or the peak would depend on how far a busy machine lets the marker fall behind
                System.gc();
            }
            early = setting == BATCHES / 10 ? residentKilobytes() : early;
        }
        long last = residentKilobytes();
        RaceLog.require(last < early + SLACK_KILOBYTES, "grew from " + early + " KB to " + last, List.of());
        System.out.println(early + " KB, then " + last);
        RaceLog.requireNone("many threads");

        late++;
        RaceLog.require(RaceLog.reports().size() == 1, "missed the race with the first thread", List.of());
        RaceLog.conclude();
    }
}
