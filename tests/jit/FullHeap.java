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
    }
}
