// flags: -XX:MaxMetaspaceSize=48m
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

    public static void main(String[] args) {
        Forge loader = new Forge("probing");
        repeat(loader, "missing superclass", "A", large("A").extending("C:Missing"));
        repeat(loader, "wrong name", "B", large("A"));
        repeat(loader, "malformed", "A", large("A").field(0, "f", "?"));
        repeat(loader, "duplicate", "A", large("A"));

        loader.type("Base");
        loader.type("Derived").extend("Base").run(code -> Forge.construct(code, "Derived"));
        Forge.show("afterwards", () -> loader.run("Derived").getClass().getSuperclass());
    }
}
