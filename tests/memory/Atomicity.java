import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Wide values are not torn, neighbours are not disturbed, and no update is lost. */
public class Atomicity {
    static final VarHandle X = Litmus.X, WIDE = Litmus.WIDE, BYTES = MethodHandles.arrayElementVarHandle(byte[].class);

    static void split(Litmus.State s, long value) {
        s.r1 = (int) value;
        s.r2 = (int) (value >> 32);
    }

    public static void main(String[] args) {
        Litmus.forbid("volatile long", s -> s.volatileWide = -1, s -> split(s, s.volatileWide), s -> s.r1 != s.r2);
        Litmus.forbid("opaque long", s -> WIDE.setOpaque(s, -1L), s -> split(s, (long) WIDE.getOpaque(s)),
                s -> s.r1 != s.r2);
        Litmus.forbid("neighbouring fields", s -> s.left++, s -> s.right++, s -> s.left + s.right != 2);
        Litmus.forbid("neighbouring elements", s -> BYTES.getAndAdd(s.bytes, 0, (byte) 1), s -> s.bytes[1]++,
                s -> s.bytes[0] + s.bytes[1] != 2);
        Litmus.forbid("monitor", s -> { synchronized (s) { s.x++; } }, s -> { synchronized (s) { s.x++; } },
                s -> s.x != 2);
        Litmus.forbid("monitor and identity hash", s -> { synchronized (s) { s.r1 = s.hashCode(); } },
                s -> s.r2 = s.hashCode(),
                s -> { synchronized (s) { return s.r1 != s.r2; } });
        Litmus.forbid("getAndAdd and getAndBitwiseOr", s -> X.getAndAdd(s, 1), s -> X.getAndBitwiseOr(s, 2),
                s -> s.x != 3);
        Litmus.control("plain increments", s -> s.x++, s -> s.x++, s -> s.x != 2);
    }
}
