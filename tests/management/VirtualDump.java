import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** The dump that includes virtual threads shows what each holds and waits for, although it is unmounted. */
public class VirtualDump {
    static final Object text = new StringBuilder(), numbers = new int[0];

    static void start(String name, Thread.State state, Crew.Work work) {
        Crew.VIRTUAL.startUntil(state, work).setName("subject " + name);
    }

    public static void main(String[] args) throws Exception {
        start("waiter", Thread.State.WAITING, () -> {
            synchronized (numbers) {
                numbers.wait();
            }
        });
        start("holder", Thread.State.WAITING, () -> {
            synchronized (text) {
                LockSupport.park(VirtualDump.class);
            }
        });
        start("entrant", Thread.State.BLOCKED, () -> {
            synchronized (text) {
                throw new AssertionError();
            }
        });
        Thread.sleep(20);

        Path folder = Files.createTempDirectory("dump"), file = folder.resolve("threads");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(file.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        String dump = Files.readString(file);
        Files.delete(file);
        Files.delete(folder);
        java.util.Arrays.stream(dump.split("\n\n")).filter(entry -> entry.contains("subject"))
                .map(entry -> entry.replaceAll("#\\d+ |@\\p{XDigit}+| \\d{4}-\\S+|(?<=at )\\S*/|:\\d+", "")).sorted()
                .forEach(System.out::println);
    }
}
