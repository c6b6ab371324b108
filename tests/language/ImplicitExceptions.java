// flags: -XX:-OmitStackTraceInFastThrow
import java.io.Serializable;
import java.sql.Date;
import java.util.List;

/** What instructions throw, in which order they check, and that those exceptions are whole. */
public class ImplicitExceptions {
    static int traced(String what, int value) {
        System.out.print(what);
        return value;
    }

    static void inspect(Show.Statement statement) {
        try {
            statement.execute();
        } catch (Throwable thrown) {
            thrown.addSuppressed(new Error("suppressed"));
            System.out.println(thrown.getCause() + " " + thrown.initCause(new Error("cause")).getCause() + " "
                    + thrown.getSuppressed().length + " " + thrown.getStackTrace()[0]);
            System.out.println(thrown.fillInStackTrace() + " " + thrown.getStackTrace()[0]);
        }
    }

    public static void main(String[] args) {
        long[] none = null;
        Object[] strings = new String[1], grids = new Number[1][];
        for (int index : new int[] {-1, 1, Integer.MIN_VALUE, Integer.MAX_VALUE}) {
            Show.value("load", () -> (new byte[1])[index]);
            Show.value("store", () -> (new double[1])[index] = traced("evaluated first, ", 0));
            Show.value("index before type", () -> strings[index] = 1);
        }
        Show.value("null before index", () -> none[traced("index, ", -1)] = traced("value, ", 0));
        Show.value("store type", () -> strings[0] = 1);
        Show.value("store array", () -> grids[0] = new Object[0]);
        Show.value("store subtype", () -> grids[0] = new Integer[0]);
        Show.value("negative", () -> new int[args.length - 1]);
        Show.value("negative inner", () -> new int[0][args.length - 2]);
        Show.value("partial", () -> new int[2][0][]);

        for (Object value : new Object[] {null, "s", 1, new int[0], new String[0][], new Date(0), new ImplicitExceptions()}) {
            Show.value("Number", () -> (Number) value == value);
            Show.value("List", () -> (List<?>) value == value);
            Show.value("Serializable[]", () -> (Serializable[]) value == value);
            Show.value("long[]", () -> (long[]) value == value);
            Show.value("own", () -> (ImplicitExceptions) value == value);
            System.out.println((value instanceof Cloneable) + " " + (value instanceof Object[]) + " "
                    + (value instanceof Comparable<?>[][]));
        }
        inspect(() -> none[0]++);
        inspect(() -> strings[1].hashCode());
        inspect(() -> traced("", 1 / args.length));
        inspect(() -> ((String) (Object) args).length());
        inspect(() -> strings.notify());
    }
}
