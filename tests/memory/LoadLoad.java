import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A reader that sees the flag sees the data. It has read the data before, which tempts a compiler to reuse that. */
public class LoadLoad {
    static final VarHandle X = Litmus.X, Y = Litmus.Y;
    static final Consumer<Litmus.State> PUBLISH = s -> { s.x = 1; Y.setRelease(s, 1); };
    static final Predicate<Litmus.State> STALE = s -> s.r1 == 1 && s.r2 == 0;

    public static void main(String[] args) {
        Litmus.forbid("volatile", s -> { s.x = 1; s.vy = 1; }, s -> { s.wide = s.x; s.r1 = s.vy; s.r2 = s.x; }, STALE);
        Litmus.forbid("getAcquire", PUBLISH, s -> { s.wide = s.x; s.r1 = (int) Y.getAcquire(s); s.r2 = s.x; }, STALE);
        Litmus.forbid("compareAndExchangeAcquire", PUBLISH,
                s -> { s.wide = s.x; s.r1 = (int) Y.compareAndExchangeAcquire(s, 1, 2); s.r2 = s.x; }, STALE);
        Litmus.forbid("loadLoadFence", PUBLISH,
                s -> { s.wide = s.x; s.r1 = s.y; VarHandle.loadLoadFence(); s.r2 = s.x; }, STALE);
        Litmus.forbid("acquireFence", PUBLISH,
                s -> { s.wide = s.x; s.r1 = s.y; VarHandle.acquireFence(); s.r2 = s.x; }, STALE);
        Litmus.forbid("monitor", s -> { s.x = 1; synchronized (s) { s.y = 1; } },
                s -> { s.wide = s.x; synchronized (s) { s.r1 = s.y; } s.r2 = s.x; }, STALE);
        Litmus.forbid("opaque loads of one variable", s -> X.setOpaque(s, 1),
                s -> { s.wide = (int) X.getOpaque(s); s.r1 = (int) X.getOpaque(s); s.r2 = (int) X.getOpaque(s); },
                        STALE);
        Litmus.control("plain", PUBLISH, s -> { s.wide = s.x; s.r1 = s.y; s.r2 = s.x; }, STALE);
    }
}
