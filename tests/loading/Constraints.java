import static java.lang.classfile.ClassFile.*;

import java.lang.constant.MethodTypeDesc;

/** Loaders that share a signature must agree on its classes, whichever loads them first. */
public class Constraints {
    static final MethodTypeDesc TAKES = Forge.GETTER.insertParameterTypes(0, Forge.desc("p.Data"));
    static final MethodTypeDesc TAKES_ARRAY = Forge.GETTER.insertParameterTypes(0, Forge.desc("p.Data").arrayType(2));

    /** A loader with its own p.Data. */
    static Forge withData(String name) {
        Forge forge = new Forge(name);
        forge.type("p.Data");
        return forge;
    }

    /** Gives `user` a class that calls one of `owner`'s with a p.Data. */
    static String connect(Forge user, Forge owner) {
        String service = "Service_" + owner.getName(), client = "Client_" + owner.getName();
        owner.type(service).method("take", TAKES_ARRAY, ACC_PUBLIC | ACC_STATIC);
        user.borrow(owner, service).type(client)
                .run(code -> code.aconst_null().invokestatic(Forge.desc(service), "take", TAKES_ARRAY));
        return client;
    }

    static void calls(int loadedBefore) throws ClassNotFoundException {
        Forge a = withData("a"), b = withData("b");
        String client = connect(a, b);
        if (loadedBefore > 0) {
            a.initialize("p.Data");
        }
        if (loadedBefore > 1) {
            b.initialize("p.Data");
        }
        Forge.show("call with " + loadedBefore + " loaded", () -> a.run(client));
        Forge.show("  a loads", () -> a.initialize("p.Data"));
        Forge.show("  b loads", () -> b.initialize("p.Data"));
    }

    static void chain() throws ReflectiveOperationException {
        Forge a = withData("a"), b = withData("b"), c = withData("c"), d = withData("d");
        a.run(connect(a, b));
        c.run(connect(c, d));
        b.run(connect(b, c));
        Forge.show("chain: d loads", () -> d.initialize("p.Data"));
        Forge.show("  a loads its own", () -> a.initialize("p.Data"));
        Forge.show("  b takes d's", () -> b.borrow(d, "p.Data").initialize("p.Data").getClassLoader().getName());
        Forge e = withData("e");
        Forge.show("  c takes e's", () -> c.borrow(e, "p.Data").initialize("p.Data"));
    }

    static void overriding() throws ClassNotFoundException {
        Forge base = withData("base"), sub = withData("sub").borrow(base, "Base", "Face", "Default");
        base.type("Base").method("take", TAKES, ACC_PUBLIC);
        base.iface("Face").method("take", TAKES, ACC_PUBLIC | ACC_ABSTRACT);
        base.iface("Default").method("take", TAKES, ACC_PUBLIC);
        sub.type("Overrider").extend("Base").method("take", TAKES, ACC_PUBLIC);
        sub.type("Heir").extend("Base").implement("Face");
        sub.type("Implementor").implement("Face").method("take", TAKES, ACC_PUBLIC);
        sub.type("Plain").method("take", TAKES, ACC_PUBLIC);
        sub.type("Adopter").extend("Plain").implement("Face");
        sub.type("Defaulter").implement("Default");
        sub.type("Abstract").flags(ACC_PUBLIC | ACC_ABSTRACT).implement("Face");
        sub.type("Concrete").extend("Abstract").method("take", TAKES, ACC_PUBLIC);
        base.initialize("p.Data");
        sub.initialize("p.Data");
        for (String name : "Overrider Heir Implementor Adopter Defaulter Abstract Concrete Overrider".split(" ")) {
            Forge.show(name + " loads", () -> sub.loadClass(name));
            Forge.show(name + " links", () -> sub.initialize(name));
        }
    }

    /** Defaults that conflict select no method, and so constrain nothing until a subclass settles it. */
    static void conflicts() throws ClassNotFoundException {
        Forge base = withData("base"), sub = withData("sub").borrow(base, "Left");
        base.iface("Left").method("take", TAKES, ACC_PUBLIC);
        sub.iface("Right").method("take", TAKES, ACC_PUBLIC);
        sub.type("Torn").implement("Left", "Right");
        sub.type("Settler").extend("Torn").method("take", TAKES, ACC_PUBLIC);
        base.initialize("p.Data");
        sub.initialize("p.Data");
        Forge.show("Torn links", () -> sub.initialize("Torn"));
        Forge.show("Settler links", () -> sub.initialize("Settler"));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        for (int loadedBefore = 0; loadedBefore <= 2; loadedBefore++) {
            calls(loadedBefore);
        }
        chain();
        overriding();
        conflicts();
    }
}
