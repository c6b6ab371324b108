// flags: --enable-preview
// javac: --enable-preview --release 25 -Xlint:-preview
import java.util.concurrent.StructuredTaskScope;

/** Scoped values and thread locals follow a virtual thread from carrier to carrier, and into its subtasks. */
public class Scopes {
    static final ScopedValue<Integer> scoped = ScopedValue.newInstance();
    static final ThreadLocal<Integer> local = new ThreadLocal<>();

    static int sum(int depth) throws InterruptedException {
        int mine = scoped.get();
        local.set(mine);
        Thread.yield();
        if (depth == 0) {
            return scoped.get() + local.get();
        }
        try (var scope = StructuredTaskScope.<Integer>open()) {
            var left = scope.fork(() -> sum(depth - 1));
            var right = scope.fork(() -> ScopedValue.where(scoped, mine + depth).call(() -> sum(depth - 1)));
            scope.join();
            return left.get() + right.get() + scoped.get() - local.get();
        }
    }

    static void cancel() throws InterruptedException {
        try (var scope = StructuredTaskScope.<Object>open()) {
            scope.fork(() -> {
                synchronized (local) {
                    local.wait();
                }
                return null;
            });
            scope.fork(() -> {
                throw new IllegalStateException("failed");
            });
            scope.join();
        }
    }

    public static void main(String[] args) throws Exception {
        System.out.println(ScopedValue.where(scoped, 1).call(() -> sum(7)));
        Crew.VIRTUAL.run(() -> System.out.println(scoped.isBound() + " " + local.get()));
        Show.effect("a failure cancels the rest", Scopes::cancel);
    }
}
