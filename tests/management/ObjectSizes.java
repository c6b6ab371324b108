// flags: -XX:+UseCompactObjectHeaders --add-exports=java.base/jdk.internal.misc=ALL-UNNAMED
import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import javax.management.ObjectName;

/** JOL and its like compute sizes from the VM's options and Unsafe's offsets. Those must add up to what the heap holds. */
public class ObjectSizes {
    static class Base {
        byte a;
        long b;
        Object c;
    }

    static class Derived extends Base {
        short d;
        double e;
        byte f;
    }

    static class Lone {
        int only;
    }

    record Pair(Object first, long second) {}

    static final Map<Class<?>, Integer> WIDTHS = Map.of(byte.class, 1, short.class, 2, long.class, 8, double.class, 8);
    static final List<Object> KEPT = List.of(new Base(), new Derived(), new Lone(), new Pair(null, 1), new Lone[3]);

    static long ask(String name, Class<?> type, Object argument) throws Exception {
        Class<?> unsafe = Class.forName("jdk.internal.misc.Unsafe");
        Method method = unsafe.getMethod(name, type);
        return ((Number) method.invoke(unsafe.getMethod("getUnsafe").invoke(null), argument)).longValue();
    }

    static long endOf(Object object) throws Exception {
        if (object instanceof Object[] array) {
            return ask("arrayBaseOffset", Class.class, array.getClass())
                    + array.length * ask("arrayIndexScale", Class.class, array.getClass());
        }
        long end = 0;
        for (Class<?> type = object.getClass(); type != null; type = type.getSuperclass()) {
            for (Field field : type.getDeclaredFields()) {
                end = Math.max(end, ask("objectFieldOffset", Field.class, field) + WIDTHS.getOrDefault(field.getType(), 4));
            }
        }
        return end;
    }

    public static void main(String[] arguments) throws Exception {
        var options = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        int alignment = Integer.parseInt(options.getVMOption("ObjectAlignmentInBytes").getValue());
        String histogram = (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "gcClassHistogram",
                new Object[] {new String[0]}, new String[] {String[].class.getName()});
        for (Object object : KEPT) {
            String name = object.getClass().getName();
            String held = histogram.lines().filter(line -> line.endsWith(" " + name)).findAny().get().trim().split(" +")[2];
            System.out.println(name + ": " + Math.ceilDiv(endOf(object), alignment) * alignment + " computed, " + held + " held");
        }
    }
}
