import java.lang.reflect.Method;

/** Verifiable code whose flow is hard to follow: stray return addresses, calls that cannot be, and vast frames. */
public class OddFlow {
    static final String STRING = " b7 C:java/lang/String";

    /** Runs the code with 0 and with 1 in local 0, often enough to compile it. */
    static void show(String label, int version, String code) throws ReflectiveOperationException {
        RawClass type = new RawClass("T").version(version, 0)
                .method(RawClass.PUBLIC | RawClass.STATIC, "run", "(I)Ljava/lang/Object;", code);
        Method run = new Forge("odd").define("T", type.bytes()).getMethod("run", int.class);
        for (int argument = 0; argument < 2; argument++) {
            Object outcome = null;
            for (int round = 0; round < (code.length() < 10_000 ? 50 : 1); round++) {
                try {
                    outcome = run.invoke(null, argument);
                } catch (ReflectiveOperationException e) {
                    outcome = e.getCause().getClass();
                }
            }
            System.out.println(label + ", " + argument + ": " + outcome);
        }
    }

    static void subroutines() throws ReflectiveOperationException {
        String outer = "jsr 6 ldc ^S:outer areturn ", inner = " jsr 6 ldc ^S:inner areturn ";
        for (String code : new String[] {
                 "nop astore_1" + inner + "astore_2 ret b1",
                 inner + "astore_2 astore_1 ret b1",
                 inner + "swap astore_2 astore_1 ret b1",
                 inner + "dup_x1 pop astore_2 astore_1 ret b2",
                 "astore_1" + inner + "nop astore_1 ret b1",
                 "dup astore_1 astore_2" + inner + "astore_1 iload_0 ifeq 5 ret b1 ret b2"})
            show(code, 49, RawClass.code(3, 3, outer + code, ""));
        show("a ret in a handler", 49,
                RawClass.code(3, 3, outer + "nop astore_1" + inner + "astore_2 aconst_null athrow pop ret b1", "15 17 17 0"));
    }

    /** The return is reached around the call first, or through it. */
    static void callsWithManyArguments() throws ReflectiveOperationException {
        for (int count : new int[] {255, 256, 300}) {
            String call = "iconst_0 ".repeat(count) + "invokestatic M:T:absent:(" + "I".repeat(count) + ")V";
            int length = count + 3;
            show(count + " arguments", 52, RawClass.code(400, 1,
                    "ldc ^S:kept iload_0 ifne " + (length + 4) + " " + call + " areturn goto -1", "",
                    "StackMapTable{ 2 b247 " + (length + 6) + STRING + " b64" + STRING + " }"));
        }
    }

    static void inaccessibleCatchTypes() throws ReflectiveOperationException {
        for (String fallback : new String[] {"0 2", "2 4"})
            show("a fallback for " + fallback, 49, RawClass.code(2, 1, "aconst_null athrow ldc ^S:first areturn ldc ^S:second areturn",
                    "0 2 2 C:sun/nio/fs/UnixException " + fallback + " 5 0"));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        subroutines();
        callsWithManyArguments();
        inaccessibleCatchTypes();
        for (int copy = 0; copy < 2; copy++)
            show("a collection in a vast frame", 52, RawClass.code(1, 40_000, "ldc ^S:kept wide astore 39999 "
                    + "nop ".repeat(60_000) + "iload_0 invokestatic M:OddFlow:collect:(I)V wide aload 39999 areturn", ""));
    }

    public static void collect(int wanted) {
        if (wanted != 0)
            System.gc();
    }
}
