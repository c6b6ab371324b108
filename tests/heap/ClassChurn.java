// flags: -Xmx96m
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** Classes with hot code come and go while markings run, and nobody asks for a collection. */
public class ClassChurn {
    public static final class Plugin implements IntUnaryOperator {
        static final int[] TABLE = {3, 5, 7, 11};

        public Plugin() {}

        @Override
        public int applyAsInt(int value) {
            return new int[] {TABLE[value & 3], value}[value >> 2 & 1] + "constant".length();
        }
    }

    static final class Definer extends ClassLoader {
        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static int run(IntUnaryOperator plugin) {
        int sum = 0;
        for (int i = 0; i < 3000; i++) {
            sum += plugin.applyAsInt(i);
        }
        return sum;
    }

    /** Argument, for longer runs: the number of classes. */
    public static void main(String[] arguments) throws Exception {
        byte[] bytes;
        try (InputStream in = ClassChurn.class.getResourceAsStream("ClassChurn$Plugin.class")) {
            bytes = in.readAllBytes();
        }
        List<WeakReference<Class<?>>> classes = new ArrayList<>();
        // An instance is all that keeps each of these classes alive.
        IntUnaryOperator[] recent = new IntUnaryOperator[7];
        Object[] ballast = new Object[600];
        int count = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 150;
        long sum = 0;
        for (int i = 0; i < count; i++) {
            Class<?> type = i % 2 == 0
                    ? new Definer().define(bytes)
                    : MethodHandles.lookup().defineHiddenClass(bytes, false).lookupClass();
            classes.add(new WeakReference<>(type));
            recent[i % recent.length] = (IntUnaryOperator) type.getConstructor().newInstance();
            for (IntUnaryOperator plugin : recent) {
                sum += plugin == null ? 0 : run(plugin);
            }
            for (int j = 0; j < 40; j++) {
                ballast[(i * 40 + j) % ballast.length] = new byte[16 << 10];
            }
        }
        System.out.println(sum);
        System.out.println("most are unloaded: "
                + Garbage.ageUntil(() -> classes.stream().filter(r -> r.refersTo(null)).count() > count / 2));
        for (IntUnaryOperator plugin : recent) {
            System.out.println(run(plugin));
        }
    }
}
