#!/bin/sh
# What -Xlog:safepoint and its relatives say, and that an idle VM has nothing to say.
set -eu
cat >Stops.java <<'JAVA'
public class Stops {
    static volatile boolean running;

    public static void main(String[] args) throws Exception {
        if (args[0].equals("busy")) {
            Thread.ofPlatform().name("spinner").daemon().start(Stops::spin);
            while (!running) {
                Thread.sleep(1);
            }
            System.gc();
        } else {
            Thread.sleep(300);
        }
    }

    static void spin() { while (true) { running = true; } }
}
JAVA
"$JDK/bin/javac" Stops.java
weft() { "$WEFT_HOME/bin/java" -XX:+UnlockDiagnosticVMOptions "$@"; }
expect() { grep -Eq "$1" out || { echo "missing $1 in:" && cat out && exit 1; }; }

weft -Xlog:safepoint Stops idle >out
[ ! -s out ] || { echo "an idle VM stopped:" && cat out && exit 1; }

for flag in -Xlog:safepoint -XX:+PrintSafepointStatistics; do
    weft "$flag" Stops busy >out
    expect 'threads running: [1-9][0-9]* of [0-9]+, time to stop: [0-9.]+ ms, time stopped: [0-9.]+ ms'
    expect 'last to arrive: "spinner" #[0-9]+ at Stops.spin\(Stops.java:16\)'
done

weft -Xlog:safepoint:file=out:none -XX:GuaranteedSafepointInterval=20 Stops idle
expect '^Safepoint "Guaranteed"'
weft -Xlog:safepoint -XX:+SafepointALot Stops idle >out
expect 'Safepoint "SafepointALot"'
