import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.util.function.Supplier;

/** A trace that has not been looked at yet keeps the classes of its frames loaded, and only until it dies. */
public class TraceKeepsClasses {
    public static class Source implements Supplier<Throwable> {
        public Source() {}

        @Override
        public Throwable get() {
            return new Throwable();
        }
    }

    static Throwable kept;

    static WeakReference<ClassLoader> throwFromOwnLoader() throws Exception {
        URL[] path = {TraceKeepsClasses.class.getProtectionDomain().getCodeSource().getLocation()};
        try (URLClassLoader loader = new URLClassLoader("own", path, null)) {
            Object source = loader.loadClass(Source.class.getName()).getConstructor().newInstance();
            kept = (Throwable) ((Supplier<?>) source).get();
            return new WeakReference<>(loader);
        }
    }

    public static void main(String[] args) throws Exception {
        WeakReference<ClassLoader> loader = throwFromOwnLoader();
        System.gc();
        System.out.println(!loader.refersTo(null) + " " + kept.getStackTrace()[0]);
        kept = null;
        for (int i = 0; i < 10 && !loader.refersTo(null); i++) {
            System.gc();
        }
        System.out.println(!loader.refersTo(null));
    }
}
