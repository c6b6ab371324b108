// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.function.Consumer;

/** A loop that synchronises in any way sees another thread's write, however far its other reads are hoisted. */
public class Visibility {
    private static final VarHandle FLAG;

    static {
        try {
            FLAG = MethodHandles.lookup().findVarHandle(Visibility.class, "flag", boolean.class);
        } catch (ReflectiveOperationException missing) {
            throw new AssertionError(missing);
        }
    }

    private final AtomicIntegerArray flags = new AtomicIntegerArray(1);
    private volatile boolean volatileFlag;
    private boolean flag;
    private int message, received;

    private static void await(String label, Consumer<Visibility> loop) throws InterruptedException {
        Visibility shared = new Visibility();
        Thread reader = Thread.ofPlatform().start(() -> loop.accept(shared));
        Thread.sleep(40);
        synchronized (shared) {
            shared.message = 42;
            FLAG.setVolatile(shared, true);
            shared.volatileFlag = true;
            shared.flags.set(0, 1);
        }
        reader.join();
        System.out.println(label + ": " + shared.received);
    }

    public static void main(String[] args) throws InterruptedException {
        await("volatile", v -> {
            int before = v.message;
            while (!v.volatileFlag) {
                before |= v.message;
            }
            v.received = v.message | before;
        });
        await("acquire", v -> {
            int before = v.message;
            while (!(boolean) FLAG.getAcquire(v)) {
                before |= v.message;
            }
            v.received = v.message | before;
        });
        await("opaque, then a fence", v -> {
            int before = v.message;
            while (!(boolean) FLAG.getOpaque(v)) {
                before |= v.message;
            }
            VarHandle.acquireFence();
            v.received = v.message | before;
        });
        await("element", v -> {
            int before = v.message;
            for (int i = 0; v.flags.get(0) == 0; i++) {
                before |= v.message & i;
            }
            v.received = v.message | before;
        });
        await("failing compare-and-set", v -> {
            int before = v.message;
            while (!v.flags.compareAndSet(0, 1, 2)) {
                before |= v.message;
            }
            v.received = v.message | before;
        });
        await("lock", v -> {
            while (v.received == 0) {
                synchronized (v) {
                    v.received = v.message;
                }
            }
        });
    }
}
