/** The VM outlives main while a thread that is no daemon runs, then runs its hooks, and ignores daemons. */
public class ShutdownOrder {
    static void join(Thread thread) {
        try {
            thread.join();
        } catch (InterruptedException e) {
            throw new AssertionError(e);
        }
    }

    public static void main(String[] arguments) {
        Thread main = Thread.currentThread();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread.ofPlatform().daemon().start(() -> join(Thread.currentThread()));
        new Thread(() -> {
            join(main);
            System.out.println("main is " + main.getState());
        }).start();
        main.setUncaughtExceptionHandler((thread, e) -> System.out.println("uncaught " + e));
        throw new IllegalStateException("the status is 1");
    }
}
