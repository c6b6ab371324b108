// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MutableCallSite;
import java.util.function.Supplier;

/** What optimised code has taken for fixed changes while that code is running. */
public class Assumptions {
    interface Named {
        default int name() {
            return 1;
        }
    }

    interface Renamed extends Named {
        @Override
        default int name() {
            return 2;
        }
    }

    static class Plain implements Named {}

    static class ByDefault extends Plain implements Renamed {}

    abstract static class Root {
        int value() {
            return 1;
        }
    }

    static class Middle extends Root {}

    static class Leaf extends Middle {
        @Override
        int value() {
            return 2;
        }
    }

    /** Its methods get hot while it is being initialised, and see its final field change. */
    static class Slow {
        static final int BEFORE = sum(), LIMIT = Integer.parseInt("3"), AFTER = sum();

        static int limit() {
            return LIMIT;
        }

        static int sum() {
            int sum = 0;
            for (int i = 0; i < 10 * Hot.CALLS; i++) {
                sum += limit();
            }
            return sum;
        }
    }

    /** Its method gets hot before its initialiser fails. */
    static class Doomed {
        static int count;

        static {
            Hot.show("while initialising", i -> touchDoomed() > 0, 0);
            Integer.parseInt("fails");
        }
    }

    private static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 1));
    private static final MethodHandle THROUGH_SITE = SITE.dynamicInvoker();
    private static Plain plain = new Plain();
    private static Middle middle = new Middle();
    private static Runnable change = () -> {};

    private static int touchDoomed() {
        return ++Doomed.count;
    }

    private static int throughSite() {
        try {
            return (int) THROUGH_SITE.invokeExact();
        } catch (Throwable thrown) {
            throw new AssertionError(thrown);
        }
    }

    /** The change is made where no compiler sees it, so that the frame does not trap. */
    private static void changeElsewhere() {
        Thread thread = Thread.ofVirtual().start(change);
        try {
            thread.join();
        } catch (InterruptedException unexpected) {
            throw new AssertionError(unexpected);
        }
    }

    private static void show(String label, Supplier<String> twice, Runnable between) {
        change = () -> {};
        for (int i = 0; i < Hot.CALLS; i++) {
            twice.get();
        }
        change = between;
        System.out.println(label + ": " + twice.get());
    }

    private static Object load(String name) {
        try {
            return Class.forName("Assumptions$" + name).getDeclaredConstructor().newInstance();
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    public static void main(String[] args) {
        show("a default method is overridden by another", () -> {
            int first = plain.name();
            changeElsewhere();
            return first + " " + plain.name();
        }, () -> plain = (Plain) load("ByDefault"));
        show("an inherited method is overridden", () -> {
            int[] virtual = {middle.value()};
            synchronized (virtual) {
                changeElsewhere();
                return virtual[0] + " " + middle.value();
            }
        }, () -> middle = (Middle) load("Leaf"));
        show("a call site gets another target", () -> {
            int first = throughSite();
            changeElsewhere();
            return first + " " + throughSite();
        }, () -> SITE.setTarget(MethodHandles.constant(int.class, 2)));

        System.out.println("a final field is set late: " + Slow.BEFORE + " " + Slow.AFTER + " " + Slow.sum());
        for (int i = 0; i < 2; i++) {
            try {
                touchDoomed();
            } catch (LinkageError failed) {
                System.out.println(failed.getClass().getSimpleName());
            }
        }
    }
}
