#!/bin/sh
# The options that act on an OutOfMemoryError, and those that limit classes and collections.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Glutton.java <<'JAVA'
import java.util.ArrayList;
import java.util.List;

public class Glutton extends ClassLoader {
    public static void main(String[] arguments) throws Exception {
        byte[] bytes = Glutton.class.getResourceAsStream("Glutton.class").readAllBytes();
        List<Object> kept = new ArrayList<>();
        System.gc();
        try {
            for (int i = 0; i < 5000; i++) {
                if (arguments[0].equals("leak-nothing")) {
                    kept.clear();
                }
                kept.add(arguments[0].equals("heap") ? new byte[50_000]
                        : new Glutton().defineClass(null, bytes, 0, bytes.length));
            }
            System.out.println("finished");
        } catch (OutOfMemoryError e) {
            kept = null;
            System.out.println("caught " + e.getMessage());
        }
    }
}
JAVA
compile Glutton.java

expect 3 java -Xmx16m -XX:+ExitOnOutOfMemoryError Glutton heap
printed '^Terminating due to java.lang.OutOfMemoryError: Java heap space$'
not_printed caught

mkdir dumps
expect 0 java -Xmx16m -XX:+HeapDumpOnOutOfMemoryError -XX:HeapDumpPath=dumps '-XX:OnOutOfMemoryError=echo %p >ran' \
    Glutton heap
printed '^Heap dump file created' '^caught Java heap space$'
[ "$(wc -c <"dumps/java_pid$(cat ran).hprof")" -gt 8000000 ]

expect 0 java -XX:MaxMetaspaceSize=8m Glutton classes
printed '^caught Metaspace$'
expect 0 java -XX:MaxMetaspaceSize=8m -XX:+DisableExplicitGC -Xlog:gc Glutton leak-nothing
printed '^finished$'
not_printed System.gc
