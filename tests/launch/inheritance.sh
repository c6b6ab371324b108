#!/bin/sh
# What a process inherits, or a library does to it: blocked signals, a low limit on files, and locked memory.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Heir.java <<'JAVA'
import java.lang.foreign.*;

public class Heir {
    static Object garbage;

    static int length(int[] array) {
        return array.length;
    }

    public static void main(String[] arguments) throws Throwable {
        System.out.println(java.nio.file.Files.readString(java.nio.file.Path.of("/proc/self/limits")));

        int currentOnFault = 1 | 4;
        Linker linker = Linker.nativeLinker();
        linker.downcallHandle(linker.defaultLookup().findOrThrow("mlockall"),
                FunctionDescriptor.of(ValueLayout.JAVA_INT, ValueLayout.JAVA_INT)).invoke(currentOnFault);
        garbage = new byte[40 << 20];
        garbage = null;
        System.gc();

        for (int i = 1000; i >= 0; i--) {
            try {
                length(i == 0 ? null : new int[0]);
            } catch (NullPointerException e) {
                System.out.println("null is caught");
            }
        }
        ProcessHandle self = ProcessHandle.current();
        new ProcessBuilder("sh", "-c", "kill " + self.pid()).start();
        Thread.sleep(60_000);
    }
}
JAVA
compile Heir.java

expect 143 python3 -c '
import os, resource, signal, sys
signal.pthread_sigmask(signal.SIG_BLOCK, signal.valid_signals())
resource.setrlimit(resource.RLIMIT_NOFILE, (100, 200))
os.execv(sys.argv[1], sys.argv[1:])
' "$WEFT_HOME/bin/java" -Xmx64m -Xbatch -XX:OptimizeThreshold=100 --enable-native-access=ALL-UNNAMED Heir
printed '^Max open files +200 +200' '^null is caught'
