import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.util.function.Consumer;

/** What each invoke instruction runs, or throws, in hierarchies that javac would refuse. */
public class Selection {
    static final Forge FORGE = new Forge("forge");
    static int callers;

    static void run(String label, Consumer<CodeBuilder> code) {
        String name = "Caller" + callers++;
        FORGE.type(name).run(code);
        Forge.show(label, () -> FORGE.run(name));
    }

    static void callInterface(String named, String receiver) {
        run("interface " + named + " on " + receiver,
                code -> Forge.construct(code, receiver).invokeinterface(Forge.desc(named), "m", Forge.GETTER));
    }

    static void callVirtual(String named, String receiver) {
        run("virtual " + named + " on " + receiver,
                code -> Forge.construct(code, receiver).invokevirtual(Forge.desc(named), "m", Forge.GETTER));
    }

    static void callSuper(String superclass, String named, boolean isInterface) {
        String name = "Caller" + callers++;
        Forge.Type type = FORGE.type(name).extend(superclass);
        (isInterface ? type.implement(named) : type).run(
                code -> Forge.construct(code, name).invokespecial(Forge.desc(named), "m", Forge.GETTER, isInterface));
        Forge.show("special " + named + " below " + superclass, () -> FORGE.run(name));
    }

    public static void main(String[] args) {
        FORGE.iface("Abstract").method("m", ACC_PUBLIC | ACC_ABSTRACT);
        FORGE.iface("Narrower").implement("Abstract");
        FORGE.iface("Left").method("m", ACC_PUBLIC);
        FORGE.iface("Right").method("m", ACC_PUBLIC);
        FORGE.iface("Refined").implement("Left").method("m", ACC_PUBLIC);
        FORGE.iface("Diamond").implement("Left", "Refined");
        FORGE.iface("Torn").implement("Left", "Right");
        FORGE.type("Plain").implement("Abstract").method("m", ACC_PUBLIC);
        FORGE.type("Empty").implement("Narrower");
        FORGE.type("Shy").implement("Abstract").method("m", 0);
        FORGE.type("Private").implement("Abstract").method("m", ACC_PRIVATE);
        FORGE.type("Static").implement("Abstract").method("m", ACC_PUBLIC | ACC_STATIC);
        FORGE.type("Both").implement("Left", "Right");
        FORGE.type("Specific").implement("Diamond");
        FORGE.type("Sealed").flags(ACC_PUBLIC | ACC_FINAL).implement("Diamond");
        FORGE.type("Mixed").implement("Abstract", "Left");
        FORGE.type("Base").flags(ACC_PUBLIC | ACC_ABSTRACT).method("m", ACC_PUBLIC | ACC_ABSTRACT);
        FORGE.type("Lazy").extend("Base").implement("Abstract");
        FORGE.type("Middle").extend("Plain").method("m", ACC_PUBLIC);

        for (String receiver : new String[] {"Plain", "Empty", "Shy", "Private", "Static", "Both", "Mixed", "Lazy"}) {
            callInterface("Abstract", receiver);
        }
        callInterface("Narrower", "Plain");
        callInterface("Narrower", "Empty");
        callInterface("Left", "Both");
        callInterface("Left", "Specific");
        callInterface("Diamond", "Specific");
        for (String name : new String[] {"Empty", "Both", "Specific", "Sealed", "Mixed", "Lazy"}) {
            callVirtual(name, name);
        }
        callVirtual("Base", "Lazy");

        callSuper("Middle", "Plain", false);
        callSuper("Specific", "Specific", false);
        callSuper("Both", "Both", false);
        callSuper("Base", "Base", false);
        callSuper("Static", "Static", false);
        for (String name : new String[] {"Left", "Diamond", "Torn", "Abstract"}) {
            callSuper("java.lang.Object", name, true);
        }

        ClassDesc left = Forge.desc("Left");
        for (String receiver : new String[] {"Specific", "Plain"}) {
            run("getClass through an interface on " + receiver,
                    code -> Forge.construct(code, receiver).invokeinterface(left, "getClass", MethodTypeDesc.of(CD_Class)));
            run("equals through an interface on " + receiver, code -> Forge.construct(code, receiver).dup()
                    .invokeinterface(left, "equals", MethodTypeDesc.of(CD_boolean, CD_Object))
                    .invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_boolean)));
        }

        ClassDesc keeper = Forge.desc("Keeper");
        FORGE.iface("Keeper").method("m", ACC_PRIVATE)
                .run(code -> Forge.construct(code, "Plain").invokeinterface(keeper, "m", Forge.GETTER));
        Forge.show("private interface method on a stranger", () -> FORGE.run("Keeper"));
    }
}
