// weft-only
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;

/** An OS thread serves one Thread after another, nothing carries over, and one that ran native code does not. */
public class Pool {
    static final com.sun.management.ThreadMXBean bean =
            (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
    static final Set<Path> osThreads = new HashSet<>();
    static final long WORK = 40_000_000;

    static native void blockSignal();

    static native boolean isSignalBlocked();

    static void check(boolean condition, String claim) {
        if (!condition) {
            throw new AssertionError(claim);
        }
    }

    static Path osThread() throws Exception {
        return Path.of("/proc").resolve(Files.readSymbolicLink(Path.of("/proc/thread-self")));
    }

    static void checkFresh() {
        long time = bean.getCurrentThreadCpuTime();
        long allocated = bean.getCurrentThreadAllocatedBytes();
        check(time < WORK, "CPU time carried over");
        check(allocated < 2 << 20, "allocation carried over");
        check(bean.getCurrentThreadUserTime() < WORK, "user time carried over");
        check(!Thread.interrupted(), "an interrupt carried over");
        long start = System.nanoTime();
        LockSupport.parkNanos(5_000_000);
        check(System.nanoTime() - start >= 5_000_000, "a permit carried over");
    }

    static void leaveTraces() {
        Garbage.make(4);
        Crew.await(() -> bean.getCurrentThreadCpuTime() > WORK);
        Thread.currentThread().setName("changed");
        Thread.currentThread().interrupt();
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        System.loadLibrary("Pool");
        bean.getCurrentThreadAllocatedBytes();
        for (int i = 0; i < 3; i++) {
            Crew.PLATFORM.run(() -> {
                checkFresh();
                String name = Files.readString(osThread().resolve("comm")).strip();
                check(name.equals(Thread.currentThread().getName()), "the name is " + name);
                osThreads.add(osThread());
                leaveTraces();
            });
        }
        check(osThreads.size() < 3, "no OS thread served twice");

        Crew.PLATFORM.run(Pool::blockSignal);
        Crew.PLATFORM.run(() -> check(!isSignalBlocked(), "a signal mask carried over"));
        for (Path osThread : osThreads) {
            while (Files.exists(osThread)) {
                Thread.sleep(10);
            }
        }
    }
}
