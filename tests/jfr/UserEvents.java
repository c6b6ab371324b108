// Events that a program defines: their fields, stacks and settings, in memory and on disk.
import java.nio.file.*;
import java.util.*;
import jdk.jfr.*;
import jdk.jfr.consumer.*;

public class UserEvents {
    @Name("test.Order")
    static class Order extends Event {
        String item;
        int count;
        double price;
        Class<?> kind;
        Thread buyer;
    }

    @Name("test.Rush")
    static class Rush extends Order {
        char grade = '\u20ac';
    }

    @Name("test.Slow")
    @Threshold("1 h")
    static class Slow extends Event {}

    @Name("test.Stock")
    @Period("endChunk")
    static class Stock extends Event {
        long left = Long.MIN_VALUE;
    }

    @Registered(false)
    static class Unregistered extends Event {}

    static void order(Order order, String item) {
        order.item = item;
        order.count = -item.length();
        order.price = 0.1;
        order.kind = Map.Entry[].class;
        order.buyer = Thread.currentThread();
        order.commit();
    }

    static void record(boolean toDisk) throws Exception {
        Path file = Files.createTempFile("events", ".jfr");
        try (Recording recording = new Recording()) {
            recording.setToDisk(toDisk);
            recording.start();
            System.out.println("enabled: " + new Order().isEnabled() + " " + new Unregistered().isEnabled());
            // The library pools a string of this length when it comes again.
            for (int i = 0; i < 3; i++) {
                order(new Order(), "a string of some length \u20ac");
            }
            order(new Rush(), "x".repeat(200_000));
            Thread.ofVirtual().name("shopper").start(() -> order(new Order(), "")).join();
            Slow slow = new Slow();
            slow.begin();
            slow.commit();
            recording.dump(file);
        }
        List<RecordedEvent> events = RecordingFile.readAllEvents(file);
        Files.delete(file);
        events.sort(Comparator.comparing(RecordedEvent::getStartTime));
        Set<Long> stocks = new HashSet<>();
        for (RecordedEvent event : events) {
            String type = event.getEventType().getName();
            if (type.equals("test.Stock")) {
                stocks.add(event.getLong("left"));
            } else if (type.startsWith("test.")) {
                RecordedFrame top = event.getStackTrace().getFrames().getFirst();
                System.out.println(String.join(" ", type, "" + event.getString("item").hashCode(),
                        "" + event.getInt("count"), "" + event.getDouble("price"), event.getClass("kind").getName(),
                        event.getThread("buyer").getJavaName(), "" + event.getThread().isVirtual(),
                        top.getMethod().getName() + ":" + top.getLineNumber(),
                        event.hasField("grade") ? "" + (int) event.getChar("grade") : "-"));
            }
        }
        System.out.println("stock: " + stocks);
    }

    public static void main(String[] arguments) throws Exception {
        order(new Order(), "before any recording");
        System.out.println(EventType.getEventType(Order.class).getFields().stream().map(f -> f.getName()).toList());
        FlightRecorder.addPeriodicEvent(Stock.class, () -> new Stock().commit());
        record(true);
        record(false);
        System.out.println("enabled: " + new Order().isEnabled());
    }
}
