// flags: --enable-native-access=ALL-UNNAMED
import java.io.IOException;
import java.io.InputStream;

/** Finding and defining classes, registering native methods, and throwing, from native code. */
@SuppressWarnings("restricted")
public class Classes {
    static class Lazy {
        static {
            System.out.println("Lazy is initialised");
        }
    }

    static class Broken {
        static final int VALUE = Integer.parseInt("x");
    }

    static native void run(ClassLoader loader, byte[] lazy, Thread virtual);
    static native int registered();
    static native void rebind(boolean bind);
    static native void recurse();

    public static void main(String[] arguments) throws IOException {
        System.loadLibrary("Classes");
        try (InputStream in = Classes.class.getResourceAsStream("Classes$Lazy.class")) {
            run(new ClassLoader(null) {}, in.readAllBytes(), Thread.ofVirtual().unstarted(() -> {}));
        }
        System.out.println(registered());
        rebind(true);
        System.out.println(registered());
        rebind(false);
        try {
            registered();
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e);
        }
        try {
            recurse();
        } catch (StackOverflowError e) {
            System.out.println(e);
        }
        try {
            System.load("/no/such/library.so");
        } catch (UnsatisfiedLinkError e) {
            System.out.println(e);
        }
    }
}
