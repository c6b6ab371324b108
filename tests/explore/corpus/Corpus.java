import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;

/**
 * Small programs that fail under some schedules, each with a correction. {@code Corpus Class.method} runs one, and
 * {@code Corpus Class.method fixed} its twin. With no arguments, lists them.
 */
public class Corpus {
    /** Marks a program: a static method that is told whether to be its corrected twin. */
    @Retention(RetentionPolicy.RUNTIME)
    @interface Fault {
        /** How the verdict begins. A data race is found with -Xrace, and all else without. */
        String value();
    }

    interface Work {
        void run() throws Exception;
    }

    static final String ASSERTION = "uncaught java.lang.AssertionError";
    static final String NULL = "uncaught java.lang.NullPointerException";
    static final String CYCLE = "deadlock$";
    static final String STUCK = "deadlock: every thread waits";
    static final String LIVELOCK = "livelock";
    static final String RACE = "data race";

    public static void main(String[] arguments) throws Throwable {
        if (arguments.length == 0) {
            list(Atomicity.class, Order.class, Deadlocks.class, Signals.class, Virtual.class, Races.class);
            return;
        }
        String[] names = arguments[0].split("\\.");
        try {
            Class.forName(names[0]).getDeclaredMethod(names[1], boolean.class).invoke(null, arguments.length > 1);
        } catch (InvocationTargetException e) {
            throw e.getCause();
        }
    }

    private static void list(Class<?>... groups) {
        for (Class<?> group : groups) {
            for (Method method : group.getDeclaredMethods()) {
                Fault fault = method.getAnnotation(Fault.class);
                if (fault != null) {
                    System.out.println(group.getName() + "." + method.getName() + " " + fault.value());
                }
            }
        }
    }

    static void check(boolean condition) {
        if (!condition) {
            throw new AssertionError();
        }
    }

    static Runnable unchecked(Work work) {
        return () -> {
            try {
                work.run();
            } catch (RuntimeException e) {
                throw e;
            } catch (Exception e) {
                throw new IllegalStateException(e);
            }
        };
    }

    /** Runs each on a thread of its own, and waits for all. */
    static void together(Thread.Builder builder, Work... works) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Work work : works) {
            threads.add(builder.start(unchecked(work)));
        }
        for (Thread thread : threads) {
            thread.join();
        }
    }

    static void together(Work... works) throws InterruptedException {
        together(Thread.ofPlatform(), works);
    }

    static void twice(Work work) throws InterruptedException {
        together(work, work);
    }

    /** The usual correction. */
    static Work lockedIf(boolean fixed, Object lock, Work work) {
        return !fixed ? work : () -> {
            synchronized (lock) {
                work.run();
            }
        };
    }
}
