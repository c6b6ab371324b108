// flags: -XX:+PerfDisableSharedMem -XX:+ExplicitGCInvokesConcurrent --add-exports=java.management/sun.management=ALL-UNNAMED --add-exports=java.management/sun.management.counter=ALL-UNNAMED
import java.lang.management.ManagementFactory;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;

/** What monitoring agents read from the beans of sun.management. */
public class InternalBeans {
    static Object read(String subject, String attribute) throws Exception {
        Method getter = Class.forName("sun.management.ManagementFactoryHelper").getMethod("getHotspot" + subject + "MBean");
        return getter.getReturnType().getMethod("get" + attribute).invoke(getter.invoke(null));
    }

    static long number(String subject, String attribute) throws Exception {
        return ((Number) read(subject, attribute)).longValue();
    }

    static long counter(String name) throws Exception {
        Class<?> type = Class.forName("sun.management.counter.Counter");
        for (Object counter : (List<?>) read("Runtime", "InternalRuntimeCounters")) {
            if (type.getMethod("getName").invoke(counter).equals(name)) {
                return (Long) type.getMethod("getValue").invoke(counter);
            }
        }
        throw new AssertionError("no counter " + name);
    }

    static class Latecomer {}

    public static void main(String[] arguments) throws Exception {
        long counted = counter("sun.rt.safepoints");
        long stops = number("Runtime", "SafepointCount");
        for (int i = 0; i < 3; i++) {
            System.gc();
        }
        System.out.println("each collection stops: " + (number("Runtime", "SafepointCount") >= stops + 3));
        while (number("Runtime", "TotalSafepointTime") == 0 || counter("sun.rt.safepoints") < counted + 3) {
            System.gc();
            Thread.sleep(20);
        }
        System.out.println("within the uptime: "
                + (number("Runtime", "TotalSafepointTime") <= ManagementFactory.getRuntimeMXBean().getUptime()));

        long bytes = number("ClassLoading", "LoadedClassSize");
        new Latecomer();
        System.out.println("a class has a size: " + (number("ClassLoading", "LoadedClassSize") > bytes));

        Map<?, ?> times = (Map<?, ?>) read("Thread", "InternalThreadCpuTimes");
        System.out.println("own threads have worked: " + times.values().stream().anyMatch(time -> (Long) time > 0));
    }
}
