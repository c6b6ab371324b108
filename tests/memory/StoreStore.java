import java.lang.invoke.VarHandle;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Data is stored before its flag. The writer stores it again, which tempts a compiler to drop the first store. */
public class StoreStore {
    static final VarHandle Y = Litmus.Y;
    static final Consumer<Litmus.State> READ = s -> { s.r1 = (int) Y.getAcquire(s); s.r2 = s.x; };
    static final Predicate<Litmus.State> EARLY = s -> s.r1 == 1 && s.r2 == 0;

    static final class Frozen {
        final int value;
        final int[] values;

        Frozen(int value) {
            this.value = value;
            values = new int[] {value};
        }
    }

    static void inspect(Litmus.State s) {
        if (s.object instanceof Frozen frozen) {
            s.r1 = 1;
            s.r2 = frozen.value & frozen.values[0];
        }
    }

    public static void main(String[] args) {
        Litmus.forbid("volatile", s -> { s.x = 1; s.vy = 1; s.x = 2; }, s -> { s.r1 = s.vy; s.r2 = s.x; }, EARLY);
        Litmus.forbid("setRelease", s -> { s.x = 1; Y.setRelease(s, 1); s.x = 2; }, READ, EARLY);
        Litmus.forbid("getAndSetRelease", s -> { s.x = 1; Y.getAndSetRelease(s, 1); s.x = 2; }, READ, EARLY);
        Litmus.forbid("storeStoreFence", s -> { s.x = 1; VarHandle.storeStoreFence(); s.y = 1; s.x = 2; }, READ, EARLY);
        Litmus.forbid("releaseFence", s -> { s.x = 1; VarHandle.releaseFence(); s.y = 1; s.x = 2; }, READ, EARLY);
        Litmus.forbid("final fields", s -> s.object = new Frozen(s.vx + 1), StoreStore::inspect, EARLY);
        Litmus.forbid("default values", s -> s.object = new long[7], s -> {
            if (s.object instanceof long[] array) {
                s.r1 = 1;
                s.r2 = array.length == 7 && array[0] == 0 && array[6] == 0 ? 1 : 0;
            }
        }, EARLY);
        Litmus.control("written in the forbidden order", s -> { Y.setOpaque(s, 1); s.vx = 1; s.x = 1; }, READ, EARLY);
    }
}
