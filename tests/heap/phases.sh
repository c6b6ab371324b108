#!/bin/sh
# A program that keeps scattered survivors is served by marking and incremental compaction, with no full
# collection; and the log says so.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Scatter.java <<'JAVA'
public class Scatter {
    public static void main(String[] arguments) {
        byte[][] recent = new byte[10_000][];
        byte[][] kept = new byte[10_000][];
        for (int i = 0; i < 500_000; i++) {
            byte[] block = recent[i % recent.length] = new byte[4000];
            block[17] = (byte) (i / 50);
            if (i % 50 == 0) {
                kept[i / 50] = block;
            }
        }
        for (int i = 0; i < kept.length; i++) {
            if (kept[i][17] != (byte) i) {
                throw new AssertionError(i);
            }
        }
    }
}
JAVA
compile Scatter.java

expect 0 java -Xmx600m -Xlog:gc Scatter
printed 'GC\(0\) Pause Young \(Normal\) \(Allocation Failure\) [0-9]+M->[0-9]+M\([0-9]+M\) [0-9.]+ms' \
    'Young \(In Place\)' 'Young \(Concurrent Start\)' 'Pause Remark' 'Young \(Mixed\)'
not_printed 'Pause Full'

expect 0 java -Xmx100m Scatter
expect 1 java -Xmx40m Scatter
printed 'OutOfMemoryError: Java heap space'
expect 1 java -Xmx1m Scatter
printed 'Too small maximum heap'
expect 1 java -Xms64m -Xmx32m Scatter
printed 'Initial heap size'
