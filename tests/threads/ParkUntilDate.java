// weft-only
// modes: default
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.LockSupport;

/** A test may not set the clock, so this asks the kernel which clock a thread in parkUntil waits on. */
public class ParkUntilDate {
    static final int FUTEX_CLOCK_REALTIME = 256;

    static boolean waitsOnWallClock(Path thread) {
        try {
            String[] call = Files.readString(thread.resolve("syscall")).split(" ");
            return call.length > 2 && (Long.decode(call[2]) & FUTEX_CLOCK_REALTIME) != 0;
        } catch (java.io.IOException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] args) throws Exception {
        long date = System.currentTimeMillis() + 30;
        LockSupport.parkUntil(date);
        if (System.currentTimeMillis() < date) {
            throw new AssertionError("woke early");
        }
        CompletableFuture<Path> parked = new CompletableFuture<>();
        Crew.PLATFORM.startUntil(Thread.State.TIMED_WAITING, () -> {
            parked.complete(Path.of("/proc").resolve(Files.readSymbolicLink(Path.of("/proc/thread-self"))));
            LockSupport.parkUntil(date + 3_600_000);
        });
        Crew.await(() -> waitsOnWallClock(parked.join()));
    }
}
