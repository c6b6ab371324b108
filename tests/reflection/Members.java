import java.io.IOException;
import java.lang.reflect.Executable;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;

// javac: -parameters
/** What Class says about every kind of class, and about its members. */
public class Members<T extends Comparable<T>> {
    public static final int CONSTANT = 1;
    private transient volatile Map<String, ? super T>[] generic;
    static Object inInitializer = new Object() {};
    final Object inConstructor;

    sealed interface Shape permits Point, Kind {}

    record Point(int x, List<String> tags, long... rest) implements Shape {}

    enum Kind implements Shape { PLAIN, FANCY {} }

    protected abstract class Inner extends ThreadLocal<T> implements Comparable<Inner> {
        @Override
        public abstract int compareTo(Inner other);
    }

    private @interface Note {}

    Members() {
        inConstructor = new Object() {};
    }

    protected synchronized <E extends Exception> T[] method(final int first, String... rest) throws E, IOException {
        return null;
    }

    static <M> void list(M[] members, Function<M, String> describe) {
        if (members != null) {
            Arrays.stream(members).map(describe).sorted().forEach(line -> System.out.println("    " + line));
        }
    }

    static String describe(Executable member) {
        return member.toGenericString() + " " + member.getModifiers() + Arrays.toString(member.getParameters());
    }

    public static void main(String[] args) {
        class Local {}
        List<Class<?>> types = List.of(Members.class, Shape.class, Point.class, Kind.class, Kind.FANCY.getClass(), Members.Inner.class,
                Note.class, Local.class, inInitializer.getClass(), new Members<String>().inConstructor.getClass(),
                int.class, void.class, int[][].class, Note[].class);
        for (Class<?> type : types) {
            System.out.println(Arrays.asList(type.getName(), type.toGenericString(), type.getSimpleName(), type.getCanonicalName(),
                    type.getModifiers(), type.accessFlags(), type.getSuperclass(), type.getGenericSuperclass(),
                    List.of(type.getGenericInterfaces()), type.getDeclaringClass(), type.getEnclosingClass(), type.getEnclosingMethod(),
                    type.getEnclosingConstructor(), type.getNestHost(), type.getNestMembers().length, type.isRecord(), type.isSealed(),
                    types.stream().filter(type::isAssignableFrom).count(), Object.class.isAssignableFrom(type), type.isInstance(Kind.FANCY)));
            list(type.getDeclaredFields(), field -> field.toGenericString() + " " + field.getModifiers());
            list(type.getDeclaredMethods(), Members::describe);
            list(type.getDeclaredConstructors(), Members::describe);
            list(type.getDeclaredClasses(), Class::getName);
            list(type.getPermittedSubclasses(), Class::getName);
            list(type.getRecordComponents(), component -> component + " " + component.getGenericType() + " " + component.getAccessor());
            System.out.println("    " + type.getMethods().length + " " + type.getFields().length + " " + type.getConstructors().length);
        }
        int assignable = 0;
        for (int i = 0; i < 100_000; i++) {
            try {
                assignable += types.get(i % 7).isAssignableFrom(i == 90_000 ? null : types.get(i % 11)) ? 1 : 0;
            } catch (NullPointerException e) {
                System.out.println(e.getStackTrace()[0].getMethodName() + " " + assignable);
            }
        }
        Show.value("null", () -> Object.class.isAssignableFrom(null));
        Show.value("injected fields stay hidden", () -> Arrays.stream(Class.forName("java.lang.invoke.ResolvedMethodName").getDeclaredFields()).count());
    }
}
