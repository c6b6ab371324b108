// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Random;
import jdk.internal.misc.Unsafe;

/** Calls each accessor of Unsafe that takes a base and an offset, and shows its result and what it has written. */
public class UnsafeAccessors {
    static final Unsafe UNSAFE = Unsafe.getUnsafe();
    static final Random RANDOM = new Random(7);

    static Object valueOf(Class<?> type, long bits) {
        return switch (type.getName()) {
            case "boolean" -> bits != 0;
            case "byte" -> (byte) bits;
            case "char" -> (char) bits;
            case "short" -> (short) bits;
            case "int" -> (int) bits;
            case "long" -> bits;
            case "float" -> Float.intBitsToFloat((int) bits);
            case "double" -> Double.longBitsToDouble(bits);
            default -> "operand";
        };
    }

    static void call(Method method, boolean expectRightly) throws ReflectiveOperationException {
        Class<?>[] types = method.getParameterTypes();
        boolean references = method.getName().contains("Reference");
        long bits = method.getName().contains("Boolean") ? 1 : RANDOM.nextLong() & ~0x10_0000_0080_0000L;
        Object base = references ? new Object[] {"before", "old", "after"} : new long[] {-1, bits, -1};
        Object[] arguments = new Object[types.length];
        arguments[0] = base;
        arguments[1] = UNSAFE.arrayBaseOffset(base.getClass()) + UNSAFE.arrayIndexScale(base.getClass())
                + (method.getName().endsWith("Unaligned") ? 1L : 0L);
        for (int i = 2; i < types.length; i++) {
            arguments[i] = valueOf(types[i], RANDOM.nextInt(-100, 100));
        }
        if (types.length == 4 && expectRightly) {
            arguments[2] = references ? "old" : valueOf(types[2], bits);
        }
        Object result = method.invoke(UNSAFE, arguments);
        // A weak compare-and-set may fail for no reason.
        while (expectRightly && method.getName().startsWith("weak") && result.equals(false)) {
            result = method.invoke(UNSAFE, arguments);
        }
        System.out.println(method.getName() + Arrays.deepToString(
                new Object[] {result instanceof Character c ? Integer.valueOf(c) : result, base}));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Method[] methods = Unsafe.class.getMethods();
        Arrays.sort(methods, Comparator.comparing(Method::getName).thenComparing(Method::getParameterCount));
        for (Method method : methods) {
            Class<?>[] types = method.getParameterTypes();
            if (types.length >= 2 && types[0] == Object.class && !method.getName().endsWith("Memory")) {
                call(method, true);
                if (types.length == 4) {
                    call(method, false);
                }
            }
        }
        byte[] odd = {2};
        System.out.println(UNSAFE.getBoolean(odd, Unsafe.ARRAY_BYTE_BASE_OFFSET) == true);
    }
}
