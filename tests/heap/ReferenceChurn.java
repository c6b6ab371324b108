// flags: -Xmx96m
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.HashSet;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Objects go back and forth between strong and weak reachability while collections of every kind run. None
 * that is held may be cleared or finalized, and every reference is enqueued exactly once in the end.
 */
public class ReferenceChurn {
    static final int SLOTS = 1000;
    static final AtomicInteger FINALIZED = new AtomicInteger();

    static class Item {
        final int slot;
        final int[] payload = new int[2000];
        volatile boolean finalized;

        Item(int slot) {
            this.slot = payload[1999] = slot;
        }
    }

    static final class FinalizableItem extends Item {
        FinalizableItem(int slot) {
            super(slot);
        }

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            finalized = true;
            FINALIZED.addAndGet(payload[1999] == slot ? 1 : 0);
        }
    }

    record Watch(WeakReference<Item> weak, PhantomReference<Item> phantom) {}

    static final ReferenceQueue<Item> QUEUE = new ReferenceQueue<>();
    static final Set<Reference<Item>> OUTSTANDING = new HashSet<>();

    static void account(Reference<? extends Item> reference) {
        if (!OUTSTANDING.remove(reference) || !reference.refersTo(null)) {
            throw new AssertionError("enqueued twice, or not cleared");
        }
    }

    /** Returns the number of finalizable objects that it made. */
    static int churn(int steps) {
        SplittableRandom random = new SplittableRandom(3);
        Item[] held = new Item[SLOTS];
        Watch[] watches = new Watch[SLOTS];
        int finalizable = 0;
        for (int step = 0; step < steps; step++) {
            int slot = random.nextInt(SLOTS);
            Item item = watches[slot] == null ? null : watches[slot].weak.get();
            if (held[slot] != null && (item != held[slot] || !watches[slot].phantom.refersTo(item))
                    || item != null && (item.finalized || item.payload[1999] != slot)) {
                throw new AssertionError("slot " + slot + " at step " + step);
            }
            if (item == null || random.nextInt(3) == 0) {
                item = step % 8 == 0 ? new FinalizableItem(slot) : new Item(slot);
                finalizable += step % 8 == 0 ? 1 : 0;
                watches[slot] = new Watch(new WeakReference<>(item, QUEUE), new PhantomReference<>(item, QUEUE));
                OUTSTANDING.add(watches[slot].weak);
                OUTSTANDING.add(watches[slot].phantom);
            }
            held[slot] = random.nextInt(4) == 0 ? null : item;
            for (Reference<? extends Item> reference; (reference = QUEUE.poll()) != null; ) {
                account(reference);
            }
        }
        return finalizable;
    }

    /** Argument, for longer runs: the number of steps. */
    public static void main(String[] arguments) throws InterruptedException {
        int finalizable = churn(arguments.length > 0 ? Integer.parseInt(arguments[0]) : 40_000);
        while (!OUTSTANDING.isEmpty()) {
            System.gc();
            for (Reference<? extends Item> reference; (reference = QUEUE.remove(10)) != null; ) {
                account(reference);
            }
        }
        System.out.println("all enqueued; each finalized once: " + (FINALIZED.get() == finalizable));
    }
}
