import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.CodeBuilder;
import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

/** Each level of access, for each kind of member, from each kind of relative. */
public class Access {
    static final ClassDesc OWNER = Forge.desc("p.Owner");

    static void attempt(String label, int access, String user, String superclass, Consumer<CodeBuilder> code) {
        Forge forge = new Forge("forge");
        forge.type("p.Owner").method("m", access).method("s", access | ACC_STATIC)
                .with(c -> c.withField("f", CD_Object, access).withField("g", CD_Object, access | ACC_STATIC));
        forge.type("q.Sibling").extend("p.Owner");
        forge.type(user).extend(superclass).run(code);
        Forge.show(label + " " + access + " from " + user, () -> forge.run(user));
    }

    public static void main(String[] args) {
        String[][] users = {{"p.Neighbour", "java.lang.Object"}, {"q.Stranger", "java.lang.Object"}, {"q.Child", "p.Owner"}};
        ClassDesc sibling = Forge.desc("q.Sibling");
        for (int access : new int[] {ACC_PUBLIC, ACC_PROTECTED, 0, ACC_PRIVATE}) {
            for (String[] user : users) {
                String receiver = user[1].equals("p.Owner") ? user[0] : "p.Owner";
                attempt("static field", access, user[0], user[1], code -> code.getstatic(OWNER, "g", CD_Object));
                attempt("static method", access, user[0], user[1], code -> code.invokestatic(sibling, "s", Forge.GETTER));
                attempt("field", access, user[0], user[1],
                        code -> Forge.construct(code, receiver).getfield(OWNER, "f", CD_Object));
                attempt("method", access, user[0], user[1],
                        code -> Forge.construct(code, receiver).invokevirtual(OWNER, "m", Forge.GETTER));
                attempt("through a sibling", access, user[0], user[1],
                        code -> Forge.construct(code, "q.Sibling").invokevirtual(sibling, "m", Forge.GETTER));
            }
        }

        Forge forge = new Forge("forge");
        forge.type("p.Secret").flags(0);
        forge.type("q.Class").run(code -> code.ldc(Forge.desc("p.Secret").arrayType()));
        forge.type("q.Type").run(code -> code.ldc(MethodTypeDesc.of(CD_void, Forge.desc("p.Secret"))));
        forge.type("q.Internal").run(code -> code.ldc(Forge.desc("jdk.internal.misc.Unsafe")));
        forge.type("q.Clone").run(code -> code.iconst_1().anewarray(CD_String)
                .invokevirtual(CD_String.arrayType(), "clone", Forge.GETTER).invokevirtual(CD_Object, "getClass", MethodTypeDesc.of(CD_Class)));
        forge.type("q.Host").method("s", ACC_PRIVATE | ACC_STATIC);
        forge.type("q.Impostor").attribute(NestHostAttribute.of(Forge.desc("q.Host")))
                .run(code -> code.invokestatic(Forge.desc("q.Host"), "s", Forge.GETTER));
        for (String name : new String[] {"q.Class", "q.Type", "q.Internal", "q.Clone", "q.Impostor"}) {
            Forge.show(name, () -> forge.run(name));
            Forge.show(name + " again", () -> forge.run(name));
        }
    }
}
