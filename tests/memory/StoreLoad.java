import java.lang.invoke.VarHandle;
import java.util.function.Predicate;

/** Each actor stores to one variable and then loads the other. They must not both load zero. */
public class StoreLoad {
    static final VarHandle X = Litmus.X, Y = Litmus.Y;
    static final Predicate<Litmus.State> BOTH_MISS = s -> s.r1 == 0 && s.r2 == 0;

    public static void main(String[] args) {
        Litmus.forbid("volatile", s -> { s.vx = 1; s.r1 = s.vy; }, s -> { s.vy = 1; s.r2 = s.vx; }, BOTH_MISS);
        Litmus.forbid("setVolatile",
                s -> { X.setVolatile(s, 1); s.r1 = (int) Y.getVolatile(s); },
                s -> { Y.setVolatile(s, 1); s.r2 = (int) X.getVolatile(s); }, BOTH_MISS);
        Litmus.forbid("fullFence",
                s -> { s.x = 1; VarHandle.fullFence(); s.r1 = s.y; },
                s -> { s.y = 1; VarHandle.fullFence(); s.r2 = s.x; }, BOTH_MISS);
        Litmus.forbid("compareAndSet and getAndAdd",
                s -> { X.compareAndSet(s, 0, 1); s.r1 = (int) Y.getVolatile(s); },
                s -> { Y.getAndAdd(s, 1); s.r2 = (int) X.getVolatile(s); }, BOTH_MISS);
        Litmus.forbid("one monitor",
                s -> { synchronized (s) { s.x = 1; } synchronized (s) { s.r1 = s.y; } },
                s -> { synchronized (s) { s.y = 1; } synchronized (s) { s.r2 = s.x; } }, BOTH_MISS);
        Litmus.control("release and acquire",
                s -> { X.setRelease(s, 1); s.r1 = (int) Y.getAcquire(s); },
                s -> { Y.setRelease(s, 1); s.r2 = (int) X.getAcquire(s); }, BOTH_MISS);
    }
}
