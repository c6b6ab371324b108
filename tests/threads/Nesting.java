/** Monitors nest to any depth, a wait gives up every level and gets it back, and only an owner may wait. */
public class Nesting {
    static final Object[] monitors = {new Object(), Nesting.class, new int[0]};

    static void nest(int depth, Crew.Work innermost) throws Exception {
        if (depth == 0) {
            innermost.run();
            return;
        }
        Object monitor = monitors[depth % monitors.length];
        synchronized (monitor) {
            nest(depth - 1, innermost);
            if (!Thread.holdsLock(monitor)) {
                throw new AssertionError("lost at depth " + depth);
            }
        }
    }

    static void distinct(int count) {
        if (count > 0) {
            synchronized (new Object()) {
                distinct(count - 1);
            }
        }
    }

    static void overflow(Object monitor) {
        synchronized (monitor) {
            overflow(monitor);
        }
    }

    static String held() {
        return Thread.holdsLock(monitors[0]) + " " + Thread.holdsLock(monitors[1])
                + " " + Thread.holdsLock(monitors[2]);
    }

    public static void main(String[] args) throws Exception {
        for (Crew crew : Crew.values()) {
            Thread waiter = crew.startUntil(Thread.State.WAITING, () -> {
                nest(1500, () -> {
                    monitors[0].wait();
                    System.out.println("after the wait: " + held());
                });
                Show.effect("unwound", () -> nest(100, () -> {
                    throw new IllegalStateException();
                }));
                distinct(1500);
                Show.effect("overflow", () -> overflow(monitors[0]));
                System.out.println("at the end: " + held());
            });
            synchronized (monitors[0]) {
                System.out.println("meanwhile: " + held());
                Show.effect("notify of another's", monitors[1]::notify);
                Show.effect("notifyAll of another's", monitors[1]::notifyAll);
                Show.effect("wait on another's", monitors[1]::wait);
                monitors[0].notify();
            }
            waiter.join();
            nest(3, () -> System.out.println("free again: " + held()));
        }
        Show.value("holdsLock(null)", () -> Thread.holdsLock(null));
    }
}
