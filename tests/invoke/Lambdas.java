import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.lang.invoke.MethodHandles;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.RandomAccess;
import java.util.function.*;

/** Lambdas and method references of every shape, and what reflection and serialization see of them. */
public class Lambdas extends ArrayList<String> {
    private static final long serialVersionUID = 1;

    interface Wide {
        String call(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o);
    }

    interface General<T> {
        T apply(T value);
    }

    interface Specific {
        String apply(String value);
    }

    interface Bridged extends General<String>, Specific {}

    interface Portable<T, R> extends Function<T, R>, Serializable {}

    interface Announced {
        Object ANNOUNCEMENT = announce();

        int get();

        default int twice() {
            return 2 * get();
        }
    }

    interface Greeter {
        private String name() {
            return "greeter";
        }

        default Supplier<String> greeting() {
            return this::name;
        }
    }

    static final class Host implements Greeter, Serializable {
        private static final long serialVersionUID = 1;
    }

    static Object announce() {
        System.out.println("interface initialised");
        return "";
    }

    @SuppressWarnings("unchecked")
    static <T> T pollute(Object value) {
        return (T) value;
    }

    static long twice(long value) {
        return 2 * value;
    }

    static Supplier<String> constant() {
        return () -> "constant";
    }

    static <T> T copy(T value) throws Exception {
        ByteArrayOutputStream bytes = new ByteArrayOutputStream();
        try (ObjectOutputStream out = new ObjectOutputStream(bytes)) {
            out.writeObject(value);
        }
        return pollute(new ObjectInputStream(new ByteArrayInputStream(bytes.toByteArray())).readObject());
    }

    static void describe(Object lambda) {
        Class<?> type = lambda.getClass();
        List<String> facts = new ArrayList<>();
        for (Object[] members : List.of(type.getDeclaredMethods(), type.getDeclaredFields(), type.getDeclaredConstructors())) {
            Arrays.stream(members).map(Object::toString).sorted().forEach(facts::add);
        }
        Forge.show("shape", () -> List.of(type.getName(), type.getModifiers(), type.isHidden(), type.getNestHost(),
                List.of(type.getInterfaces()), type.getProtectionDomain() == Lambdas.class.getProtectionDomain(), facts));
    }

    static void conversions() {
        Show.value("widen argument", () -> ((IntToLongFunction) Lambdas::twice).applyAsLong(Integer.MIN_VALUE));
        Show.value("widen result", () -> ((LongToDoubleFunction) Lambdas::twice).applyAsDouble(3));
        Show.value("unbox and widen", () -> ((Function<Character, Long>) Lambdas::twice).apply('a'));
        Show.value("box argument", () -> ((DoubleFunction<String>) java.util.Objects::toString).apply(1.5));
        Show.value("unbox result", () -> ((ToDoubleFunction<Supplier<Integer>>) Supplier::get).applyAsDouble(() -> 7));
        Show.value("boolean result", () -> ((Predicate<Supplier<Boolean>>) Supplier::get).test(() -> true));
        Show.effect("drop long", () -> ((LongConsumer) Lambdas::twice).accept(1));
        Show.value("null unboxed", () -> ((Function<Long, Long>) Lambdas::twice).apply(null));
        Show.value("null receiver", () -> ((Function<String, Integer>) String::length).apply(null));
        Function<Object, Object> length = pollute((Function<String, Integer>) String::length);
        Show.value("wrong argument", () -> length.apply(1));
        Supplier<Integer> liar = pollute(constant());
        Show.value("wrong result", () -> ((IntSupplier) liar::get).getAsInt());
    }

    void targets() {
        add("own");
        Show.value("constructor", () -> ((Function<String, StringBuilder>) StringBuilder::new).apply("built"));
        Show.value("array", () -> ((IntFunction<int[]>) int[]::new).apply(2));
        Show.value("array clone", () -> ((UnaryOperator<int[]>) int[]::clone).apply(new int[] {4}));
        Show.value("bound", this::size);
        Show.value("super", super::toString);
        Show.effect("protected", () -> ((BiConsumer<Integer, Integer>) this::removeRange).accept(0, 1));
        Show.value("interface", () -> ((Predicate<List<String>>) List::isEmpty).test(this));
        Show.value("Object's", () -> ((Function<List<String>, String>) List::toString).apply(this));
        Show.value("private in interface", () -> new Host().greeting().get());
        Show.value("caller sensitive", () -> ((Supplier<MethodHandles.Lookup>) MethodHandles::lookup).get().lookupClass().getNestHost());
    }

    public static void main(String[] args) throws Exception {
        boolean z = args.length == 0;
        byte b = (byte) (args.length - 1);
        long j = Long.MIN_VALUE + args.length;
        double d = args.length - 0.5;
        Wide wide = (z2, b2, c, s, i, j2, f, d2, o) -> List.of(z, b, j, d, z2, b2, c, s, i, j2, f, d2, o).toString();
        System.out.println(wide.call(false, (byte) -2, 'c', (short) -3, -4, -5, 6.5f, 7.5, "o"));
        System.out.println(constant() == constant());
        System.out.println(((Announced) () -> 4).twice());
        conversions();
        new Lambdas().targets();

        Bridged bridged = value -> value + "!";
        System.out.println(((General<String>) bridged).apply("a") + ((Specific) bridged).apply("b"));
        Portable<Integer, String> portable = value -> value + " " + j + " " + d + " " + z;
        for (Object lambda : List.of(wide, constant(), bridged, portable, (Runnable & RandomAccess & Serializable) () -> {})) {
            describe(lambda);
        }
        System.out.println(copy(portable).apply(1));
        System.out.println(copy((Portable<String, StringBuilder>) StringBuilder::new).apply("new"));
        System.out.println(copy((Portable<List<String>, Integer>) List::size).apply(List.of("a")));
        System.out.println(copy((Portable<Host, Supplier<String>>) Host::greeting).apply(new Host()).get());
        System.out.println(copy(Comparator.comparing((Portable<String, Integer>) String::length)).compare("aa", "b"));
        Forge.show("not serializable", () -> copy(constant()));
        Show.value("trace", () -> ((Supplier<StackTraceElement[]>) () -> new Throwable().getStackTrace()).get());
    }
}
