import java.util.ArrayList;
import java.util.List;

/** A notification wakes one waiter, the longest waiting, and is lost neither to an interrupt nor to a timeout. */
public class Notifications {
    static final Object monitor = new Object();
    static int returned;

    static void await(long millis) {
        synchronized (monitor) {
            try {
                monitor.wait(millis);
                returned++;
            } catch (InterruptedException e) {
                // The notification must then go to the other waiter.
            }
        }
    }

    static void raceWithInterrupt(Crew crew, int round) throws Exception {
        returned = 0;
        Thread first = crew.startUntil(Thread.State.WAITING, () -> await(0));
        Thread second = crew.startUntil(Thread.State.WAITING, () -> await(0));
        synchronized (monitor) {
            first.interrupt();
            for (int i = 0; i < round % 8; i++) {
                Thread.yield();
            }
            monitor.notify();
        }
        first.join();
        synchronized (monitor) {
            if (returned == 1 && second.getState() == Thread.State.WAITING) {
                monitor.notify();
            }
        }
        second.join(); // for ever, if the first took the notification and threw
    }

    /** The first has timed out, and cannot return while the monitor is held. */
    static void afterTimeout(Crew crew) throws Exception {
        Thread first = crew.start(() -> await(20));
        Crew.await(() -> first.getState() == Thread.State.TIMED_WAITING || !first.isAlive());
        Thread second = crew.startUntil(Thread.State.WAITING, () -> await(0));
        synchronized (monitor) {
            Crew.await(() -> first.getState() == Thread.State.BLOCKED || !first.isAlive());
            monitor.notify();
        }
        first.join();
        second.join();
    }

    static void oneAtATime(Crew crew) throws Exception {
        List<Thread> waiters = new ArrayList<>();
        for (int i = 0; i < 5; i++) {
            waiters.add(crew.startUntil(Thread.State.WAITING, () -> await(0)));
        }
        for (int i = 0; i < 2; i++) {
            synchronized (monitor) {
                monitor.notify();
            }
            waiters.get(i).join();
            System.out.println(waiters.stream().map(Thread::getState).toList());
        }
        synchronized (monitor) {
            monitor.notifyAll();
        }
        Crew.join(waiters);
    }

    public static void main(String[] args) throws Exception {
        for (Crew crew : Crew.values()) {
            oneAtATime(crew);
            afterTimeout(crew);
            for (int round = 0; round < 24; round++) {
                raceWithInterrupt(crew, round);
            }
            System.out.println(crew + " lost none");
        }
    }
}
