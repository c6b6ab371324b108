// weft-only
// flags: -Xmx96m -Djdk.attach.allowAttachSelf -XX:+EnableDynamicAgentLoading
// modes: default
import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.instrument.ClassFileTransformer;
import java.lang.instrument.Instrumentation;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.ProtectionDomain;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.LongUnaryOperator;

/**
 * Threads, virtual threads, class loaders, an agent and dumps, all at once, on a quarter of a processor. The
 * argument is a number of seconds; without one, each activity runs once. It fails on a wrong answer, on an activity
 * that hangs, or if the process grows in the last third of a run of ten minutes or more.
 */
public class MixedLoad {
    static final double PROCESSOR_SHARE = 0.25, TOLERATED_GROWTH = 1.05;
    static final Duration PATIENCE = Duration.ofMinutes(5);
    static final int SAMPLES = 30;

    static final AtomicLong serial = new AtomicLong();
    static final AtomicReferenceArray<Object> survivors = new AtomicReferenceArray<>(4096);
    static final AtomicReferenceArray<LongUnaryOperator> plugins = new AtomicReferenceArray<>(64);
    static Instrumentation agent;

    interface Activity {
        void run() throws Exception;
    }

    static void check(boolean condition, String what) {
        if (!condition)
            throw new AssertionError(what);
    }

    static int random(int bound) {
        return ThreadLocalRandom.current().nextInt(bound);
    }

    static byte[] replace(byte[] bytes, String from, String to) {
        return new String(bytes, StandardCharsets.ISO_8859_1).replace(from, to).getBytes(StandardCharsets.ISO_8859_1);
    }

    /** Defines the classes at the end of this file, with a new number for each XXXXXXXX in them. */
    static final class Renamer extends ClassLoader {
        static final Map<String, byte[]> templates = new ConcurrentHashMap<>();
        final String number = "%08d".formatted(serial.incrementAndGet());

        Renamer() {
            super(null);
        }

        static byte[] template(String name) {
            try (var in = MixedLoad.class.getResourceAsStream(name + ".class")) {
                return in.readAllBytes();
            } catch (IOException failure) {
                throw new AssertionError(failure);
            }
        }

        @Override
        protected Class<?> findClass(String name) {
            byte[] template = templates.computeIfAbsent(name.replace(number, "XXXXXXXX"), Renamer::template);
            return defineClass(name, replace(template, "XXXXXXXX", number), 0, template.length);
        }
    }

    static LongUnaryOperator newPlugin() throws ReflectiveOperationException {
        var loader = new Renamer();
        var constructor = loader.loadClass("PluginXXXXXXXX".replace("XXXXXXXX", loader.number)).getDeclaredConstructor();
        constructor.setAccessible(true);
        return (LongUnaryOperator) constructor.newInstance();
    }

    static void loadClasses() throws ReflectiveOperationException {
        for (int count = 0; count < 20; count++) {
            LongUnaryOperator plugin = newPlugin();
            long rounds = random(20) == 0 ? 50_000 : 50;
            check(plugin.applyAsLong(rounds) == rounds, "a plugin's answer");
            plugins.set(random(plugins.length()), plugin);
        }
    }

    public static void agentmain(String options, Instrumentation instrumentation) {
        agent = instrumentation;
        agent.addTransformer(new ClassFileTransformer() {
            @Override
            public byte[] transform(ClassLoader loader, String name, Class<?> old, ProtectionDomain domain, byte[] bytes) {
                return old == null ? null : replace(bytes, "edition 0", "edition " + (1 + random(9)));
            }
        }, true);
    }

    static void retransform() throws Exception {
        LongUnaryOperator plugin = plugins.get(random(plugins.length()));
        if (plugin == null)
            plugin = newPlugin();
        agent.retransformClasses(plugin.getClass());
        check(plugin.toString().matches("edition [1-9]") && plugin.applyAsLong(500) == 500, "a retransformed plugin");
    }

    static void contend(Thread.Builder builder, int threadCount) throws InterruptedException {
        int[] count = {0};
        List<Thread> threads = new ArrayList<>();
        for (int number = 0; number < threadCount; number++) {
            threads.add(builder.name("worker " + serial.incrementAndGet()).start(() -> {
                survivors.set(random(survivors.length()), new byte[random(8000)]);
                check(new Throwable().getStackTrace().length > 0, "a stack trace");
                Thread.yield();
                synchronized (count) {
                    count[0]++;
                    count.notifyAll();
                    try {
                        count.wait(1);
                    } catch (InterruptedException interrupt) {
                        Thread.yield();
                    }
                }
            }));
        }
        threads.get(random(threadCount)).interrupt();
        for (Thread thread : threads)
            thread.join();
        check(count[0] == threadCount, "a count under a lock");
    }

    static void dump(long round) throws IOException {
        check(Thread.getAllStackTraces().containsKey(Thread.currentThread()), "all stack traces");
        check(ManagementFactory.getThreadMXBean().dumpAllThreads(true, round % 10 == 0).length > 1, "a thread dump");
        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Path file = Path.of("load-" + ProcessHandle.current().pid() + ".hprof").toAbsolutePath();
        if (round % 200 == 0)
            diagnostics.dumpHeap(file.toString(), round % 400 == 0);
        else
            diagnostics.dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.JSON);
        check(Files.size(file) > 1000, "a dump's size");
        Files.delete(file);
    }

    static void runTogether(Activity... activities) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Activity activity : activities) {
            threads.add(Thread.ofPlatform().daemon().start(() -> {
                try {
                    activity.run();
                } catch (Exception failure) {
                    throw new AssertionError(failure);
                }
            }));
        }
        for (Thread thread : threads)
            check(thread.join(PATIENCE), "an activity hangs");
    }

    static long residentKilobytes() throws IOException {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"));
    }

    static long metadataKilobytes() {
        return ManagementFactory.getMemoryPoolMXBeans().stream().filter(pool -> pool.getName().equals("Metaspace"))
            .mapToLong(pool -> pool.getUsage().getUsed() / 1024).sum();
    }

    public static void main(String[] args) throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(1);
        });
        Agents.attach(MixedLoad.class, "");
        long seconds = args.length > 0 ? Long.parseLong(args[0]) : 0, start = System.nanoTime();
        long[] peaks = new long[3];
        long rounds = 0;
        for (int sample = 0; sample < (seconds > 0 ? SAMPLES : 1); sample++) {
            long peak = 0;
            do {
                long round = rounds++;
                runTogether(MixedLoad::loadClasses, MixedLoad::loadClasses, MixedLoad::retransform, () -> dump(round),
                    () -> contend(Thread.ofPlatform(), 1 + random(40)), () -> contend(Thread.ofVirtual(), 1 + random(400)));
                peak = Math.max(peak, residentKilobytes());
                long used = ProcessHandle.current().info().totalCpuDuration().orElseThrow().toNanos();
                if (seconds > 0)
                    Thread.sleep(Duration.ofNanos((long) (used / PROCESSOR_SHARE) - (System.nanoTime() - start)));
            } while (System.nanoTime() - start < seconds * 1e9 * (sample + 1) / SAMPLES);
            peaks[sample * 3 / SAMPLES] = Math.max(peaks[sample * 3 / SAMPLES], peak);
            System.out.printf("%5.0f s: %d rounds, %d classes unloaded, %d KB of metadata, at most %d KB resident%n",
                (System.nanoTime() - start) / 1e9, rounds, ManagementFactory.getClassLoadingMXBean().getUnloadedClassCount(),
                metadataKilobytes(), peak);
        }
        check(seconds < 600 || peaks[2] <= Math.max(peaks[0], peaks[1]) * TOLERATED_GROWTH, "the process keeps growing");
    }
}

sealed interface StepXXXXXXXX {}

record UpXXXXXXXX(long amountXXXXXXXX) implements StepXXXXXXXX {}

record DownXXXXXXXX(long amountXXXXXXXX) implements StepXXXXXXXX {}

/** Counts to its argument, by way of all that makes the VM generate or look up something by name. */
class PluginXXXXXXXX implements LongUnaryOperator {
    long totalXXXXXXXX;

    static long valueXXXXXXXX(StepXXXXXXXX step) {
        return switch (step) {
            case UpXXXXXXXX up -> up.amountXXXXXXXX();
            case DownXXXXXXXX down -> -down.amountXXXXXXXX();
        };
    }

    @Override
    public synchronized long applyAsLong(long rounds) {
        StepXXXXXXXX[] steps = {new UpXXXXXXXX(3), new DownXXXXXXXX(2)};
        LongUnaryOperator next = sum -> sum + valueXXXXXXXX(steps[0]) + valueXXXXXXXX(steps[1]);
        totalXXXXXXXX = (steps[0] + "XXXXXXXX" + rounds).contains("amountXXXXXXXX=3") ? 0 : -1;
        for (long round = 1; round < rounds; round++)
            totalXXXXXXXX = next.applyAsLong(totalXXXXXXXX);
        try {
            return Class.forName("AbsentXXXXXXXX", false, null).hashCode();
        } catch (ClassNotFoundException expected) {
            return totalXXXXXXXX + throughHandle();
        }
    }

    private long throughHandle() {
        try {
            return (long) MethodHandles.lookup()
                .findStatic(getClass(), "valueXXXXXXXX", MethodType.methodType(long.class, StepXXXXXXXX.class))
                .invoke(new UpXXXXXXXX(1));
        } catch (Throwable failure) {
            throw new AssertionError(failure);
        }
    }

    @Override
    public String toString() {
        return "edition 0";
    }
}
