#!/bin/sh
# The JDK's own jfr tool, on recordings of programs whose answer is known.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Known.java <<'JAVA'
import java.lang.management.*;

public class Known {
    static final Object lock = new Object();
    static Object kept;
    static int sum;

    static int heavy(int x) {
        for (int i = 0; i < 90_000; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static int light(int x) {
        for (int i = 0; i < 10_000; i++) x = x * 31 + (x >>> 7);
        return x;
    }

    static void greedy() {
        for (int i = 0; i < 900; i++) kept = new byte[1000];
    }

    static void modest() {
        for (int i = 0; i < 100; i++) kept = new byte[1000];
    }

    static void queue() {
        synchronized (lock) {
            sum++;
        }
    }

    static void pinned() {
        java.util.concurrent.locks.LockSupport.parkNanos(50_000_000);
    }

    // A class loader runs under a frame of the VM's.
    static class Slow extends ClassLoader {
        protected Class<?> loadClass(String name, boolean resolve) {
            pinned();
            return Object.class;
        }
    }

    public static void main(String[] arguments) throws Exception {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        for (long end = threads.getCurrentThreadCpuTime() + 1_500_000_000; threads.getCurrentThreadCpuTime() < end;) {
            for (int i = 0; i < 20; i++) sum = light(heavy(sum + 1));
        }
        for (int i = 0; i < 1000; i++) {
            greedy();
            modest();
        }
        for (int i = 0; i < 3; i++) {
            Thread rival = new Thread(Known::queue);
            synchronized (lock) {
                rival.start();
                while (rival.getState() != Thread.State.BLOCKED) Thread.yield();
                Thread.sleep(50);
            }
            rival.join();
        }
        for (int i = 0; i < 2; i++) {
            Thread.startVirtualThread(() -> {
                try {
                    Class.forName("Absent", false, new Slow());
                } catch (ClassNotFoundException expected) {
                }
            }).join();
        }
        System.gc();
    }
}
JAVA
compile Known.java
more='jdk.Compilation#threshold=0ms,jdk.CPUTimeSample#enabled=true'
expect 0 java -Xmx64m -Xlog:gc:file=gc.log "-XX:StartFlightRecording:filename=known.jfr,settings=profile,$more" Known
printed 'Started recording 1'

stock_jfr() {
    expect 0 "$JDK/bin/jfr" -J-XX:TieredStopAtLevel=1 "$@" known.jfr
}

# first PATTERN: the table's first row.
first() {
    grep -A1 -- '^----' output | tail -1 | grep -Eq -- "$1" || fail "the first row does not match '$1'"
}

stock_jfr view --width 120 hot-methods
first '^Known.heavy\(int\) .* [5-9][0-9]\.[0-9]+%'
stock_jfr view --width 120 allocation-by-site
first '^Known.greedy\(\) +(7[5-9]|[89][0-9])\.[0-9]+%'
stock_jfr view --width 120 contention-by-site
printed '^Known.queue\(\) +3 '
stock_jfr view --width 120 pinned-threads
first '^Known.pinned\(\) +2 '
stock_jfr view --width 120 gc
printed ' Young Garbage Collection +[0-9.]+ MB +[0-9.]+ [Mk]B ' ' Old Garbage Collection +[0-9.]+ MB '
last=$(sed -n 's/.*GC(\([0-9]*\)).*System.gc().*/\1/p' gc.log | tail -1)
printed "^ *[0-9:]+ +$last Old Garbage Collection "
stock_jfr view --width 120 jvm-flags
printed '^MaxHeapSize +67,?108,?864'
stock_jfr print --events jdk.Compilation
printed 'method = Known.heavy\(int\)' 'compiler = "optimizer"'
stock_jfr view --width 120 cpu-time-hot-methods
first '^Known.heavy\(int\) '
stock_jfr print --events jdk.JavaMonitorEnter
printed 'monitorClass = java.lang.Object \(classLoader = bootstrap\)' 'previousOwner = "main"' 'Known.queue\(\) line: 27'
