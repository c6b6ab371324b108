#!/bin/sh
# When a thread cannot be created, the error names the limit, and the VM carries on.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Limit.java <<'JAVA'
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Semaphore;

public class Limit {
    public static void main(String[] args) throws Exception {
        Semaphore gate = new Semaphore(0);
        List<Thread> started = new ArrayList<>();
        Thread thread = null;
        try {
            while (started.size() < 1000) {
                thread = new Thread(null, gate::acquireUninterruptibly, "limited", 1 << 30);
                thread.start();
                started.add(thread);
            }
        } catch (OutOfMemoryError e) {
            System.out.println(thread.getState() + " " + thread.isAlive() + " " + e.getMessage());
        }
        gate.release(started.size());
        for (Thread each : started) {
            each.join();
        }
        Thread.sleep(100);
        new Thread(() -> System.out.println("carries on")).start();
    }
}
JAVA
compile Limit.java
expect 0 sh -c 'ulimit -v 100000000 && exec java -Xmx64m Limit'
printed '^NEW false unable to create native thread: .* of virtual memory \(ulimit -v\)' '^carries on$'
