import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.util.Arrays;
import java.util.List;

/** Field's getters and setters, for every pair of types. */
public class Fields {
    static class Holder {
        boolean z;
        volatile byte b;
        char c = 'a';
        static short s;
        int i;
        static volatile long j;
        float f;
        double d;
        Number n;
        static final long FIXED = Long.parseLong("1");
        final int own = Integer.parseInt("2");
    }

    static String attempt(Show.Expression expression) {
        try {
            return String.valueOf(expression.evaluate());
        } catch (NullPointerException e) {
            return "NullPointerException";
        } catch (InvocationTargetException e) {
            return e.getCause().toString();
        } catch (Throwable e) {
            return e.toString();
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Holder holder = new Holder();
        List<Class<?>> types = List.of(boolean.class, byte.class, char.class, short.class, int.class, long.class, float.class, double.class);
        List<Object> values = Arrays.asList(true, (byte) -1, 'c', (short) -300, -70000, -1L << 40, 0.1f, 0.1, "text", null);
        for (String name : List.of("z", "b", "c", "s", "i", "j", "f", "d", "n", "FIXED", "own")) {
            Field field = Holder.class.getDeclaredField(name);
            field.setAccessible(true);
            for (Object value : values) {
                System.out.println(attempt(() -> {
                    field.set(holder, value);
                    return field.get(holder);
                }));
            }
            for (int index = 0; index < types.size(); index++) {
                Class<?> type = types.get(index);
                Object value = values.get(index);
                String suffix = Character.toUpperCase(type.getName().charAt(0)) + type.getName().substring(1);
                for (Object target : Arrays.asList(holder, "stranger", null)) {
                    System.out.println(attempt(() -> Field.class.getMethod("set" + suffix, Object.class, type).invoke(field, target, value)).replaceAll("(NullPointerException).*", "$1")
                            + " " + attempt(() -> Field.class.getMethod("get" + suffix, Object.class).invoke(field, target)));
                }
            }
            System.out.println(attempt(() -> field.get("stranger")) + " " + attempt(() -> field.get(null)));
        }
    }
}
