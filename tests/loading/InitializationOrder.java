/** What initialises a class, and which supertypes go first. */
public class InitializationOrder {
    static int log(String text) {
        System.out.println("  " + text);
        return 1;
    }

    interface Root {
        int X = log("Root");

        default void root() {}
    }

    interface Bare extends Root {
        int X = log("Bare");

        static void helper() {}
    }

    interface Left extends Bare {
        int X = log("Left");

        private void left() {}
    }

    interface Right extends Root {
        int X = log("Right");

        default void right() {}
    }

    static class Base implements Right {
        static int inherited = log("Base");
    }

    static class Quiet extends Base {}

    static class Derived extends Quiet implements Left, Right {
        static final int CONSTANT = 7;
        static final String TEXT = "text";
        static int own = log("Derived");
    }

    interface Upper {
        int X = log("Upper");

        default void upper() {}
    }

    interface Lower extends Upper {
        int Y = log("Lower");
    }

    static class Egg {
        static int size = log("Egg sees " + Hen.size) + 1;
    }

    static class Hen {
        static int size = log("Hen sees " + Egg.size) + 2;
    }

    static class Parent {
        static int before = log("Parent begins");
        static Object child = new Child();
        static int after = log("Parent ends");
    }

    static class Child extends Parent {
        static int seen = log("Child sees " + after);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        System.out.println("passive uses");
        Object array = new Derived[1][1];
        log(Derived.CONSTANT + Derived.TEXT + (array instanceof Derived) + Derived.class.getDeclaredFields().length);
        Class.forName(Derived.class.getName(), false, Derived.class.getClassLoader());
        Class.forName(Derived[].class.getName());
        System.out.println("an inherited field");
        Derived.inherited++;
        System.out.println("an instance");
        new Derived();
        log(Derived.class.getDeclaredField("TEXT").get(null) + " " + Derived.class.getDeclaredField("CONSTANT").get(null));
        System.out.println("an interface");
        log("" + Lower.Y);
        System.out.println("a cycle");
        log("" + Egg.size);
        System.out.println("a superclass that uses its subclass, entered from below");
        log("" + Child.seen);
    }
}
