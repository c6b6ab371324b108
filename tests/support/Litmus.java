import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Races two actors over many fresh states, and counts the outcomes that the memory model forbids.
 *
 * <p>A control is the same race with the ordering taken out, to show that the race can see the difference. That
 * needs two idle cores and compiled code, so controls run only under -Dcontrols, and -Dmillis gives each race longer.
 */
final class Litmus {
    static final class State {
        int x, y;
        volatile int vx, vy;
        long wide;
        volatile long volatileWide;
        final byte[] bytes = new byte[2];
        byte left, right;
        Object object;
        int r1, r2;
    }

    static final VarHandle X = handle("x", int.class), Y = handle("y", int.class), WIDE = handle("wide", long.class);

    private static final int BATCH = 1024, STRIDE = 16, SPINS = 20_000;
    private static final long NANOS = Long.getLong("millis", 40) * 1_000_000;

    private final AtomicInteger arrivals = new AtomicInteger(), steps = new AtomicInteger();
    private volatile State[] states;

    private Litmus() {}

    static void forbid(String name, Consumer<State> first, Consumer<State> second, Predicate<State> outcome) {
        System.out.println(name + ": " + new Litmus().count(first, second, outcome));
    }

    static void control(String name, Consumer<State> first, Consumer<State> second, Predicate<State> outcome) {
        if (System.getProperty("controls") != null) {
            forbid("  control, " + name, first, second, outcome);
        }
    }

    private long count(Consumer<State> first, Consumer<State> second, Predicate<State> outcome) {
        Thread other = Crew.PLATFORM.start(() -> {
            while (play(second)) { }
        });
        long seen = 0;
        long end = System.nanoTime() + NANOS;
        do {
            State[] batch = new State[BATCH];
            java.util.Arrays.setAll(batch, i -> new State());
            states = batch;
            play(first);
            for (State state : batch) {
                seen += outcome.test(state) ? 1 : 0;
            }
        } while (System.nanoTime() < end);
        states = null;
        meet();
        Crew.await(() -> !other.isAlive());
        return seen;
    }

    private boolean play(Consumer<State> actor) {
        meet();
        State[] batch = states;
        if (batch == null) {
            return false;
        }
        boolean inStep = true;
        for (int i = 0; i < BATCH; i++) {
            if (i % STRIDE == 0) {
                int due = steps.incrementAndGet() + 1 & ~1;
                for (int spin = 0; inStep && steps.get() < due; spin++) {
                    inStep = spin < SPINS; // the other may have no core
                }
            }
            actor.accept(batch[i]);
        }
        meet();
        return true;
    }

    private void meet() {
        int due = arrivals.incrementAndGet() + 1 & ~1;
        Crew.await(() -> arrivals.get() >= due);
    }

    private static VarHandle handle(String name, Class<?> type) {
        try {
            return MethodHandles.lookup().findVarHandle(State.class, name, type);
        } catch (ReflectiveOperationException e) {
            throw new AssertionError(e);
        }
    }
}
