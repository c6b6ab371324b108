/** The VM allocates while it holds the text of a name, and under many methods that the profiler has yet to name. */
public class Naming {
    static class WithRatherALongName {
    }

    static String one(Class<?> cls) {
        return cls.getName();
    }

    static String two(Class<?> cls) {
        return one(cls);
    }

    static String three(Class<?> cls) {
        return two(cls);
    }

    static String four(Class<?> cls) {
        return three(cls);
    }

    static String five(Class<?> cls) {
        return four(cls);
    }

    static String six(Class<?> cls) {
        return five(cls);
    }

    static String seven(Class<?> cls) {
        return six(cls);
    }

    static String eight(Class<?> cls) {
        return seven(cls);
    }

    public static void main(String[] arguments) {
        System.out.println(eight(WithRatherALongName[].class)); // no loader has asked for this name
    }
}
