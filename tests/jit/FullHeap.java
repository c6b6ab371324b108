// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// flags: -Xmx24m
// modes: default compile

/** When the heap is full, optimised frames still run their handlers, although they have put off making objects. */
public class FullHeap {
    record Link(Link next, Object load) {}

    private static final Object LOCK = new Object();
    private static Link chain;
    private static int caught, finished;

    /** Link is allocated only after its arguments. */
    private static void growCatching(int links) {
        try {
            for (int i = 0; i < links; i++) {
                synchronized (LOCK) {
                    chain = new Link(chain, new long[30]);
                }
            }
        } catch (OutOfMemoryError full) {
            caught++;
        } finally {
            finished++;
        }
    }

    /** Is made only for a handler, which keeps it. */
    private static final class Note {
        Note next;
        long a, b, c, d, e, f, g, h, i, j, k, l, m, n, o, p, q, r, s, t, u, v, w, x, y, z;
    }

    private static Note notes;
    private static Object sink;

    /** Allocates at the bottom of a recursion. */
    private static void takeNotes(int depth, int length) {
        synchronized (LOCK) {
            Note first = new Note(), second = new Note(), third = new Note(), fourth = new Note();
            try {
                if (depth == 0) {
                    sink = new long[length];
                } else {
                    takeNotes(depth - 1, length);
                }
            } catch (OutOfMemoryError full) {
                first.next = notes;
                second.next = first;
                third.next = second;
                fourth.next = third;
                notes = fourth;
                throw full;
            }
        }
    }

    /** The notes are more than a full heap can be overdrawn by, so some frames cannot run their handlers. */
    private static void keepTooMuch() {
        for (int i = 0; i < Hot.CALLS; i++) {
            takeNotes(1, 1);
        }
        growCatching(Integer.MAX_VALUE);
        try {
            takeNotes(1500, 1_000_000);
        } catch (OutOfMemoryError full) {
            chain = null;
            notes = null;
            System.out.println("locked after too many notes: " + Thread.holdsLock(LOCK));
        }
    }

    public static void main(String[] args) {
        for (int i = 0; i < Hot.CALLS; i++) {
            growCatching(1);
        }
        int escaped = finished = 0;
        for (int i = 0; i < 4; i++) {
            try {
                growCatching(Integer.MAX_VALUE);
            } catch (OutOfMemoryError full) {
                escaped++;
            }
        }
        chain = null;
        System.out.println(caught + " caught, " + escaped + " escaped, " + finished + " finished");
        System.out.println("locked: " + Thread.holdsLock(LOCK));
        keepTooMuch();
    }
}
