// flags: -Xmx32m -XX:+UseSerialGC
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GcInfo;
import java.lang.management.GarbageCollectorMXBean;
import java.lang.management.ManagementFactory;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.LinkedBlockingQueue;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** A listener that is held up while many collections pass still hears of each once, in order, with its own figures. */
public class CollectionNotices {
    static volatile Object sink;

    public static void main(String[] arguments) throws Exception {
        var collectors = ManagementFactory.getGarbageCollectorMXBeans();
        Map<String, BlockingQueue<GcInfo>> heard = new ConcurrentHashMap<>();
        var release = new CompletableFuture<Void>();
        for (GarbageCollectorMXBean collector : collectors) {
            heard.put(collector.getName(), new LinkedBlockingQueue<>());
            ((NotificationEmitter) collector).addNotificationListener((notice, unused) -> {
                release.join();
                var info = GarbageCollectionNotificationInfo.from((CompositeData) notice.getUserData());
                heard.get(info.getGcName()).add(info.getGcInfo());
            }, null, null);
        }
        long[] before = collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).toArray();
        for (int round = 0; round < 4; round++) {
            for (int i = 0; i < 2000; i++) {
                sink = new byte[20_000];
            }
            System.gc();
        }
        long[] after = collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).toArray();
        release.complete(null);

        for (int index = 0; index < collectors.size(); index++) {
            BlockingQueue<GcInfo> queue = heard.get(collectors.get(index).getName());
            GcInfo first = queue.take();
            GcInfo last = first;
            boolean isInOrder = first.getId() <= before[index] + 1;
            while (last.getId() < after[index]) {
                GcInfo next = queue.take();
                isInOrder &= next.getId() == last.getId() + 1 && next.getStartTime() >= last.getEndTime();
                last = next;
            }
            System.out.println("several: " + (after[index] - before[index] >= 4) + ", each once: " + isInOrder
                    + ", at their own times: " + (last.getEndTime() > first.getStartTime()));
        }
    }
}
