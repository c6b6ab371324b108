// flags: --enable-native-access=ALL-UNNAMED -Xmx64m
/** Local, global and weak references, local frames, and monitors. */
@SuppressWarnings("restricted")
public class References {
    static native void kinds(Object argument);
    static native void frames();
    static native int shuffle(int seed, int depth);
    static native void churn();
    static native int enter(Object monitor);
    static native int exit(Object monitor);

    static void monitors() {
        Object inner = new Object();
        Object outer = new Object();
        synchronized (outer) {
            enter(inner);
            enter(outer);
        }
        System.out.println(Thread.holdsLock(inner) + " " + Thread.holdsLock(outer));
        exit(inner);
        exit(outer);
        System.out.println(Thread.holdsLock(inner) + " " + Thread.holdsLock(outer));
    }

    public static void main(String[] arguments) {
        System.loadLibrary("References");
        kinds("argument");
        frames();
        System.out.println("wrong references: " + shuffle(1, 3));
        churn();
        for (int i = 0; i < 3; i++) {
            monitors();
        }
        try {
            exit(new Object());
        } catch (IllegalMonitorStateException e) {
            System.out.println(e.getClass());
        }
    }
}
