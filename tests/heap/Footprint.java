// weft-only
// modes: default
// flags: -Xmx1g
import java.nio.file.Files;
import java.nio.file.Path;

/** The heap follows what is alive: it stays small under garbage, and shrinks when data is dropped. */
public class Footprint {
    static byte[][] hoard;

    static long residentMegabytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/statm")).split(" ")[1]) * 4096 >> 20;
    }

    static void expect(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError(claim);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Runtime runtime = Runtime.getRuntime();
        long start = residentMegabytes();
        expect(runtime.maxMemory() == 1 << 30, "-Xmx is the limit");
        Garbage.make(1000);
        expect(runtime.totalMemory() < 64 << 20, "garbage does not grow the heap");

        hoard = new byte[10_000][20_000];
        expect(runtime.totalMemory() - runtime.freeMemory() >= 200_000_000, "live data counts as used");
        for (int i = 0; i < hoard.length; i++) {
            hoard[i] = i % 50 == 0 ? hoard[i] : null;
        }
        System.gc();
        expect(runtime.totalMemory() - runtime.freeMemory() < 10 << 20, "what is left has been compacted");
        expect(residentMegabytes() < start + 80, "memory has gone back to the system");
    }
}
