import static java.lang.StackWalker.Option.DROP_METHOD_INFO;
import static java.lang.StackWalker.Option.RETAIN_CLASS_REFERENCE;
import static java.lang.StackWalker.Option.SHOW_HIDDEN_FRAMES;
import static java.lang.StackWalker.Option.SHOW_REFLECT_FRAMES;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;

/** StackWalker with each option, over many batches, on virtual threads; and caller-sensitive methods. */
public class StackWalking {
    static final StackWalker CLASSES = StackWalker.getInstance(RETAIN_CLASS_REFERENCE);

    static class Callee {
        static Class<?> caller() {
            return CLASSES.getCallerClass();
        }
    }

    static void describe(long unused, String[] alsoUnused) {
        CLASSES.forEach(frame -> System.out.println(frame + " " + frame.getDescriptor() + " " + frame.getByteCodeIndex()
                + " " + frame.getDeclaringClass().getSimpleName() + " " + frame.isNativeMethod()));
        StackWalker.getInstance(SHOW_REFLECT_FRAMES).forEach(frame -> System.out.println(frame.getMethodName()));
        StackWalker.getInstance(DROP_METHOD_INFO).forEach(frame -> System.out.println(frame.getClassName()));
        Show.value("dropped", () -> StackWalker.getInstance(DROP_METHOD_INFO).walk(Stream::findFirst).get().getMethodName());
        Show.value("not retained", () -> StackWalker.getInstance().walk(Stream::findFirst).get().getDeclaringClass());
        Show.value("lambda shown", () -> StackWalker.getInstance(SHOW_HIDDEN_FRAMES)
                .walk(frames -> frames.anyMatch(frame -> frame.getClassName().contains("$$Lambda"))));
    }

    static long countAt(int depth, StackWalker walker) {
        if (depth > 0) {
            return countAt(depth - 1, walker);
        }
        return walker.walk(frames -> frames.filter(frame -> CLASSES.walk(Stream::findFirst).isPresent()).count());
    }

    public static void main(String[] args) throws Throwable {
        StackWalking.class.getDeclaredMethod("describe", long.class, String[].class).invoke(null, 0L, args);
        for (int depth : new int[] {0, 4, 5, 6, 20, 100}) {
            System.out.println(countAt(depth, CLASSES) + " " + countAt(depth, StackWalker.getInstance(Set.of(), 3)));
        }
        Show.value("after the walk", () -> CLASSES.walk(frames -> frames).count());

        System.out.println(Callee.caller());
        System.out.println(Callee.class.getDeclaredMethod("caller").invoke(null));
        System.out.println(MethodHandles.lookup().findStatic(Callee.class, "caller", MethodType.methodType(Class.class)).invoke());
        System.out.println(MethodHandles.class.getMethod("lookup").invoke(null));
        Show.value("no caller", () -> CLASSES.getCallerClass());

        Thread virtual = Thread.ofVirtual().start(() -> {
            CLASSES.forEach(System.out::println);
            while (!Thread.interrupted()) {
                LockSupport.park();
            }
        });
        while (virtual.getState() != Thread.State.WAITING || !isParkedHere(virtual.getStackTrace())) {
            Thread.sleep(1);
        }
        Stream.of(virtual.getStackTrace()).forEach(System.out::println);
        virtual.interrupt();
        virtual.join();
    }

    static boolean isParkedHere(StackTraceElement[] trace) {
        return trace.length > 3 && trace[3].getClassName().equals("StackWalking");
    }
}
