// flags: -XX:MaxMetaspaceSize=48m
import java.lang.classfile.ClassFile;
import java.lang.constant.MethodTypeDesc;

/** A loader may fail to define a class any number of times, as programs do that probe for optional libraries. */
public class FailedDefinitions {
    static RawClass large(String name) {
        return new RawClass(name).constants("U:" + "x".repeat(60_000));
    }

    static void repeat(Forge loader, String label, String name, RawClass type) {
        byte[] bytes = type.bytes();
        for (int attempt = 0; attempt < 1000; attempt++) {
            try {
                loader.define(name, bytes);
            } catch (LinkageError expected) {
                // Shown below.
            }
        }
        Forge.show(label, () -> loader.define(name, bytes));
    }

    /** Obliges the loader to mean another's class by the name Data. */
    static void constrain(Forge loader) throws ClassNotFoundException {
        Forge other = new Forge("other");
        MethodTypeDesc takesData = Forge.GETTER.insertParameterTypes(0, Forge.desc("Data"));
        other.type("Data");
        other.type("Taker").method("take", takesData, ClassFile.ACC_PUBLIC);
        other.initialize("Data");
        loader.borrow(other, "Taker").type("Overrider").extend("Taker").method("take", takesData, ClassFile.ACC_PUBLIC);
        loader.initialize("Overrider");
    }

    public static void main(String[] args) throws ClassNotFoundException {
        Forge loader = new Forge("probing");
        repeat(loader, "missing superclass", "A", large("A").extending("C:Missing"));
        repeat(loader, "wrong name", "B", large("A"));
        repeat(loader, "malformed", "A", large("A").field(0, "f", "?"));
        repeat(loader, "duplicate", "A", large("A"));
        constrain(loader);
        repeat(loader, "against a constraint", "Data", large("Data"));

        loader.type("Base");
        loader.type("Derived").extend("Base").run(code -> Forge.construct(code, "Derived"));
        Forge.show("afterwards", () -> loader.run("Derived").getClass().getSuperclass());
    }
}
