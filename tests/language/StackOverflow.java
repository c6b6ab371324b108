import java.lang.reflect.InvocationTargetException;
import java.util.concurrent.locks.ReentrantLock;

/** A stack overflow is an ordinary error, however the recursion goes, and leaves the thread usable. */
public class StackOverflow {
    static final Object MONITOR = new Object();
    static final ReentrantLock LOCK = new ReentrantLock();
    static int entered, left;

    static long plain(long a, double b, Object c) {
        return plain(a + 1, b, c) + 1;
    }

    static void unwinding() {
        entered++;
        try {
            synchronized (MONITOR) {
                unwinding();
            }
        } finally {
            left++;
        }
    }

    static void reflective() throws Throwable {
        try {
            StackOverflow.class.getDeclaredMethod("reflective").invoke(null);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    static void walking() {
        StackWalker.getInstance().walk(frames -> {
            walking();
            return null;
        });
    }

    /** Does a little work at each of the deepest levels in turn, until there is room for it. */
    static int atTheEdge() {
        try {
            return atTheEdge();
        } catch (StackOverflowError e) {
            LOCK.lock();
            LOCK.unlock();
            return Integer.toString(12345).length();
        }
    }

    static void expectOverflow(String name, Show.Statement recursion) {
        try {
            recursion.execute();
        } catch (Throwable thrown) {
            System.out.println(name + " " + thrown + " " + (thrown.getStackTrace().length > 20));
        }
    }

    static void all() {
        expectOverflow("plain", () -> plain(0, 0, null));
        expectOverflow("unwinding", StackOverflow::unwinding);
        System.out.println((entered == left) + " " + Thread.holdsLock(MONITOR));
        expectOverflow("reflective", StackOverflow::reflective);
        expectOverflow("through the VM", StackOverflow::walking);
    }

    public static void main(String[] args) throws InterruptedException {
        all();
        Thread.ofPlatform().stackSize(300_000).start(StackOverflow::all).join();
        Thread.ofVirtual().start(() -> expectOverflow("virtual", () -> plain(0, 0, null))).join();
        LOCK.lock();
        System.out.println(atTheEdge());
    }
}
