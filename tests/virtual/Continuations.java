// flags: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
// javac: --add-exports=java.base/jdk.internal.vm=ALL-UNNAMED
import java.util.Arrays;
import jdk.internal.vm.Continuation;
import jdk.internal.vm.ContinuationScope;

/** Continuations as the JDK's internal class offers them: nested, pinned, failing, and moved between threads. */
public class Continuations {
    private static final ContinuationScope OUTER = new ContinuationScope("outer");
    private static final ContinuationScope INNER = new ContinuationScope("inner");

    private static void drain(String name, Continuation continuation) {
        for (int run = 1; !continuation.isDone(); run++) {
            continuation.run();
            System.out.println(name + " after run " + run);
        }
    }

    private static void tryToYield(String why) {
        try {
            Continuation.yield(OUTER);
            System.out.println(why + ": yielded");
        } catch (IllegalStateException pinned) {
            System.out.println(why + ": " + pinned.getMessage());
        }
    }

    public static void main(String[] args) throws InterruptedException {
        drain("outer", new Continuation(OUTER, () -> drain("inner", new Continuation(INNER, () -> {
            Continuation.yield(INNER);
            Continuation.yield(OUTER);
            Continuation.yield(INNER);
        }))));

        drain("pins", new Continuation(OUTER, () -> {
            Continuation.pin();
            tryToYield("critical section");
            Continuation.unpin();
            tryToYield("free");
        }));

        Continuation failing = new Continuation(OUTER, () -> {
            Continuation.yield(OUTER);
            throw new ArithmeticException("from within");
        });
        failing.run();
        System.out.println(Arrays.stream(failing.getStackTrace()).map(StackTraceElement::getClassName)
                .filter(name -> name.startsWith("Continuations")).toList());
        Thread other = Thread.ofPlatform().start(() -> {
            try {
                failing.run();
            } catch (ArithmeticException expected) {
                System.out.println(expected.getMessage() + ", done: " + failing.isDone());
            }
        });
        other.join();
    }
}
