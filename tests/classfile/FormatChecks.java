import java.util.Arrays;

/** Each rule of the class file format, in the versions on both sides of where it changed. */
public class FormatChecks {
    static final int PUBLIC = RawClass.PUBLIC, STATIC = RawClass.STATIC, NATIVE = RawClass.NATIVE;
    static final int INTERFACE = RawClass.INTERFACE | RawClass.ABSTRACT;
    static final String RETURN = RawClass.code(0, 1, "return", "");

    static RawClass in(int version) {
        return new RawClass("T").version(version, 0);
    }

    static void show(String label, RawClass type) {
        System.out.println(label + " -> " + Verdict.of(type.bytes()));
    }

    static void outline() {
        for (int major : new int[] {44, 45, 55, 56, 68, 69, 70})
            for (int minor : new int[] {0, 3, 65535})
                show(major + "." + minor, in(major).version(major, minor));
        byte[] whole = in(69).field(0, "f", "I").method(0, "m", "()V", RETURN).attribute("SourceFile{ U:T }").bytes();
        for (int length = 0; length <= whole.length + 1; length++)
            System.out.println(length + " bytes -> " + Verdict.of(Arrays.copyOf(whole, length)));
        for (String word : new String[] {"0", "99", "U:x", "C:[I", "C:java/lang/Runnable", "C:java/lang/Number"}) {
            show("extends " + word, in(69).implementing("C:java/lang/Cloneable").extending(word));
            show("interface extends " + word, in(69).access(INTERFACE).extending(word));
        }
        for (String word : new String[] {"0", "U:x", "C:[I", "C:java/lang/Cloneable"})
            show("implements " + word, in(69).implementing("C:java/lang/Cloneable").implementing(word));
        show("array", new RawClass("[I"));
        for (int count : new int[] {1, 40}) {
            RawClass fields = in(69), methods = in(69);
            for (int number = 0; number <= count; number++) {
                fields.field(0, "f" + number % count, "I");
                methods.method(NATIVE, "m" + number % count, "()V");
            }
            show("same field", fields);
            show("same method", methods);
        }
    }

    static void pool() {
        String[] entries = {"b0", "b2", "b5 i0 i0", "b7 0", "b7 99", "b8 C:x", "b9 U:x N:f:I", "b9 C:x U:x",
            "b9 C:x N:f:()V", "b10 C:x N:m:I", "b10 C:x N:<clinit>:()V", "b11 C:x N:<clinit>:()V",
            "b10 C:x N:<init>:()I", "b11 C:x N:<init>:()I", "b12 U: U:I", "b12 U:f U:", "b13", "b16 U:I",
            "b16 U:()V", "b17 0 N:f:I", "b17 0 N:f:()V", "b18 0 N:m:I", "b18 0 N:m:()V", "b19 U:m", "b20 U:p", "b21"};
        for (int version : new int[] {50, 51, 53, 55})
            for (String entry : entries)
                show(version + " " + entry, in(version).constants("C:T C:java/lang/Object").entry(entry));
        for (int version : new int[] {51, 52})
            for (int kind = 0; kind <= 10; kind++)
                for (String member : new String[] {"0", "F:x:f:I", "M:x:m:()V", "M:x:<init>:()V", "IM:x:m:()V",
                         "IM:x:<init>:()V"})
                    show(version + " handle " + kind + " " + member, in(version).entry("b15 b" + kind + " " + member));
        for (int version : new int[] {47, 48})
            for (String text : new String[] {"\0", "abcdefgh\0", "\300\200", "\301\201", "\340\200\200", "\200",
                     "\303", "\340\240", "\355\240\200", "\360\220\200\200", "abcdefgh\303\251"})
                show(version + " text", in(version).constants("U:" + text));
    }

    static void names() {
        String[] names = {"", "a", "1a", "a1", "a-b", "a.b", "a;", "a[", "a/b", "/a", "a/", "a//b", "<a>", "a>",
            "<init>", "<clinit>", "\303\251", "\303\227", "\314\200", "a\314\200", "\355\240\201\355\260\200"};
        String[] descriptors = {"", "V", "I", "II", "Q", "[", "[V", "L;", "La", "La;", "La.b;", "La/;", "L/a;", "La-;",
            "La);", "[".repeat(255) + "I", "[".repeat(256) + "I", "J".repeat(127) + "I", "J".repeat(128)};
        for (int version : new int[] {48, 49}) {
            for (String name : names) {
                show(version + " class", in(version).constants("C:" + name));
                show(version + " field", in(version).field(0, name, "I"));
                show(version + " method", in(version).constants("N:" + name + ":()V"));
            }
            for (String descriptor : descriptors) {
                show(version + " array", in(version).constants("C:[" + descriptor));
                show(version + " type", in(version).field(0, "f", descriptor));
                show(version + " result", in(version).method(NATIVE, "m", "()" + descriptor));
                for (int access : new int[] {0, STATIC})
                    show(version + " parameter", in(version).method(NATIVE | access, "m", "(" + descriptor + ")V"));
            }
        }
        for (int version : new int[] {50, 51})
            for (int access : new int[] {0, STATIC})
                for (String descriptor : new String[] {"()V", "(I)V", "()I"})
                    show(version + " initialiser", in(version).method(access, "<clinit>", descriptor, RETURN));
        show("interface constructor", in(69).access(INTERFACE).method(PUBLIC, "<init>", "()V", RETURN));
    }

    static void attributes() {
        String[] ofClass = {"0 i0", "Unknown{ b1 }", "SourceFile{ U:a }", "SourceFile{ C:a }", "SourceFile{ }",
            "Signature{ U:a }", "Signature{ 0 }", "Signature{ }", "Synthetic{ }", "Synthetic{ b0 }", "Deprecated{ b0 }",
            "SourceDebugExtension{ }", "RuntimeVisibleAnnotations{ b9 }", "RuntimeInvisibleTypeAnnotations{ }",
            "InnerClasses{ 1 C:a C:b U:c 0 }", "InnerClasses{ 1 0 0 0 0 }", "InnerClasses{ 1 C:a U:b 0 0 }",
            "InnerClasses{ 1 C:a C:[I 0 0 }", "InnerClasses{ 1 C:a C:a 0 0 }", "InnerClasses{ 1 C:a 0 C:a 0 }",
            "InnerClasses{ 1 C:a 0 0 1040 }", "InnerClasses{ 2 C:a 0 0 0 C:a 0 0 0 }", "InnerClasses{ 0 b0 }",
            "EnclosingMethod{ C:a 0 }", "EnclosingMethod{ 0 0 }", "EnclosingMethod{ U:a 0 }",
            "EnclosingMethod{ C:a C:a }", "EnclosingMethod{ }", "BootstrapMethods{ 0 }", "BootstrapMethods{ b0 }",
            "BootstrapMethods{ 0 0 }", "BootstrapMethods{ 1 C:a 0 }", "NestHost{ C:a }", "NestHost{ U:a }",
            "NestHost{ }", "NestMembers{ 1 C:a }", "NestMembers{ 1 0 }", "NestMembers{ 0 0 }",
            "PermittedSubclasses{ 0 }", "PermittedSubclasses{ 1 0 }", "PermittedSubclasses{ 0 0 }",
            "Record{ 1 U:a U:I 0 }", "Record{ 1 0 U:I 0 }", "Record{ 1 U:a 0 0 }", "Record{ 1 U:a U:V 0 }",
            "Record{ 0 0 }", "Record{ 1 U:a U:I 1 0 i0 }", "Record{ 1 U:a U:I 1 Signature{ } }",
            "Record{ 1 U:a U:I 2 Signature{ U:a } Signature{ U:a } }"};
        String[] ofMember = {"0 i0", "Synthetic{ b0 }", "Deprecated{ }", "Deprecated{ b0 }", "Signature{ U:a }",
            "Signature{ 0 }", "Signature{ }", "RuntimeVisibleAnnotations{ }", "AnnotationDefault{ }",
            "RuntimeVisibleParameterAnnotations{ }", "Exceptions{ 1 C:a }", "Exceptions{ 1 U:a }", "Exceptions{ 0 0 }",
            "MethodParameters{ b1 99 0 }", "MethodParameters{ b1 }", "ConstantValue{ I:1 }", "ConstantValue{ }", RETURN};
        String[] ofCode = {"0 i0", "StackMapTable{ 0 }", "LineNumberTable{ 1 0 1 }", "LineNumberTable{ 1 1 1 }",
            "LineNumberTable{ 1 }", "LocalVariableTable{ 1 0 1 U:a U:I 0 }", "LocalVariableTable{ 1 }",
            "LocalVariableTable{ 1 1 0 U:a U:I 0 }", "LocalVariableTable{ 1 0 2 U:a U:I 0 }",
            "LocalVariableTable{ 1 0 1 0 U:I 0 }", "LocalVariableTable{ 1 0 1 U:a 0 0 }",
            "LocalVariableTable{ 1 0 1 U:a U:J 0 }", "LocalVariableTable{ 1 0 1 U:a U:TT; 0 }",
            "LocalVariableTypeTable{ 1 0 1 U:a U:TT; 0 }", "LocalVariableTypeTable{ 1 0 1 U:b U:TT; 0 }"};
        for (int version : new int[] {48, 69}) {
            for (String words : ofClass) {
                show(version + " " + words, in(version).attribute(words));
                if (Verdict.of(in(version).attribute(words).bytes()).equals("accepted"))
                    show("twice", in(version).attribute(words).attribute(words));
            }
            for (String words : ofMember) {
                show(version + " field " + words, in(version).field(STATIC, "f", "I", words));
                show("twice", in(version).field(STATIC, "f", "I", words, words));
                show("method", in(version).method(0, "m", "()V", RETURN, words));
                show("twice", in(version).method(NATIVE, "m", "()V", words, words));
            }
            for (String words : ofCode) {
                show(version + " " + words, withCode(version, 1, "return", "", words));
                show("twice", withCode(version, 1, "return", "", words, words));
                show("and twice", withCode(version, 1, "return", "", ofCode[5], words, words));
            }
        }
        for (int version = 49; version <= 61; version++)
            for (String name : new String[] {"BootstrapMethods", "NestHost", "Record", "PermittedSubclasses"})
                show(version + " " + name, in(version).attribute(name + "{ 0 0 }"));
        show("both", in(69).attribute("NestHost{ C:a }").attribute("NestMembers{ 0 }"));
        show("both", in(69).attribute("NestMembers{ 0 }").attribute("NestHost{ C:a }"));
        show("final", in(69).access(RawClass.FINAL).attribute("PermittedSubclasses{ 1 C:a }"));
        for (String type : new String[] {"Z", "J", "F", "Ljava/lang/String;", "Ljava/lang/Object;", "[I"})
            for (String value : new String[] {"0", "I:1", "J:1", "S:a"})
                show(type + " = " + value, in(69).field(STATIC, "f", type, "ConstantValue{ " + value + " }"));
        show("instance constant", in(69).field(0, "f", "I", "ConstantValue{ 0 }"));
        show("no code", in(69).method(0, "m", "()V"));
        show("empty code", withCode(69, 1, "", ""));
        show("no locals", withCode(69, 0, "return", ""));
        for (String handler : new String[] {"0 0 0 0", "0 2 0 0", "0 1 1 0", "0 1 0 U:a"})
            show("handler " + handler, withCode(69, 1, "return", handler));
    }

    static RawClass withCode(int version, int locals, String code, String handlers, String... attributes) {
        return in(version).method(0, "m", "()V", RawClass.code(0, locals, code, handlers, attributes));
    }

    /** A table that lists a class twice, or nests one in itself, is ignored; so is EnclosingMethod without one. */
    static void nesting() {
        for (String rest : new String[] {"C:a C:b U:a 0", "C:a C:T U:a 0", "C:T C:b U:c 0", "C:b C:b/c U:b 0"})
            for (String last : new String[] {"C:b C:a U:b 0", "C:d 0 0 0"}) {
                RawClass type = in(69).attribute("InnerClasses{ 3 C:T C:a U:T 10 " + rest + " " + last + " }");
                System.out.println(rest + " " + last + " -> " + Verdict.define(type.bytes()).getModifiers());
            }
        System.out.println(Verdict.define(in(69).attribute("EnclosingMethod{ C:a 0 }").bytes()).getEnclosingClass());
    }

    public static void main(String[] args) {
        outline();
        pool();
        names();
        attributes();
        nesting();
    }
}
