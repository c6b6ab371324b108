import java.io.IOException;
import java.io.OutputStream;

/** Child processes: their streams, status, signals and failures. */
public class Children {
    public static void main(String[] arguments) throws IOException, InterruptedException {
        ProcessBuilder builder = new ProcessBuilder("sh", "-c", "read line; echo $line $WORD; exit 3");
        builder.environment().put("WORD", "world");
        Process echo = builder.start();
        try (OutputStream in = echo.getOutputStream()) {
            in.write("hello\n".getBytes());
        }
        System.out.println(echo.inputReader().readLine() + " " + echo.waitFor());

        Process sleeper = new ProcessBuilder("sleep", "100").start();
        sleeper.destroy();
        System.out.println(sleeper.waitFor());

        // The VM survives SIGPIPE, but its children must not inherit that.
        System.out.println(new ProcessBuilder("sh", "-c", "kill -PIPE $$").start().waitFor());
        try (OutputStream in = new ProcessBuilder("sh", "-c", "exec sleep 1 <&-").start().getOutputStream()) {
            in.write(new byte[1 << 20]);
        } catch (IOException e) {
            System.out.println("the pipe is broken");
        }

        try {
            new ProcessBuilder("/no/such/program").start();
        } catch (IOException e) {
            System.out.println(e.getMessage());
        }
    }
}
