// modes: default
/** The count of processors follows the affinity mask as that changes. */
public class ProcessorCount {
    public static void main(String[] args) throws Exception {
        Runtime.getRuntime().availableProcessors();
        String allowed = java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/status"));
        String first = allowed.replaceAll("(?s).*Cpus_allowed_list:\\s*(\\d+).*", "$1");
        new ProcessBuilder("taskset", "-apc", first, "" + ProcessHandle.current().pid()).start().waitFor();
        System.out.println(Runtime.getRuntime().availableProcessors());
    }
}
