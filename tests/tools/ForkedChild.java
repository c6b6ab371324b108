// weft-only
// modes: default
// flags: -Djdk.attach.allowAttachSelf
import com.sun.tools.attach.VirtualMachine;
import java.nio.file.Files;
import java.nio.file.Path;

/** A child that native code forks runs the exit handlers, which must leave the parent's files alone. */
public class ForkedChild {
    static native int forkAndExit(int status);

    @SuppressWarnings("restricted")
    public static void main(String[] arguments) throws Exception {
        System.loadLibrary("ForkedChild");
        String pid = Long.toString(ProcessHandle.current().pid());
        Path counters = Path.of("/tmp/hsperfdata_" + System.getProperty("user.name"), pid);
        Path socket = Path.of("/tmp/.java_pid" + pid);
        while (!Files.exists(counters) || Files.size(counters) == 0) {
            Thread.sleep(20);
        }
        VirtualMachine.attach(pid).detach();

        if (forkAndExit(7) != 7 || !Files.exists(counters) || !Files.exists(socket)) {
            throw new AssertionError("counters " + Files.exists(counters) + ", socket " + Files.exists(socket));
        }
    }
}
