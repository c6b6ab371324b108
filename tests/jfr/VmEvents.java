// What the VM and the library report of a program whose every step is known.
// flags: -Xmx64m
import java.io.*;
import java.nio.file.*;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.locks.LockSupport;
import java.util.function.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

public class VmEvents {
    static class Gate {}

    static class Late {}

    static List<RecordedEvent> events;

    static void show(String type, Predicate<RecordedEvent> filter, Function<RecordedEvent, Object> facts) {
        System.out.println(type + ": " + events.stream()
                .filter(event -> event.getEventType().getName().equals("jdk." + type)).filter(filter)
                .map(facts).distinct().toList());
    }

    static Predicate<RecordedEvent> names(String field, Class<?> type) {
        return event -> event.getClass(field) != null && event.getClass(field).getName().equals(type.getName());
    }

    static String site(RecordedEvent event) {
        return event.getStackTrace().getFrames().stream().map(RecordedFrame::getMethod)
                .filter(method -> method.getType().getName().equals("VmEvents")).findFirst().get().getName();
    }

    static void enter(Gate gate) {
        synchronized (gate) {
            gate.notify();
        }
    }

    static void contend() throws Exception {
        Gate gate = new Gate();
        Thread rival = new Thread(() -> enter(gate), "rival");
        synchronized (gate) {
            rival.start();
            while (rival.getState() != Thread.State.BLOCKED) {
                Thread.yield();
            }
            gate.wait(3_600_000);
        }
        rival.join();
        LockSupport.parkNanos(gate, 1_000_000);
    }

    public static void main(String[] arguments) throws Exception {
        Path file = Files.createTempFile("events", ".jfr");
        try (Recording recording = new Recording()) {
            for (String type : List.of("JavaMonitorEnter", "JavaMonitorWait", "ThreadPark", "ThreadSleep",
                    "ThreadStart", "ThreadEnd", "VirtualThreadStart", "ClassLoad", "GarbageCollection",
                    "GCHeapSummary", "FileWrite", "JavaErrorThrow", "JVMInformation", "ExecuteVMOperation")) {
                recording.enable("jdk." + type).withThreshold(Duration.ZERO).withStackTrace();
            }
            recording.start();
            contend();
            Thread.ofVirtual().name("light").start(Late::new).join();
            Thread.sleep(7);
            try (OutputStream out = new FileOutputStream(file.toFile())) {
                out.write(new byte[123]);
            }
            new InternalError("never thrown");
            System.gc();
            recording.stop();
            recording.dump(file);
        }
        events = RecordingFile.readAllEvents(file);
        Files.delete(file);

        show("JavaMonitorEnter", names("monitorClass", Gate.class).and(e -> e.getThread().getJavaName().equals("rival")),
                e -> site(e) + " after " + e.getThread("previousOwner").getJavaName());
        show("JavaMonitorWait", names("monitorClass", Gate.class), e -> List.of(site(e),
                e.getThread("notifier").getJavaName(), e.getDuration("timeout"), e.getBoolean("timedOut")));
        show("ThreadPark", names("parkedClass", Gate.class), e -> site(e) + " " + e.getDuration("timeout"));
        show("ThreadSleep", e -> e.getThread().getJavaName().equals("main"), e -> e.getDuration("time"));
        Predicate<RecordedEvent> rival = e -> e.getThread("thread").getJavaName().equals("rival");
        show("ThreadStart", rival, e -> site(e) + " in " + e.getThread("parentThread").getJavaName());
        show("ThreadEnd", rival, e -> e.getThread().getThreadGroup().getName() + " " + (e.getThread().getOSThreadId() > 0));
        show("VirtualThreadStart", e -> true, e -> e.getThread().getJavaName());
        show("ClassLoad", names("loadedClass", Late.class), e -> e.getString("definingClassLoader.name"));
        show("GarbageCollection", e -> e.getString("cause").equals("System.gc()"), e -> e.getDuration().isPositive());
        show("GCHeapSummary", e -> true, e -> e.getLong("heapSpace.reservedSize") >> 20);
        show("ExecuteVMOperation", e -> e.getBoolean("safepoint"), e -> e.getString("operation") != null);
        show("FileWrite", e -> file.toString().equals(e.getString("path")), e -> e.getLong("bytesWritten"));
        show("JavaErrorThrow", names("thrownClass", InternalError.class), e -> e.getString("message"));
        show("JVMInformation", e -> true, e -> e.getLong("pid") == ProcessHandle.current().pid());
    }
}
