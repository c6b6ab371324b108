/** Native code may leave monitors in any order and in any frame, and a virtual thread under it keeps its carrier. */
public class NativeLocks {
    static native int enter(Object monitor);

    static native int exit(Object monitor);

    static native void call(Runnable task);

    static final Object a = new Object(), b = new Object();

    static void show(String label) {
        System.out.println(label + ": " + Thread.holdsLock(a) + " " + Thread.holdsLock(b));
    }

    static void disorder() throws Exception {
        enter(a);
        enter(b);
        enter(a);
        exit(a);
        show("one of two entries left");
        b.wait(1);
        exit(a);
        show("the older left first");
        synchronized (b) {
            synchronized (a) {
                enter(a);
            }
        }
        show("entered inside a statement");
        exit(b);
        exit(a);
        show("all left");
        Show.value("once too often", () -> exit(a));
    }

    static int count;

    /** More of them than there are carriers, in one line with threads that have unmounted. */
    static void pinnedAmongUnmounted() throws Exception {
        Crew.Work section = () -> {
            for (int i = 0; i < 200; i++) {
                synchronized (a) {
                    count++;
                }
                Thread.yield();
            }
        };
        Crew.mixed(24, index -> index % 4 != 1 ? section : () -> call(() -> {
            try {
                section.run();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }));
        System.out.println(count);
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        System.loadLibrary("NativeLocks");
        for (Crew crew : Crew.values()) {
            crew.run(NativeLocks::disorder);
        }
        Thread pinned = Crew.VIRTUAL.startUntil(Thread.State.WAITING, () -> call(() -> {
            synchronized (a) {
                Show.effect("a pinned wait", a::wait);
                System.out.println(Thread.interrupted());
            }
        }));
        pinned.interrupt();
        pinned.join();
        pinnedAmongUnmounted();
    }
}
