// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
import java.util.function.IntUnaryOperator;

/** Before Java 9, a class may assign its final fields in any of its methods, and Jython's classes do. */
public class ReassignedFinals {
    static final String FIELD = "F:T:value:I";

    /** Given 0, it reads the field; given anything else, it stores that first. */
    static IntUnaryOperator cell(int version) throws ReflectiveOperationException {
        RawClass type = new RawClass("T").version(version, 0).implementing("C:java/util/function/IntUnaryOperator")
                .field(RawClass.STATIC | RawClass.FINAL, "value", "I")
                .method(RawClass.PUBLIC, "<init>", "()V",
                        RawClass.code(1, 1, "aload_0 invokespecial M:java/lang/Object:<init>:()V return", ""))
                .method(RawClass.STATIC, "get", "()I", RawClass.code(1, 0, "getstatic " + FIELD + " ireturn", ""))
                .method(RawClass.STATIC, "set", "(I)V", RawClass.code(1, 1, "iload_0 putstatic " + FIELD + " return", ""))
                .method(RawClass.PUBLIC, "applyAsInt", "(I)I", RawClass.code(1, 2,
                        "iload_1 ifeq 7 iload_1 invokestatic M:T:set:(I)V invokestatic M:T:get:()I ireturn", "",
                        "StackMapTable{ 1 b8 }"));
        return (IntUnaryOperator) new Forge("cell").define("T", type.bytes()).getConstructor().newInstance();
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int version : new int[] {49, 52, 53}) {
            IntUnaryOperator cell = cell(version);
            Forge.show("version " + version, () -> {
                long sum = 0;
                for (int round = 0; round < 20_000; round++)
                    sum += cell.applyAsInt(round % 1000 == 999 ? round : 0);
                return sum;
            });
        }
    }
}
