import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;

/** For tests that run with -Xrace:log=races.log and read their own reports. */
final class RaceLog {
    private static InputStream log;
    private static int failures;

    private RaceLog() {}

    /** Those since the last call. */
    static List<String> reports() throws IOException {
        if (log == null) {
            log = Files.newInputStream(Path.of("races.log"));
        }
        return Arrays.stream(new String(log.readAllBytes()).split("\n\n")).filter(text -> !text.isEmpty()).toList();
    }

    static void require(boolean condition, String what, List<String> reports) {
        if (!condition) {
            failures++;
            System.out.println(what);
            reports.forEach(System.out::println);
        }
    }

    static void requireNone(String what) throws IOException {
        List<String> reports = reports();
        require(reports.isEmpty(), "false report: " + what, reports);
    }

    static void conclude() {
        System.exit(failures == 0 ? 0 : 1);
    }

    /** Orders threads in time, but not by happens-before: opaque accesses make no edge. */
    static final class Turns {
        private final AtomicInteger turn = new AtomicInteger();

        void await(int wanted) {
            while (turn.getOpaque() < wanted) {
                LockSupport.parkNanos(20_000);
            }
        }

        void pass() {
            turn.setOpaque(turn.getOpaque() + 1);
        }
    }
}
