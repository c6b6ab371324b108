// weft-only
import java.util.concurrent.atomic.AtomicBoolean;

/** A thread gets a monitor in the end, although another takes it again the moment that it has left. */
public class Fairness {
    public static void main(String[] args) throws Exception {
        for (Crew crew : Crew.values()) {
            Object monitor = new Object();
            AtomicBoolean stop = new AtomicBoolean();
            Thread hog = Crew.PLATFORM.startUntil(Thread.State.TIMED_WAITING, () -> {
                while (!stop.get()) {
                    synchronized (monitor) {
                        Thread.sleep(1);
                    }
                }
            });
            for (int i = 0; i < 10; i++) {
                Thread entrant = crew.start(() -> {
                    synchronized (monitor) {
                        monitor.notify();
                    }
                });
                entrant.join(20_000);
                if (entrant.isAlive()) {
                    throw new AssertionError(crew + " starves");
                }
            }
            stop.set(true);
            hog.join();
        }
    }
}
