// weft-only
// weft-flags: -Xbatch -XX:CompileCommand=quiet -XX:CompileCommand=blackhole,CompileCommands::swallow
// weft-flags: -XX:CompileCommand=dontinline,*Commands.apart([J) -XX:CompileCommand=exclude,CompileCommands,interpreted
// modes: default
import java.lang.management.ManagementFactory;
import java.util.function.IntSupplier;

/** An array that is only passed to a method is not made, unless a command keeps that method from being inlined. */
public class CompileCommands {
    static void swallow(long number, double fraction, Object object) {}

    static int apart(long[] array) {
        return array.length;
    }

    static int interpreted(long[] array) {
        return array.length;
    }

    static int inlined(long[] array) {
        return array.length;
    }

    static void check(boolean allocates, IntSupplier work) {
        var threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        long before = 0;
        for (int i = 0; i < 200_000; i++) {
            before = i == 100_000 ? threads.getCurrentThreadAllocatedBytes() : before;
            work.getAsInt();
        }
        if (threads.getCurrentThreadAllocatedBytes() - before > 1_000_000 != allocates) {
            throw new AssertionError();
        }
    }

    public static void main(String[] args) {
        check(false, () -> inlined(new long[2]));
        check(true, () -> apart(new long[2]));
        check(true, () -> interpreted(new long[2]));
        check(true, () -> {
            swallow(args.length * 3L, Math.sqrt(args.length), new long[2]);
            return 0;
        });
    }
}
