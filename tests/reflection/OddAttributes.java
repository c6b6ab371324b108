import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.attribute.*;
import java.lang.constant.MethodTypeDesc;
import java.util.List;
import java.util.Optional;

/** Reflection on classes whose attributes are stale or disagree. */
public class OddAttributes {
    static InnerClassesAttribute inner(String inner, String outer) {
        return InnerClassesAttribute.of(InnerClassInfo.of(Forge.desc(inner), Optional.ofNullable(outer).map(Forge::desc), Optional.of("Simple"), ACC_STATIC));
    }

    public static void main(String[] args) {
        Forge forge = new Forge("forge");
        forge.type("Outer").attribute(inner("Gone", "Outer"));
        forge.type("Claimant").attribute(inner("Claimant", "Outer"));
        forge.type("Orphan").attribute(inner("Orphan", "Gone"));
        forge.type("Local").attribute(inner("Local", null))
                .attribute(EnclosingMethodAttribute.of(Forge.desc("Outer"), Optional.of("gone"), Optional.of(MTD_void)));
        forge.type("Sealed").attribute(PermittedSubclassesAttribute.ofSymbols(Forge.desc("Gone"), Forge.desc("Outer")));
        forge.type("Stale").method("m", MethodTypeDesc.of(Forge.desc("Gone")), ACC_ABSTRACT)
                .with(c -> c.withField("f", Forge.desc("Gone"), 0));
        forge.type("Pretender").attribute(RecordAttribute.of(RecordComponentInfo.of("x", CD_int)));
        forge.type("Miscounted").with(c -> c.withMethod("m", MTD_void, ACC_NATIVE,
                m -> m.with(MethodParametersAttribute.of(MethodParameterInfo.ofParameter(Optional.empty(), 0)))));
        forge.type("Unverifiable").run(code -> code.iconst_0());

        for (String name : List.of("Claimant", "Orphan", "Local")) {
            Forge.show(name + " declared in", () -> forge.loadClass(name).getDeclaringClass());
            Forge.show(name + " simple name", () -> forge.loadClass(name).getSimpleName());
        }
        Forge.show("enclosing", () -> forge.loadClass("Local").getEnclosingMethod());
        Forge.show("members", () -> forge.loadClass("Outer").getDeclaredClasses());
        Forge.show("permitted", () -> List.of(forge.loadClass("Sealed").getPermittedSubclasses()));
        Forge.show("methods", () -> forge.loadClass("Stale").getDeclaredMethods());
        Forge.show("public methods", () -> forge.loadClass("Stale").getMethods().length);
        Forge.show("fields", () -> forge.loadClass("Stale").getDeclaredFields());
        Forge.show("record", () -> forge.loadClass("Pretender").getRecordComponents());
        Forge.show("parameters", () -> forge.loadClass("Miscounted").getDeclaredMethod("m").getParameters());
        try {
            forge.loadClass("Unverifiable").getDeclaredFields();
        } catch (VerifyError | ClassNotFoundException e) {
            System.out.println(e.getClass());
        }
    }
}
