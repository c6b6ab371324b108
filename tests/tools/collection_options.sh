#!/bin/sh
# The options that change what System.gc does, and that write files around a collection or at exit.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Tidy.java <<'JAVA'
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

public class Tidy {
    static Object held;

    public static void main(String[] arguments) {
        System.out.println("pid " + ProcessHandle.current().pid());
        List<long[]> kept = new ArrayList<>();
        try {
            while (arguments.length > 0) {
                kept.add(new long[1000]);
            }
        } catch (OutOfMemoryError e) {
            return;
        }
        for (int i = 0; i < 100_000; i++) {
            held = new int[1];
        }
        held = new byte[8 << 20];
        var weak = new WeakReference<>(held);
        System.gc();
        held = null;
        System.gc();
        System.out.println("cleared " + weak.refersTo(null));
    }
}
JAVA
compile Tidy.java

expect 0 java -Xmx64m -XX:+ExplicitGCInvokesConcurrent -Xlog:gc -XX:+DumpPerfMapAtExit Tidy
printed '\(System.gc\(\)\)' 'Pause Remark' '^cleared true$'
not_printed 'Pause Full|warning'
mv "/tmp/perf-$(sed -n 's/^pid //p' output).map" map
[ "$(uname -m)" != x86_64 ] || grep -q ' Tidy.main ' map

expect 0 java -Xmx64m -XX:+HeapDumpBeforeFullGC -XX:+HeapDumpAfterFullGC -XX:HeapDumpPath=dump Tidy
[ "$(find dump* -size +8M | paste -sd" ")" = 'dump dump.1 dump.2' ]
[ -s dump.3 ]

# The collector's own full collections, as the heap fills up.
mkdir packed
expect 0 java -Xmx16m -XX:+HeapDumpBeforeFullGC -XX:+HeapDumpAfterFullGC -XX:FullGCHeapDumpLimit=2 \
    -XX:HeapDumpGzipLevel=1 -XX:HeapDumpPath=packed -XX:+VerifyHeap Tidy fill
name=packed/java_pid$(sed -n 's/^pid //p' output).hprof.gz
[ "$(echo packed/*)" = "$name $name.1" ]
[ "$(gunzip <"$name" | wc -c)" -gt 8000000 ]
