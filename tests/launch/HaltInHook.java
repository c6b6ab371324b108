/** System.exit runs the hooks while other threads go on, and halt overrides its status. */
public class HaltInHook {
    static volatile long spins;

    public static void main(String[] arguments) {
        new Thread(() -> {
            while (true) {
                spins++;
                Thread.yield();
            }
        }).start();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            System.out.println("hook");
            Runtime.getRuntime().halt(7);
        }));
        System.exit(3);
    }
}
