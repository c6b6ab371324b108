/** A failed initialiser is reported once, and remembered for its class and those that waited on it. */
public class InitializationFailure {
    static int fail(RuntimeException e) {
        throw e;
    }

    static class Throws {
        static int value = fail(new IllegalStateException("broken"));
    }

    static class Silent {
        static int value = fail(new ArithmeticException());
    }

    static class Errs {
        static int value;

        static {
            if (value == 0) {
                throw new AssertionError("as it is");
            }
        }
    }

    static class Base {
        static int value = fail(new IllegalArgumentException("base"));
    }

    static class First extends Base {}

    static class Second extends Base {}

    interface Face {
        int VALUE = fail(new UnsupportedOperationException("face"));

        default void act() {}
    }

    static class Implementor implements Face {}

    static class Leaky {
        static int value;

        static {
            leaked = new Leaky();
            fail(new IllegalStateException("leaky"));
        }

        String instance() {
            return "instance methods still run";
        }

        int viaStatic() {
            return value;
        }
    }

    static Leaky leaked;

    static class Bottomless {
        static int value = descend();

        static int descend() {
            return descend() + 1;
        }
    }

    public static void main(String[] args) {
        for (int attempt = 0; attempt < 2; attempt++) {
            Forge.show("exception", () -> Throws.value);
            Forge.show("no message", () -> Class.forName(Silent.class.getName()));
            Forge.show("error", () -> Errs.value);
            Forge.show("first subclass", () -> new First());
            Forge.show("second subclass", () -> new Second());
            Forge.show("interface", () -> new Implementor());
            Forge.show("leaky", () -> new Leaky());
            Forge.show("overflow", () -> Bottomless.value);
        }
        Forge.show("leaked", () -> leaked.instance());
        Forge.show("leaked", () -> leaked.viaStatic());
        try {
            Throws.value++;
        } catch (NoClassDefFoundError e) {
            System.out.println(e.getStackTrace()[0].getMethodName());
            StackTraceElement[] trace = e.getCause().getStackTrace();
            for (int i = 0; i < 3; i++) {
                System.out.println(trace[i].getClassName() + " " + trace[i].getMethodName());
            }
        }
    }
}
