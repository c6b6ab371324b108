import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.function.Supplier;

/** What a NullPointerException says, for each action and each way of naming the null. */
public class NullMessages {
    static NullMessages none;
    static int[] ints;
    NullMessages next;
    NullMessages[] children = new NullMessages[40000];
    long wide;
    int index;

    static void show(Runnable action) {
        try {
            action.run();
            System.out.println("no exception");
        } catch (NullPointerException exception) {
            System.out.println(exception.getMessage());
        }
    }

    static <T> T nothing() {
        return null;
    }

    static int zero() {
        return 0;
    }

    NullMessages call(String a, long b, Object[][] c, StringBuilder d, List<?> e) {
        return null;
    }

    static void actions(byte[] b, char[] c, short[] s, long[] l, float[] f, double[] d, Object[] o) {
        for (Runnable action : List.<Runnable>of(() -> b[0]++, () -> c[0]++, () -> s[0]++, () -> ints[0]++,
                 () -> l[0]++, () -> f[0]++, () -> d[0]++, () -> o[0].notify(), () -> b[0] = 0, () -> c[0] = 0,
                 () -> s[0] = 0, () -> ints[0] = 0, () -> l[0] = 0, () -> f[0] = 0, () -> d[0] = 0, () -> o[0] = "",
                 () -> none.index = o.length, () -> none.wide++, () -> none.wide = 1, () -> o.clone(),
                 () -> none.call("", 1, null, null, null), () -> NullMessages.<Supplier<?>>nothing().get()))
            show(action);
        show(() -> {
            throw NullMessages.<Error>nothing();
        });
        show(() -> {
            synchronized (none) {
                zero();
            }
        });
        show(() -> {
            throw new NullPointerException();
        });
    }

    void causes() {
        var ring = new NullMessages();
        ring.next = ring;
        ring.children[1] = ring;
        int[] indices = {0};
        int zero = 0;
        for (Runnable action : List.<Runnable>of(() -> next.index++, () -> children[0].index++,
                 () -> children[100].index++, () -> children[1000].index++, () -> children[39999].index++,
                 () -> children[zero].index++, () -> children[index].index++, () -> children[index + 1].index++,
                 () -> children[indices[indices[0]]].index++, () -> children[zero()].index++,
                 () -> ring.next.next.next.next.next.next.children[0].index++,
                 () -> ring.children[1].children[1].children[1].children[0].index++,
                 () -> ring.next.children[1].children[1].children[0].index++, () -> new NullMessages().next.index++,
                 () -> (index == 0 ? next : none).index++, () -> (index == 0 ? ring : none).children[0].index++,
                 () -> (new Object[1])[0].notify(), () -> ((NullMessages) null).index++,
                 () -> call("", 0, null, null, null).index++, () -> (next = none).index++,
                 () -> index = NullMessages.<Integer>nothing(), () -> NullMessages.<String>nothing().length()))
            show(action);
        NullMessages[][][][][][] deep = new NullMessages[1][1][1][1][1][1];
        show(() -> deep[0][0][0][0][0][0].index++);
    }

    /** Without debugging information, locals are known by number. */
    static void unnamed(String code, String handlers, String... attributes) throws ReflectiveOperationException {
        byte[] bytes = new RawClass("T").version(49, 0).method(RawClass.PUBLIC | RawClass.STATIC, "m",
                "(J[I[Ljava/lang/Object;I)V", RawClass.code(5, 300, code + " return", handlers, attributes)).bytes();
        try {
            Verdict.define(bytes).getMethod("m", long.class, int[].class, Object[].class, int.class)
                    .invoke(null, 0L, null, new Object[2], 0);
        } catch (InvocationTargetException failure) {
            System.out.println(code + " -> " + failure.getCause().getMessage());
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        actions(null, null, null, null, null, null, null);
        new NullMessages().causes();
        for (String code : new String[] {"aload_2 arraylength", "aload_2 astore_2 aload_2 arraylength",
                 "aload_2 astore_0 aload_0 arraylength", "aload_2 wide astore 299 wide aload 299 arraylength",
                 "aload_3 iload b4 aaload monitorexit", "iinc b4 b1 aload_3 iload b4 aaload monitorenter",
                 "iconst_1 istore b4 aload_3 iload b4 aaload monitorenter", "aload_2 aload_3 swap arraylength",
                 "aload_2 lconst_0 dup2_x1 pop2 arraylength", "aload_2 aconst_null astore_2 arraylength",
                 "aload_2 arraylength pop aconst_null astore_2 goto -5",
                 "iload b4 ifeq 5 aconst_null astore_2 aload_2 arraylength",
                 "goto 6 aload_2 arraylength return goto -3", "jsr 6 aload_2 arraylength return astore_0 ret b0",
                 "aload_2 iconst_0 lookupswitch b0 i10 i0 arraylength", "aload_2 sipush -2 iaload"})
            unnamed(code, "");
        unnamed("aconst_null astore_2 aconst_null athrow pop aload_2 arraylength", "2 4 4 0");
        unnamed("nop aload_2 arraylength", "", "LocalVariableTable{ 2 0 1 U:ended U:[I 2 1 2 U:begun U:[I 2 }");
    }
}
