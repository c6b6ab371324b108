/** The verifier's rules about frames, handlers, constructors and access, each on both sides. */
public class VerifierRules {
    static final String OBJECT = "java/lang/Object", INIT = "invokespecial M:" + OBJECT + ":<init>:()V";

    static void show(String label, RawClass type) {
        System.out.println(label + " -> " + Verdict.of(type.bytes()));
    }

    /** `frames` is the body of the StackMapTable. */
    static RawClass method(String name, String descriptor, String code, String handlers, String frames) {
        return new RawClass("T").field(0, "own", "I").method(name.equals("m") ? RawClass.STATIC : 0, name, descriptor,
                RawClass.code(3, 3, code, handlers, "StackMapTable{ " + frames + " }"));
    }

    static void check(String name, String descriptor, String code, String handlers, String frames) {
        show(String.join(" | ", descriptor, code, handlers, frames), method(name, descriptor, code, handlers, frames));
    }

    static void frames() {
        for (String frames : new String[] {"", "b0", "0", "0 b0", "1", "1 b4", "1 b2", "1 b5", "1 b3", "2 b4 b0",
                 "1 b68 b1", "1 b128", "1 b246", "1 b247 4 b1", "1 b250 4", "1 b249 4", "1 b251 4", "1 b252 4 b0",
                 "1 b252 4 b1", "1 b253 4 b4 b0", "1 b252 4 b9", "1 b252 4 b7 0", "1 b252 4 b7 U:a", "1 b252 4 b8 0",
                 "1 b252 4 b8 99", "1 b255 4 0 0", "1 b255 4 1 b2 0", "1 b255 4 1 b6 0", "1 b255 4 4 b1 b0 b0 b0 0",
                 "1 b255 4 0 2 b4 b4", "1 b255 4 65535"})
            check("m", "(I)V", "iload_0 ifeq 3 return", "", frames);
        for (String code : new String[] {"nop", "return return", "goto -1", "goto 3", "goto 1", "goto_w i2147483647",
                 "sipush b0",  "b255", "wide nop 0 return", "wide ret 0", "wide iload 0 return", "jsr 3 return",
                 "wide iinc 3 1 return"})
            check("m", "(I)V", code, "", "0");
        for (String cases : new String[] {"tableswitch b0 b0 i19 i1 i1 i19", "tableswitch b1 b0 i19 i1 i1 i19",
                 "tableswitch b0 b0 i19 i1 i1 i18", "tableswitch b0 b0 i19 i1 i0 i19",
                 "tableswitch b0 b0 i19 i-2147483648 i2147483647 i19", "lookupswitch b0 b0 i19 i1 i5 i19",
                 "lookupswitch b0 b0 i19 i-1 i5 i19", "lookupswitch b0 b0 i19 i2 i5 i19 i5 i19"})
            check("m", "(I)V", "iload_0 " + cases + " return", "", "1 b20");
        for (String code : new String[] {"lload_0", "iconst_0 istore_1 lload_0", "iconst_0 istore_0 iload_1",
                 "lload_0 lstore_1 lload_0", "lload_0 lstore_1 lload_1", "lload_0 lstore_2", "lload_2", "iload_3"})
            check("m", "(J)V", code + " return", "", "0");
        for (String code : new String[] {"pop", "pop2", "dup", "swap", "astore_0"})
            check("m", "()V", "return " + code + " return", "", "1 b255 1 0 2 b0 b0");
    }

    static void handlers() {
        String caught = " b7 C:java/lang/Throwable";
        for (String handler : new String[] {"0 3 5 0", "0 4 5 0", "0 5 5 0", "4 5 5 0", "1 3 5 0", "0 2 5 0", "0 3 1 0",
                 "0 3 4 0", "0 3 5 C:java/lang/Error", "0 3 5 C:java/lang/String", "0 3 5 C:[I", "0 3 5 C:Missing"})
            check("m", "(F)V", "sipush 0 istore_0 return athrow", handler, "1 b69" + caught);
        for (String local : new String[] {"b0", "b6", "b7 C:T"})
            for (String range : new String[] {"0 1", "0 4", "4 5"})
                check("<init>", "()V", "aload_0 " + INIT + " return athrow", range + " 5 0",
                        "1 b255 5 1 " + local + " 1" + caught);
        for (String variable : new String[] {"0 4", "1 2", "0 1"})
            show("variable " + variable, new RawClass("T").method(0, "m", "()V",
                    RawClass.code(1, 1, "sipush 0 return", "", "LocalVariableTable{ 1 " + variable + " U:a U:I 0 }")));
    }

    static void constructors() {
        for (String code : new String[] {"", "aload_0 " + INIT, "aload_0 " + INIT + " aload_0 " + INIT,
                 "aload_0 invokespecial M:T:<init>:()V", "aload_0 invokespecial M:java/lang/String:<init>:()V",
                 "aload_0 invokevirtual M:T:<init>:()V", "aload_0 invokespecial IM:" + OBJECT + ":<init>:()I",
                 "aload_0 iconst_0 putfield F:T:own:I aload_0 " + INIT, "aload_0 iconst_0 putfield F:T:other:I",
                 "aload_0 getfield F:T:own:I", "aload_0 monitorenter aload_0 " + INIT, "aload_0 checkcast C:T",
                 "aconst_null astore_0"})
            check("<init>", "()V", code + " return", "", "0");
        check("<init>", "()V", "goto 3 return", "", "1 b255 3 0 0");
        for (String code : new String[] {"new C:T dup invokespecial M:T:<init>:()V", "new C:T", "new C:T dup " + INIT,
                 "new C:[I", "new U:T", "new C:T dup astore_0 invokespecial M:T:<init>:()V aload_0",
                 "aconst_null " + INIT})
            check("m", "()LT;", code + " areturn", "", "0");
        check("m", "()V", "new C:T goto 0", "", "1 b67 b8 0");
        check("m", "()V", "new C:T astore_0 goto -4", "", "1 b0");
    }

    static void access() {
        String list = "java/util/AbstractList";
        for (String receiver : new String[] {"LT;", "L" + list + ";", "Ljava/util/ArrayList;", "[I", "L" + OBJECT + ";"})
            for (String code : new String[] {"getfield F:" + list + ":modCount:I",
                     "iconst_0 putfield F:" + list + ":modCount:I", "getfield F:java/util/ArrayList:modCount:I",
                     "invokevirtual M:" + OBJECT + ":clone:()L" + OBJECT + ";",
                     "invokevirtual M:" + OBJECT + ":finalize:()V", "invokespecial M:" + OBJECT + ":hashCode:()I"})
                show(receiver + " " + code,
                        method("m", "(" + receiver + ")V", "aload_0 " + code + " return", "", "0").extending("C:" + list));
        show("protected constructor",
                method("m", "()V", "new C:" + list + " invokespecial M:" + list + ":<init>:()V return", "", "0")
                        .extending("C:" + list));
        for (int version : new int[] {51, 52})
            for (String kind : new String[] {"M:", "IM:"})
                for (String holder : new String[] {"T", OBJECT, "java/util/List", "java/util/Collection",
                         "java/lang/Runnable", "java/lang/String", "[I"})
                    show(version + " super " + kind + holder,
                            method("n", "()V", "aload_0 invokespecial " + kind + holder + ":m:()V return", "", "0")
                                    .implementing("C:java/util/List").version(version, 0));
    }

    static void assignments() {
        String[] types = {"L" + OBJECT + ";", "Ljava/lang/Number;", "Ljava/lang/Long;", "Ljava/lang/Runnable;",
            "Ljava/lang/Cloneable;", "LMissing;", "[I", "[Z", "[[I", "[L" + OBJECT + ";", "[Ljava/lang/Long;",
            "[Ljava/lang/Runnable;", "[Ljava/io/Serializable;"};
        for (String from : types)
            for (String to : types)
                check("m", "(" + from + ")" + to, "aload_0 areturn", "", "0");
        for (int dimensions : new int[] {254, 255})
            show("dimensions", method("m", "()V", "iconst_0 anewarray C:" + "[".repeat(dimensions) + "I return", "", "0"));
    }

    public static void main(String[] args) {
        frames();
        handlers();
        constructors();
        access();
        assignments();
    }
}
