// A stream gets every event once and whole, while threads write across many changes of chunk.
import java.util.*;
import java.util.concurrent.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

public class Streaming {
    static final int THREADS = 4, EVENTS = 2000;

    @Name("test.Step")
    static class Step extends Event {
        int number;
        String label;
    }

    static String label(int number) {
        return "long enough to be pooled " + number / 50;
    }

    static void write(int first) {
        for (int number = first; number < first + EVENTS; number++) {
            Step step = new Step();
            step.number = number;
            step.label = label(number);
            step.commit();
            if (number % 100 == 0) {
                java.util.concurrent.locks.LockSupport.parkNanos(2_000_000);
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        int[] seen = new int[THREADS * EVENTS];
        Set<String> faults = new ConcurrentSkipListSet<>();
        CountDownLatch all = new CountDownLatch(seen.length);
        try (RecordingStream stream = new RecordingStream()) {
            stream.onEvent("test.Step", event -> {
                int number = event.getInt("number");
                seen[number]++;
                if (!label(number).equals(event.getString("label"))) {
                    faults.add("label");
                }
                if (event.getThread() == null || !event.getThread().getJavaName().equals("writer " + number / EVENTS)) {
                    faults.add("thread");
                }
                if (event.getStackTrace() == null
                        || !event.getStackTrace().getFrames().getFirst().getMethod().getName().equals("write")) {
                    faults.add("stack");
                }
                all.countDown();
            });
            stream.startAsync();
            List<Thread> writers = new ArrayList<>();
            for (int i = 0; i < THREADS; i++) {
                int first = i * EVENTS;
                Thread.Builder builder = i % 2 == 0 ? Thread.ofPlatform() : Thread.ofVirtual();
                writers.add(builder.name("writer " + i).start(() -> write(first)));
            }
            for (int i = 0; i < 4; i++) {
                try (Recording other = new Recording()) {
                    other.start();
                }
            }
            for (Thread writer : writers) {
                writer.join();
            }
            all.await();
            stream.stop();
        }
        System.out.println("each once: " + Arrays.stream(seen).allMatch(count -> count == 1) + ", faults: " + faults);
    }
}
