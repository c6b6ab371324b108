import java.lang.reflect.InvocationTargetException;

/** Class files from before stack maps, with subroutines, verified and then run until they are hot. */
public class OldVersions {
    static final int ACCESS = RawClass.PUBLIC | RawClass.STATIC;

    /** Calls a subroutine that adds 10, twice. */
    static final String TWICE = "jsr 8 jsr 5 iload_0 ireturn astore_1 iinc b0 b10 ret b1";
    /** A subroutine that calls another, through the wide forms. */
    static final String NESTED = "jsr_w i7 iload_0 ireturn wide astore 300 jsr 10 iinc b0 b1 wide ret 300"
            + " astore_1 iload_0 iconst_3 imul istore_0 ret b1";
    /** try { x = 100 / x; } finally { x++; }, where the handler returns -x. */
    static final String FINALLY = "bipush b100 iload_0 idiv istore_0 jsr 12 iload_0 ireturn"
            + " pop jsr 6 iload_0 ineg ireturn astore_1 iinc b0 b1 ret b1";
    /** Local 2 holds a string at one call and an int at the other, while the subroutine allocates. */
    static final String UNTOUCHED = "iload_0 invokestatic M:java/lang/String:valueOf:(I)Ljava/lang/String; astore_2"
            + " jsr 13 aload_2 invokevirtual M:java/lang/String:length:()I istore_2 jsr 5 iload_2 ireturn"
            + " astore_1 sipush 3000 newarray b11 pop ret b1";
    /** Leaves the subroutine by a jump, in a loop. */
    static final String ESCAPES = "jsr 5 iload_0 ireturn astore_1 iinc b0 b-7 iload_0 ifgt -10 ret b1";

    static void run(int version, String label, String code, String handlers) throws ReflectiveOperationException {
        byte[] bytes = new RawClass("T").version(version, version == 45 ? 3 : 0)
                .method(ACCESS, "m", "(I)I", RawClass.code(2, 301, code, handlers)).bytes();
        String verdict = Verdict.of(bytes);
        if (verdict.equals("accepted")) {
            var method = Verdict.define(bytes).getMethod("m", int.class);
            long sum = 0;
            for (int call = 0; call < (version == 49 ? 6000 : 20); call++) {
                try {
                    sum = sum * 31 + (int) method.invoke(null, call % 20);
                } catch (InvocationTargetException failure) {
                    sum += failure.getCause().getClass().getName().length();
                }
            }
            verdict = "sum " + sum;
        }
        System.out.println(version + " " + label + " -> " + verdict);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int version : new int[] {45, 48, 49, 50, 51}) {
            run(version, "twice", TWICE, "");
            run(version, "nested", NESTED, "");
            run(version, "finally", FINALLY, "0 5 10 0");
            run(version, "untouched", UNTOUCHED, "");
            run(version, "escapes", ESCAPES, "");
            run(version, "no frames", "iload_0 ifeq 5 iconst_1 ireturn iconst_2 ireturn", "");
            run(version, "dead code", "iload_0 ireturn fadd athrow", "");
            run(version, "class constant", "ldc ^C:T pop iload_0 ireturn", "");
            run(version, "address as object", "jsr 3 astore_1 aload_1 ireturn", "");
            run(version, "int as address", "ret b0", "");
            run(version, "recursive", "jsr 3 astore_1 jsr -1 ret b1", "");
            run(version, "bad result", "fconst_0 ireturn", "");
            run(version, "missing class", "aconst_null checkcast C:Missing athrow", "");
            run(version, "protected", "ldc ^S:a invokevirtual M:java/lang/Object:finalize:()V iload_0 ireturn", "");
        }
        /* Type inference excuses a stack map that is wrong, but not one that cannot be read. */
        for (String frames : new String[] {"1 b9", "1 b251 1 b0", "1 b248 1", "1 b65 b8 0", "1 b65 b9", "1 b65 b7 0",
                "1 b128 1", "1 b255", "2 b1"}) {
            byte[] bytes = new RawClass("T").version(50, 0).method(ACCESS, "m", "()V",
                    RawClass.code(1, 0, "nop return", "", "StackMapTable{ " + frames + " }")).bytes();
            System.out.println("50 with frames " + frames + " -> " + Verdict.of(bytes));
        }
    }
}
