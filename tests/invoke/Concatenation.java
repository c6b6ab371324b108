import static java.lang.constant.ConstantDescs.*;

import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.Collections;

/** String concatenation through invokedynamic. */
public class Concatenation {
    record Loud(String text) {
        @Override
        public String toString() {
            System.out.println(text);
            return text;
        }
    }

    static void print(String text) {
        System.out.println(text.chars().mapToObj(c -> c > 31 && c < 127 ? Character.toString(c) : "<" + c + ">").reduce("", String::concat));
    }

    static void all(boolean z, byte b, char c, short s, int i, long j, float f, double d, String text, Object o) {
        print("" + z + b + c + s + i + j + f + d + text + o);
        print("z" + z + "b" + b + "c" + c + "s" + s + "i" + i + "j" + j + "f" + f + "d" + d + "t" + text + "o" + o + ".");
        print("\u4e16" + i);
        print(j + "\u754c");
        print("\u00e9\0" + c + "\ud83d\ude00");
        print("\1" + d + "\2" + z + "\1\2");
    }

    static void forged(int count, ClassDesc result, ConstantDesc... arguments) {
        Forge forge = new Forge("forge");
        forge.type("User").run(code -> {
            for (int i = 0; i < count; i++) {
                code.loadConstant(i);
            }
            code.invokedynamic(DynamicCallSiteDesc.of(
                    ofCallsiteBootstrap(Forge.desc("java.lang.invoke.StringConcatFactory"), "makeConcatWithConstants", CD_CallSite, CD_String, CD_Object.arrayType()),
                    "join", MethodTypeDesc.of(result, Collections.nCopies(count, CD_int)), arguments));
        });
        Forge.show("forged", () -> forge.run("User"));
    }

    public static void main(String[] args) {
        all(true, Byte.MIN_VALUE, 'x', Short.MIN_VALUE, Integer.MIN_VALUE, Long.MIN_VALUE, -0f, 1e-300, "", null);
        all(false, (byte) 0, '\u20ac', (short) 9, 10, Long.MAX_VALUE, Float.NaN, 0.1, null, new Loud(null));
        all(false, (byte) 1, '\u00ff', (short) 0, 0, 0, 1f, 100, "\u0100", 5);
        print(new Loud("first") + "," + new Loud("second"));
        String same = args.length == 0 ? "same" : "";
        System.out.println(("" + same) == same);

        forged(0, CD_String, "only \2", "text");
        forged(1, CD_Object, "\1\2\2", 2.5, CD_List);
        forged(200, CD_String, "\1 ".repeat(200));
        forged(201, CD_String, "\1".repeat(201));
        forged(1, CD_String, "\1\1");
        forged(2, CD_String, "\1");
        forged(1, CD_String, "\1\2");
        forged(1, CD_String, "\1", "spare");
    }
}
