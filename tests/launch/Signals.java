// javac: -XDignore.symbol.file --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
import java.util.concurrent.SynchronousQueue;
import jdk.internal.misc.Signal;

/** Handlers written in Java, the signals that are refused, and the shutdown that SIGTERM starts. */
public class Signals {
    public static void main(String[] arguments) throws InterruptedException {
        SynchronousQueue<String> handled = new SynchronousQueue<>();
        Signal signal = new Signal("USR1");
        Signal.Handler handler = received -> {
            try {
                handled.put(received + " on " + Thread.currentThread().getName());
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        };
        System.out.println(Signal.handle(signal, handler));
        for (int i = 0; i < 3; i++) {
            Signal.raise(signal);
            System.out.println(handled.take());
        }
        System.out.println(Signal.handle(signal, Signal.Handler.SIG_IGN) == handler);

        for (String name : new String[] {"WINCH", "IO", "CHLD", "SEGV", "QUIT", "KILL", "NOPE"}) {
            try {
                System.out.println(name + " " + new Signal(name).getNumber());
                Signal.handle(new Signal(name), received -> {});
            } catch (IllegalArgumentException e) {
                System.out.println(e.getMessage());
            }
        }

        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Signal.raise(new Signal("TERM"));
        Thread.sleep(Long.MAX_VALUE);
    }
}
