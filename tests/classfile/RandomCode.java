import java.lang.classfile.Opcode;
import java.lang.reflect.InvocationTargetException;
import java.util.Locale;
import java.util.Random;

/**
 * Every instruction on random operand stacks, followed by a random use of what it leaves. Whatever passes the
 * verifier is run. Arguments: the number of rounds, and a seed.
 */
public class RandomCode {
    static final String PARAMETERS = "(IFLjava/lang/String;[IJD[B[Ljava/lang/String;[[J[C[D)";
    static final String[] VALUES = {"iload_0", "iload_0", "iload_0", "fload_1", "aload_2", "aload_3", "lload b4",
        "dload b6", "aload b8", "aload b9", "aload b10", "aload b11", "aload b12", "aconst_null", "aconst_null",
        "new C:T"};
    static final String[] USES = {"istore_0", "fstore_0", "lstore_0", "dstore_0", "arraylength pop", "pop", "pop2",
        "putstatic F:T:f:Ljava/lang/String;"};
    static final String[] RESULTS = {"V", "Z", "J", "F", "D", "Ljava/lang/String;", "[I"};
    static final String[] CLASSES = {"C:T", "C:java/lang/String", "C:[I", "C:[[J"};

    static Random random;

    static String any(String... choices) {
        return choices[random.nextInt(choices.length)];
    }

    static String call(String kind) {
        return kind + any("T", "java/lang/String", "[I") + ":" + any("m", "m", "<init>") + ":(" + any("", "I", "J") + ")V";
    }

    static String operands(Opcode opcode) {
        return switch (opcode.kind()) {
            case FIELD_ACCESS -> "F:" + any("T", "java/lang/String", "[I") + ":f:" + any("Z", "J", "[I");
            case INVOKE -> call(any("M:", "IM:")) + (opcode == Opcode.INVOKEINTERFACE ? any(" b1 b0", " b2 b0", " b3 b1") : "");
            case NEW_OBJECT, NEW_REF_ARRAY, TYPE_CHECK -> any(CLASSES);
            case NEW_MULTI_ARRAY -> any(CLASSES) + " b" + random.nextInt(4);
            default -> opcode == Opcode.LDC ? "^" + any("I:1", "J:1", "S:a", "C:T", "U:a")
                    : opcode == Opcode.LDC_W || opcode == Opcode.LDC2_W ? any("I:1", "J:1", "S:a", "0")
                    : ("b" + random.nextInt(15) + " ").repeat(Math.max(0, opcode.sizeIfFixed() - 1));
        };
    }

    static String run(byte[] bytes) throws IllegalAccessException {
        try {
            return "returned " + (Verdict.define(bytes).getDeclaredMethods()[0].invoke(null, 1, 2f, "text", new int[2],
                    3L, 4d, new byte[1], new String[2], new long[2][], null, new double[2]) == null);
        } catch (InvocationTargetException failure) {
            return "threw " + failure.getCause().getClass().getName();
        }
    }

    public static void main(String[] args) throws IllegalAccessException {
        random = new Random(args.length > 1 ? Long.parseLong(args[1]) : 1);
        Opcode[] opcodes = Opcode.values();
        for (int round = args.length > 0 ? Integer.parseInt(args[0]) : 3000; round > 0; round--) {
            Opcode opcode = opcodes[round % opcodes.length];
            if (opcode.isWide() || opcode.sizeIfFixed() < 0)
                continue;
            var code = new StringBuilder();
            String value = any(VALUES);
            for (int count = random.nextInt(5); count > 0; count--)
                code.append(value = random.nextBoolean() ? value : any(VALUES)).append(' ');
            code.append(opcode.name().toLowerCase(Locale.ROOT)).append(' ').append(operands(opcode));
            for (int count = random.nextInt(3); count > 0; count--)
                code.append(' ').append(any(USES));
            String result = any(RESULTS);
            byte[] bytes = new RawClass("T").field(RawClass.STATIC, "f", "Ljava/lang/String;")
                    .method(RawClass.PUBLIC | RawClass.STATIC, "m", PARAMETERS + result,
                            RawClass.code(4 + random.nextInt(6), 14, code + " aconst_null athrow", "")).bytes();
            String verdict = Verdict.of(bytes);
            /* A VM is free to let a method end with a monitor held, or to object (JVMS 2.11.10). */
            boolean runs = verdict.equals("accepted") && opcode != Opcode.MONITORENTER;
            System.out.println(result + " " + code + " -> " + (runs ? run(bytes) : verdict));
        }
    }
}
