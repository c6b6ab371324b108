// modes: default gc
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** No Java code runs, and no brief native call is under way, once exit handlers do. */
public class Halting {
    static native void prepare();

    static native void use(int micros);

    static void startThreadsForEver() {
        use(0);
        Crew.PLATFORM.start(Halting::startThreadsForEver);
    }

    @SuppressWarnings("restricted")
    static void child(String route) throws Exception {
        System.loadLibrary("Halting");
        prepare();
        CountDownLatch running = new CountDownLatch(4);
        for (Crew crew : Crew.values()) {
            for (int micros : new int[] {0, 2000}) {
                crew.start(() -> {
                    running.countDown();
                    for (;; Thread.yield()) {
                        use(micros);
                    }
                });
            }
        }
        startThreadsForEver();
        running.await();
        switch (route) {
            case "exit" -> System.exit(3);
            case "halt" -> Runtime.getRuntime().halt(4);
            default -> {}
        }
    }

    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            child(args[0]);
            return;
        }
        for (String route : List.of("exit", "halt", "return")) {
            Process process = new ProcessBuilder(Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                    "--enable-native-access=ALL-UNNAMED", "-Djava.library.path=" + System.getProperty("java.library.path"),
                    "-cp", System.getProperty("java.class.path"), "Halting", route).inheritIO().start();
            System.out.println(route + " gives " + process.waitFor());
        }
    }
}
