import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** A load must not see a store that was made in answer to a later store of its own thread. */
public class LoadStore {
    static final VarHandle X = Litmus.X, Y = Litmus.Y;
    static final Consumer<Litmus.State> ANSWER = s -> { s.r2 = (int) Y.getAcquire(s); X.setRelease(s, 1); };
    static final Predicate<Litmus.State> CIRCULAR = s -> s.r1 == 1 && s.r2 == 1;

    public static void main(String[] args) {
        Litmus.forbid("volatile", s -> { int r = s.x; s.vy = 1; s.r1 = r; }, s -> { s.r2 = s.vy; s.x = 1; }, CIRCULAR);
        Litmus.forbid("setRelease", s -> { int r = s.x; Y.setRelease(s, 1); s.r1 = r; }, ANSWER, CIRCULAR);
        Litmus.forbid("getAcquire", s -> { int r = (int) X.getAcquire(s); s.y = 1; s.r1 = r; }, ANSWER, CIRCULAR);
        Litmus.forbid("releaseFence",
                s -> { int r = s.x; VarHandle.releaseFence(); s.y = 1; s.r1 = r; }, ANSWER, CIRCULAR);
        Litmus.forbid("acquireFence",
                s -> { int r = s.x; VarHandle.acquireFence(); s.y = 1; s.r1 = r; }, ANSWER, CIRCULAR);
        Litmus.control("written in the forbidden order", s -> { Y.setVolatile(s, 1); s.r1 = s.x; }, ANSWER, CIRCULAR);
    }
}
