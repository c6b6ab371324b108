import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** A Thread has what pthread_create would give it from its starter, whichever OS threads have just become free. */
public class Inheritance {
    static final Path SELF = Path.of("/proc/thread-self");

    static native void restrict();

    static native void dropPrivilegesBetween(Runnable action);

    static String state() throws Exception {
        String stat = Files.readString(SELF.resolve("stat"));
        List<String> lines = Files.readAllLines(SELF.resolve("status"));
        return "nice " + stat.substring(stat.lastIndexOf(')') + 2).split(" ")[16]
                + lines.stream().filter(line -> line.matches("(NoNewPrivs|Cpus_allowed|SigBlk):.*")).toList();
    }

    static void compareWithChild(String starter) {
        try {
            String own = state();
            for (int i = 0; i < 2; i++) {
                Crew.PLATFORM.run(() -> System.out.println(starter + ": " + (state().equals(own) ? "same" : state())));
            }
        } catch (Exception e) {
            throw new AssertionError(e);
        }
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws Exception {
        System.loadLibrary("Inheritance");
        Crew.PLATFORM.run(() -> {
            compareWithChild("untouched");
            restrict();
            compareWithChild("restricted");
        });
        compareWithChild("unrelated");
        Crew.PLATFORM.run(() -> dropPrivilegesBetween(() -> compareWithChild("in a callback")));
        compareWithChild("unrelated");
        Crew.PLATFORM.run(() -> {
            compareWithChild("before renice");
            String id = Files.readSymbolicLink(SELF).getFileName().toString();
            new ProcessBuilder("renice", "19", "-p", id).start().waitFor();
            compareWithChild("after renice");
        });
        compareWithChild("unrelated");
    }
}
