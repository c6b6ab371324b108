import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;

/** Calls and field accesses through reflection, which has two implementations. */
final class ReflectiveCalls {
    interface Face {
        default String who() {
            return "face";
        }
    }

    abstract static class Base implements Face {
        static final Object SHARED = "shared";
        private final long own = Long.parseLong("1");

        String name() {
            return "base";
        }

        private String secret() {
            return "base secret";
        }
    }

    static class Derived extends Base {
        Derived(double value) {
            if (value < 0) {
                throw new IllegalStateException("negative");
            }
        }

        @Override
        String name() {
            return "derived";
        }

        String secret() {
            return "derived secret";
        }
    }

    static class Identity {
        static boolean of(boolean value) { return value; }
        static byte of(byte value) { return value; }
        static char of(char value) { return value; }
        static short of(short value) { return value; }
        static int of(int value) { return value; }
        static long of(long value) { return value; }
        static float of(float value) { return value; }
        static double of(double value) { return value; }
        static void of(Number value) {}
    }

    static class Broken {
        static final int VALUE = Integer.parseInt("broken");

        static void touch() {}
    }

    record Point(int x) {}

    private ReflectiveCalls() {}

    static void conversions() throws ReflectiveOperationException {
        for (Class<?> type : List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class, Number.class)) {
            Method method = Identity.class.getDeclaredMethod("of", type);
            StringBuilder line = new StringBuilder(type.getName());
            for (Object value : Arrays.asList(true, (byte) -1, 'c', (short) -300, -70000, -1L << 40, 0.1f, 0.1, "text", null)) {
                try {
                    line.append(' ').append(method.invoke(null, value));
                } catch (IllegalArgumentException e) {
                    line.append(" -");
                }
            }
            System.out.println(line);
        }
    }

    static void run() throws ReflectiveOperationException {
        conversions();
        var constructor = Derived.class.getDeclaredConstructor(double.class);
        Derived derived = constructor.newInstance(1);
        Method name = Base.class.getDeclaredMethod("name");
        Forge.show("virtual", () -> name.invoke(derived));
        Forge.show("private", () -> Base.class.getDeclaredMethod("secret").invoke(derived));
        Forge.show("default", () -> Face.class.getMethod("who").invoke(derived, (Object[]) null));
        Forge.show("wrong receiver", () -> name.invoke("text"));
        Forge.show("too many", () -> name.invoke(derived, 1));
        Forge.show("mismatch", () -> constructor.newInstance("text"));
        Forge.show("null for a primitive", () -> constructor.newInstance((Object) null));
        Forge.show("wrong class", () -> StringBuilder.class.getConstructor(String.class).newInstance(1));
        Forge.show("cast within", () -> Class.class.getMethod("cast", Object.class).invoke(String.class, 1));
        Forge.show("hidden class", () -> {
            Supplier<String> lambda = () -> "lambda";
            return lambda.getClass().getMethod("get").invoke(lambda);
        });
        Forge.show("trace", () -> List.of((Object[]) Thread.class.getMethod("getStackTrace").invoke(Thread.currentThread())));
        Forge.show("thrown", () -> constructor.newInstance(-1));
        Forge.show("abstract", () -> Base.class.getDeclaredConstructor().newInstance());
        Forge.show("initialiser", () -> Broken.class.getDeclaredMethod("touch").invoke(null));
        Forge.show("caller", () -> Class.class.getMethod("forName", String.class).invoke(null, "Forge"));
        for (Field field : List.of(Base.class.getDeclaredField("own"), Base.class.getDeclaredField("SHARED"), Point.class.getDeclaredField("x"))) {
            Object holder = field.getDeclaringClass() == Point.class ? new Point(1) : derived;
            field.setAccessible(true);
            Show.effect("set " + field.getName(), () -> field.set(holder, 2));
            Show.value("get " + field.getName(), () -> field.get(holder));
        }
    }
}
