#!/bin/sh
# SIGQUIT prints the threads and their deadlocks; -Xlog:thread follows a thread's life; an idle VM stays asleep.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Stuck.java <<'JAVA'
import java.util.concurrent.CyclicBarrier;

public class Stuck {
    static final CyclicBarrier both = new CyclicBarrier(2);

    static void cross(Object first, Object second) {
        synchronized (first) {
            try {
                both.await();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
            synchronized (second) {
                throw new AssertionError();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Thread.startVirtualThread(Thread::yield).join();
        Object text = new StringBuilder();
        Thread left = Thread.ofPlatform().name("left").daemon().start(() -> cross(text, Stuck.class));
        Thread right = Thread.ofPlatform().name("right").daemon().start(() -> cross(Stuck.class, text));
        while (left.getState() != Thread.State.BLOCKED || right.getState() != Thread.State.BLOCKED) {
            Thread.sleep(1);
        }
        for (int i = 0; i < 2; i++) {
            Thread.ofPlatform().name("brief").start(() -> { }).join();
        }
        System.out.println("stuck");
        Thread.sleep(60_000);
    }
}
JAVA
compile Stuck.java
# The counters that jstat reads are refreshed once a second, whatever happens.
java -XX:-UsePerfData -Xlog:thread Stuck >output &
vm=$!
trap 'kill $vm' EXIT
await output '^stuck$'
await output 'leaves the pool'
printed 'is started by #3$' 'gets a new OS thread$' 'runs as "brief"' 'joins the pool$' 'gets an OS thread of the pool$'

switches() {
    cat /proc/$vm/task/*/status | awk '/ctxt_switches/ { total += $2 } END { print total }'
}
sleep 0.2
before=$(switches)
sleep 0.3
[ "$(switches)" = "$before" ] || fail "an idle VM woke up"

kill -QUIT $vm
await output '^Found 1 deadlock'
printed '^Full thread dump Weft' '^"left" #[0-9]+ \[[0-9]+\] daemon prio=5 .* waiting for monitor entry$' \
    'Thread.State: TIMED_WAITING \(sleeping\)' 'at Stuck.cross\(Stuck.java:1[34]\)' \
    '- waiting to lock <0x[0-9a-f]+> \(a java.lang.Class for Stuck\)' \
    '- locked <0x[0-9a-f]+> \(a java.lang.StringBuilder\)' 'which is held by "right"'
