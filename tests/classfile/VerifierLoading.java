import java.lang.invoke.MethodHandles;

/** Which classes the verifier asks a loader for, and in which order; and what a hidden class's name means. */
public class VerifierLoading extends ClassLoader {
    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
        System.out.print(" " + name);
        var type = new RawClass(name);
        switch (name) {
            case "Base" -> {}
            case "Derived" -> type.extending("C:Base");
            case "Face" -> type.access(RawClass.INTERFACE | RawClass.ABSTRACT);
            default -> {
                return super.loadClass(name, resolve);
            }
        }
        return define(type);
    }

    Class<?> define(RawClass type) {
        byte[] bytes = type.bytes();
        return defineClass(null, bytes, 0, bytes.length);
    }

    static RawClass with(String descriptor, String code) {
        return new RawClass("T").method(0, "m", descriptor, RawClass.code(3, 3, code, ""));
    }

    static void check(String descriptor, String code) {
        System.out.print(descriptor + " " + code + " loads");
        Verdict.link(new VerifierLoading().define(with(descriptor, code)));
        System.out.println();
    }

    static void checkHidden(String descriptor, String code) throws IllegalAccessException {
        Throwable error = null;
        try {
            MethodHandles.lookup().defineHiddenClass(with(descriptor, code).bytes(), true);
        } catch (LinkageError refusal) {
            error = refusal;
        }
        System.out.println("hidden " + descriptor + " " + code + " -> " + Verdict.describe(error));
    }

    public static void main(String[] args) throws IllegalAccessException {
        for (String descriptor : new String[] {"(LDerived;)LDerived;", "(LDerived;)LBase;", "(LMissing;)LFace;",
                 "(LMissing;)Ljava/lang/Object;", "([[LDerived;)[[LBase;", "([LMissing;)Ljava/lang/Cloneable;"})
            check(descriptor, "aload_1 areturn");
        check("()LMissing;", "aconst_null checkcast C:Missing areturn");
        check("(LDerived;LT;)V", "aload_1 aload_2 invokestatic M:Missing:m:(LBase;LFace;)V return");
        check("(LDerived;)V", "aload_1 aload_1 putfield F:Base:f:LFace; return");
        check("(LDerived;)V", "aload_1 invokeinterface IM:Face:m:()V b1 b0 return");

        checkHidden("()V", "aload_0 invokevirtual M:T:m:()V return");
        checkHidden("()V", "aload_0 invokespecial M:T:m:()V return");
        checkHidden("()V", "new C:T invokespecial M:T:<init>:()V return");
        checkHidden("()V", "iconst_1 anewarray C:T iconst_0 aaload getfield F:T:f:I return");
        checkHidden("()LT;", "aload_0 areturn");
    }
}
