import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Opcode;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

/** Every way in which a reference to a field or method can disagree with what it finds. Each fails twice. */
public class MemberErrors {
    static final ClassDesc C = Forge.desc("p.C"), SUB = Forge.desc("p.Sub"), I = Forge.desc("p.I");

    static void attempt(String label, Consumer<CodeBuilder> code) {
        attempt(label, code, user -> {});
    }

    static void attempt(String label, Consumer<CodeBuilder> code, Consumer<Forge.Type> shape) {
        Forge forge = new Forge("forge");
        forge.type("p.C").method("m", ACC_PUBLIC).method("s", ACC_PUBLIC | ACC_STATIC).with(c -> c
                .withField("f", CD_Object, ACC_PUBLIC)
                .withField("g", CD_Object, ACC_PUBLIC | ACC_STATIC)
                .withField("fixed", CD_Object, ACC_PUBLIC | ACC_FINAL)
                .withMethodBody(INIT_NAME, MethodTypeDesc.of(CD_void, CD_int), ACC_PUBLIC,
                        b -> b.aload(0).invokespecial(CD_Object, INIT_NAME, MTD_void).return_()));
        forge.type("p.Sub").extend("p.C").implement("p.I");
        forge.iface("p.I").method("d", ACC_PUBLIC).method("t", ACC_PUBLIC | ACC_STATIC);
        shape.accept(forge.type("p.User").run(code));
        Forge.show(label, () -> forge.run("p.User"));
        Forge.show(label + " again", () -> forge.run("p.User"));
    }

    static void call(Opcode opcode, ClassDesc owner, String name, boolean isInterface) {
        attempt(opcode + " " + owner.displayName() + "." + name + (isInterface ? " as interface" : ""), code -> {
            if (opcode != Opcode.INVOKESTATIC) {
                Forge.construct(code, "p.Sub");
            }
            code.invoke(opcode, owner, name, Forge.GETTER, isInterface);
        });
    }

    public static void main(String[] args) {
        for (String name : new String[] {"m", "s", "d", "t", "none"}) {
            call(Opcode.INVOKEVIRTUAL, SUB, name, false);
            call(Opcode.INVOKESTATIC, SUB, name, false);
            call(Opcode.INVOKEINTERFACE, I, name, true);
            call(Opcode.INVOKESTATIC, I, name, true);
        }
        call(Opcode.INVOKEVIRTUAL, I, "d", false);
        call(Opcode.INVOKEINTERFACE, C, "m", true);
        call(Opcode.INVOKESTATIC, I, "t", false);
        call(Opcode.INVOKESTATIC, C, "s", true);
        call(Opcode.INVOKEINTERFACE, I, "clone", true);
        attempt("inherited constructor",
                code -> code.new_(SUB).dup().iconst_0().invokespecial(SUB, INIT_NAME, MethodTypeDesc.of(CD_void, CD_int)));
        attempt("long signature", code -> code.aconst_null().lconst_0().invokestatic(C, "none",
                MethodTypeDesc.of(CD_int.arrayType(2), CD_String.arrayType(), CD_long)));
        attempt("missing class", code -> code.getstatic(Forge.desc("p.Missing"), "g", CD_Object));

        attempt("missing field", code -> code.getstatic(SUB, "none", CD_int.arrayType()));
        attempt("field of another type", code -> code.getstatic(SUB, "g", CD_String));
        attempt("getstatic of instance field", code -> code.getstatic(SUB, "f", CD_Object));
        attempt("getfield of static", code -> Forge.construct(code, "p.Sub").getfield(SUB, "g", CD_Object));
        attempt("resolved before null check", code -> code.aconst_null().getfield(SUB, "none", CD_Object));
        attempt("final of another class",
                code -> Forge.construct(code, "p.Sub").dup().dup().putfield(SUB, "fixed", CD_Object));
        ClassDesc user = Forge.desc("p.User");
        for (int version : new int[] {JAVA_8_VERSION, JAVA_9_VERSION}) {
            Consumer<Forge.Type> finals = type -> type.with(c -> c.withVersion(version, 0)
                    .withField("own", CD_Object, ACC_FINAL).withField("shared", CD_Object, ACC_FINAL | ACC_STATIC));
            attempt("own static final in " + version,
                    code -> code.ldc("x").putstatic(user, "shared", CD_Object).getstatic(user, "shared", CD_Object), finals);
            attempt("own final in " + version, code -> Forge.construct(code, "p.User").dup().ldc("x")
                    .putfield(user, "own", CD_Object).getfield(user, "own", CD_Object), finals);
        }
    }
}
