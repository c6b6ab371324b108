// Event classes that are made at run time or unloaded, and the stacks that they leave behind.
import java.lang.ref.WeakReference;
import java.nio.file.*;
import java.util.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

public class EventClasses {
    @Name("test.Brief")
    public static class Brief extends Event implements Runnable {
        public void run() {
            commit();
        }
    }

    static WeakReference<Class<?>> useCopy(byte[] bytes) throws Exception {
        Class<?> copy = new ClassLoader("brief", EventClasses.class.getClassLoader()) {
            final Class<?> defined = defineClass(null, bytes, 0, bytes.length);
        }.defined;
        ((Runnable) copy.getConstructor().newInstance()).run();
        return new WeakReference<>(copy);
    }

    public static void main(String[] arguments) throws Exception {
        byte[] bytes = EventClasses.class.getResourceAsStream("EventClasses$Brief.class").readAllBytes();
        Path file = Files.createTempFile("events", ".jfr");
        try (Recording recording = new Recording()) {
            recording.enable("jdk.ClassUnload");
            recording.start();
            // A later copy may get the address of an earlier one.
            for (int i = 0; i < 3; i++) {
                for (WeakReference<Class<?>> copy = useCopy(bytes); !copy.refersTo(null);) {
                    System.gc();
                }
            }
            EventFactory factory = EventFactory.create(List.of(new AnnotationElement(Name.class, "test.Made")),
                    List.of(new ValueDescriptor(int.class, "answer")));
            Event made = factory.newEvent();
            made.set(0, 42);
            made.commit();
            recording.dump(file);
        }
        Set<Long> writers = new HashSet<>(), unloaded = new HashSet<>();
        for (RecordedEvent event : RecordingFile.readAllEvents(file)) {
            switch (event.getEventType().getName()) {
                case "test.Brief" -> writers.add(event.getStackTrace().getFrames().getFirst().getMethod().getType().getId());
                case "test.Made" -> System.out.println("answer: " + event.getInt("answer"));
                case "jdk.ClassUnload" -> unloaded.add(event.getClass("unloadedClass").getId());
                default -> {}
            }
        }
        Files.delete(file);
        System.out.println(writers.size() + " classes wrote; all unloaded: " + unloaded.containsAll(writers));
    }
}
