// flags: -Xmx64m -XX:MaxJavaStackTraceDepth=77
import com.sun.management.GarbageCollectionNotificationInfo;
import com.sun.management.GarbageCollectorMXBean;
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.management.MemoryNotificationInfo;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryType;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import javax.management.NotificationEmitter;
import javax.management.openmbean.CompositeData;

/** The beans of memory, collectors, classes and options give figures that move as the program acts. */
public class Beans {
    static final List<GarbageCollectorMXBean> collectors = ManagementFactory
            .getPlatformMXBeans(GarbageCollectorMXBean.class);
    static final List<MemoryPoolMXBean> pools = ManagementFactory.getMemoryPoolMXBeans();
    static byte[] kept;

    static long collections() {
        return collectors.stream().mapToLong(GarbageCollectorMXBean::getCollectionCount).sum();
    }

    static void memory() {
        var memory = ManagementFactory.getMemoryMXBean();
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long count = collections();
        memory.gc();
        long used = memory.getHeapMemoryUsage().getUsed(), allocated = threads.getCurrentThreadAllocatedBytes();
        kept = new byte[16 << 20];
        memory.gc();
        System.out.println("collections: " + (collections() >= count + 2));
        System.out.println("used: " + (memory.getHeapMemoryUsage().getUsed() - used + (2 << 20) >> 23));
        System.out.println("allocated: " + (threads.getCurrentThreadAllocatedBytes() - allocated >> 20));
        System.out.println("total: " + (threads.getTotalThreadAllocatedBytes() > kept.length));
        System.out.println("outside the heap: " + (memory.getNonHeapMemoryUsage().getUsed() > 0));
        System.out.println("pools: " + pools.stream().allMatch(pool -> pool.getMemoryManagerNames().length > 0
                && pool.getUsage().getUsed() <= pool.getPeakUsage().getCommitted()
                && (pool.getCollectionUsage() != null) == (pool.getType() == MemoryType.HEAP)));
    }

    static void notifications() {
        var collected = new CompletableFuture<GarbageCollectionNotificationInfo>();
        for (var collector : collectors) {
            ((NotificationEmitter) collector).addNotificationListener((notification, unused) -> {
                var info = GarbageCollectionNotificationInfo.from((CompositeData) notification.getUserData());
                if (info.getGcCause().equals("System.gc()")) {
                    collected.complete(info);
                }
            }, null, null);
        }
        var exceeded = new CompletableFuture<String>();
        ((NotificationEmitter) ManagementFactory.getMemoryMXBean())
                .addNotificationListener((notification, unused) -> exceeded.complete(notification.getType()),
                        null, null);
        for (var pool : pools) {
            if (pool.isUsageThresholdSupported() && pool.isCollectionUsageThresholdSupported()) {
                pool.setCollectionUsageThreshold(kept.length);
            }
        }
        System.gc();
        System.out.println(collected.join().getGcAction() + " "
                + (collected.join().getGcInfo().getMemoryUsageAfterGc().size() == pools.size()));
        System.out.println(exceeded.join().equals(MemoryNotificationInfo.MEMORY_COLLECTION_THRESHOLD_EXCEEDED));
    }

    public static void main(String[] args) throws Exception {
        memory();
        notifications();

        var classes = ManagementFactory.getClassLoadingMXBean();
        long loaded = classes.getTotalLoadedClassCount();
        new Object() { };
        System.out.println("classes: " + (classes.getTotalLoadedClassCount() > loaded) + " " + classes.isVerbose());

        var runtime = ManagementFactory.getRuntimeMXBean();
        System.out.println(runtime.getInputArguments().contains("-Xmx64m")
                + " " + (runtime.getPid() == ProcessHandle.current().pid())
                + " " + (Math.abs(runtime.getStartTime() + runtime.getUptime() - System.currentTimeMillis()) < 5000));

        var diagnostics = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        for (String name : List.of("MaxJavaStackTraceDepth", "MaxHeapSize", "ReduceSignalUsage", "NoSuchOption")) {
            Show.value(name,
                    () -> diagnostics.getVMOption(name).getValue() + " " + diagnostics.getVMOption(name).getOrigin());
        }
        Show.effect("setting", () -> diagnostics.setVMOption("MaxHeapSize", "1"));
        for (String[] setting : new String[][] {{"HeapDumpPath", "here"}, {"HeapDumpOnOutOfMemoryError", "true"}}) {
            diagnostics.setVMOption(setting[0], setting[1]);
            System.out.println(diagnostics.getVMOption(setting[0]));
        }
    }
}
