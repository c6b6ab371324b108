/** What the VM makes of some bytes: defines them in a new loader and links them, but runs nothing. */
public final class Verdict extends ClassLoader {
    private Verdict(ClassLoader parent) {
        super(parent);
    }

    public static Class<?> define(byte[] bytes) {
        return define(bytes, Verdict.class.getClassLoader());
    }

    public static Class<?> define(byte[] bytes, ClassLoader parent) {
        return new Verdict(parent).defineClass(null, bytes, 0, bytes.length);
    }

    /** The error, or null. */
    public static Throwable error(byte[] bytes, ClassLoader parent) {
        try {
            link(define(bytes, parent));
            return null;
        } catch (LinkageError | SecurityException error) {
            return error;
        }
    }

    /** Asking for a class's members links it. */
    public static void link(Class<?> type) {
        type.getConstructors();
    }

    /** "accepted", or the error and the first line of its message. */
    public static String of(byte[] bytes) {
        return describe(error(bytes, Verdict.class.getClassLoader()));
    }

    public static String describe(Throwable error) {
        if (error == null)
            return "accepted";
        var text = new StringBuilder(error.getClass().getSimpleName()).append(": ");
        for (char c : String.valueOf(error.getMessage()).toCharArray()) {
            if (c == '\n')
                break;
            text.append(c >= ' ' && c <= '~' ? c : '?');
        }
        return text.toString();
    }
}
