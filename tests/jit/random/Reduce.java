import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.tools.ToolProvider;

/**
 * Reduce SOURCE SEED CLASSES JAVA FLAG... cuts statements out of a program's source, for as long as it still behaves
 * differently under those flags than under -Xint.
 */
record Reduce(Path source, String seed, String classes, String java, List<String> flags) {
    private static final int SECONDS = 10;

    public static void main(String[] args) throws Exception {
        new Reduce(Path.of(args[0]), args[1], args[2], args[3], List.of(args).subList(4, args.length)).run();
    }

    private void run() throws Exception {
        List<String> lines = Files.readAllLines(source);
        if (!differs(lines)) {
            throw new IllegalArgumentException("alone, the program does not differ from the interpreter's run");
        }
        for (int before = 0; lines.size() != before;) {
            before = lines.size();
            for (int start = lines.size() - 1; start >= 0; start--) {
                for (List<String> candidate : cuts(lines, start)) {
                    if (differs(candidate)) {
                        lines = candidate;
                        break;
                    }
                }
            }
        }
        Files.write(source, lines);
    }

    /** Without the statement that starts at that line, and with only its body. */
    private static List<List<String>> cuts(List<String> lines, int start) {
        if (start >= lines.size()) {
            return List.of();
        }
        int end = start;
        for (int depth = nesting(lines.get(end)); depth > 0;) {
            depth += nesting(lines.get(++end));
        }
        List<String> without = new ArrayList<>(lines), opened = new ArrayList<>(lines);
        without.subList(start, end + 1).clear();
        if (end == start) {
            return nesting(lines.get(start)) < 0 ? List.of() : List.of(without);
        }
        opened.remove(end);
        opened.remove(start);
        return List.of(without, opened);
    }

    private static int nesting(String line) {
        return line.endsWith("{") ? 1 : line.endsWith("}") ? -1 : 0;
    }

    private boolean differs(List<String> lines) throws Exception {
        Files.write(source, lines);
        Files.deleteIfExists(source.resolveSibling("P" + seed + ".class"));
        OutputStream silence = OutputStream.nullOutputStream();
        String[] arguments = {"-proc:none", "-cp", classes, source.toString()};
        if (ToolProvider.getSystemJavaCompiler().run(null, silence, silence, arguments) != 0) {
            return false;
        }
        String expected = output(List.of("-Xint"));
        return expected.startsWith(seed + " ") && !expected.equals(output(flags));
    }

    private String output(List<String> options) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(java, "-cp", classes + ":" + source.getParent(), "Program", seed, "1"));
        command.addAll(1, options);
        Path log = source.resolveSibling("output");
        Process process = new ProcessBuilder(command).directory(source.getParent().toFile()).redirectErrorStream(true)
                .redirectOutput(log.toFile()).start();
        process.waitFor(SECONDS, TimeUnit.SECONDS);
        process.destroyForcibly().waitFor();
        return Files.readString(log);
    }
}
