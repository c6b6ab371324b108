#!/bin/sh
# `perf record -g` sees whole Java stacks, also of a virtual thread that has moved, and through a call from C.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

perf record -e cpu-clock -o - true >/dev/null 2>&1 || {
    echo "needs perf, and the right to use it"
    exit 77
}
cat >Deep.java <<'END'
public class Deep {
    static class Late {
        static long value = descend(40);
    }

    static long descend(int depth) {
        if (depth > 0) {
            return descend(depth - 1) + 1;
        }
        Thread.yield();
        return work();
    }

    static long work() {
        long x = 1;
        for (int i = 0; i < 200_000_000; i++) {
            x = x * 6364136223846793005L + i;
        }
        return x;
    }

    public static void main(String[] arguments) throws Exception {
        System.out.println(ProcessHandle.current().pid());
        Thread.ofVirtual().start(() -> descend(40)).join();
        Class.forName("Deep$Late");
    }
}
END
compile Deep.java
perf record -q -e cpu-clock -F 500 -g -o data java -XX:+PreserveFramePointer -XX:+PerfMap Deep >pid
# One line for each sample, oldest frame first.
perf script -i data -F ip,sym | awk 'BEGIN { RS = ""; FS = "\n" }
    { line = ""; for (i = 1; i <= NF; i++) { split($i, word, " "); line = word[2] ";" line }; print line }' >output
rm "/tmp/perf-$(cat pid).map"
printed 'ForkJoinWorkerThread.run;.*Continuation.run;.*Deep.lambda.main.0;(Deep.descend;){41}Deep.work;$'
printed 'JavaMain;.*Deep.main;.*Class.forName;.*Deep.Late.<clinit>;(Deep.descend;){41}Deep.work;$'
