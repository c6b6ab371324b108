import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.VarHandle;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Every access mode on every type, in instance fields, static fields, arrays and byte views. */
public class VarHandles {
    boolean z;
    byte b;
    char c;
    short s;
    int i;
    long j;
    float f;
    double d;
    String o;
    final int fixed = Integer.parseInt("1");
    static long staticLong;
    static String staticObject;

    /** Each mode starts from the first value, and is given the second. */
    static void exercise(String label, VarHandle handle, Object first, Object second, Object... coordinates) throws Throwable {
        StringBuilder line = new StringBuilder(label);
        for (VarHandle.AccessMode mode : VarHandle.AccessMode.values()) {
            if (!handle.isAccessModeSupported(mode)) {
                line.append(" -");
                continue;
            }
            List<Object> arguments = new ArrayList<>(List.of(coordinates));
            arguments.add(first);
            call(handle, VarHandle.AccessMode.SET, arguments);
            MethodType type = handle.accessModeType(mode);
            arguments = arguments.subList(0, coordinates.length + (type.parameterCount() - coordinates.length) / 2);
            if (type.parameterCount() > coordinates.length) {
                arguments.add(second);
            }
            Object result = call(handle, mode, arguments);
            while (mode.methodName().startsWith("weak") && result.equals(false)) {
                result = call(handle, mode, arguments);
            }
            line.append(' ').append(result).append('>').append(call(handle, VarHandle.AccessMode.GET, List.of(coordinates)));
        }
        System.out.println(line.toString().replaceAll("[^ -~]", "?"));
    }

    static Object call(VarHandle handle, VarHandle.AccessMode mode, List<Object> arguments) throws Throwable {
        return handle.toMethodHandle(mode).invokeWithArguments(arguments);
    }

    public static void main(String[] args) throws Throwable {
        MethodHandles.Lookup lookup = MethodHandles.lookup();
        Object[][] samples = {{"z", true, false}, {"b", (byte) -6, (byte) 3}, {"c", 'A', '#'}, {"s", (short) -6, (short) 3}, {"i", -6, 3},
                {"j", -6L << 33, 3L}, {"f", -6.5f, 3f}, {"d", -6.5, 3d}, {"o", "old", "new"}};
        VarHandles holder = new VarHandles();
        for (Object[] sample : samples) {
            VarHandle field = lookup.unreflectVarHandle(VarHandles.class.getDeclaredField((String) sample[0]));
            exercise("field", field, sample[1], sample[2], holder);
            Object array = Array.newInstance(field.varType(), 3);
            exercise("array", MethodHandles.arrayElementVarHandle(array.getClass()), sample[1], sample[2], array, 1);
        }
        exercise("static", lookup.findStaticVarHandle(VarHandles.class, "staticLong", long.class), -6L, 3L);
        exercise("static", lookup.findStaticVarHandle(VarHandles.class, "staticObject", String.class), "old", "new");
        exercise("bytes", MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.BIG_ENDIAN), -6L, 3L, new byte[11], 3);
        exercise("buffer", MethodHandles.byteBufferViewVarHandle(int[].class, ByteOrder.BIG_ENDIAN), -6, 3, ByteBuffer.allocateDirect(8), 4);

        VarHandle count = lookup.findVarHandle(VarHandles.class, "i", int.class);
        VarHandle strings = MethodHandles.arrayElementVarHandle(Object[].class);
        count.setRelease(holder, 1);
        Show.value("exact", () -> (int) count.getAndAdd(holder, 2));
        Show.value("converted", () -> (double) count.compareAndExchange((Object) holder, (Object) 3, (short) 4));
        Show.value("null holder", () -> count.get(null));
        Show.value("wrong type", () -> count.compareAndSet(holder, 4L, 5L));
        Show.value("inexact", () -> (long) count.withInvokeExactBehavior().get(holder));
        Show.effect("final", () -> lookup.findVarHandle(VarHandles.class, "fixed", int.class).set(holder, 2));
        Show.effect("bounds", () -> strings.setVolatile(new String[1], 1, ""));
        Show.effect("store check", () -> strings.setVolatile(new String[1], 0, 1));
    }
}
