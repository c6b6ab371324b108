#!/bin/sh
# jcmd and the launch options; the bounds on memory and disk; what a killed VM leaves.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Busy.java <<'JAVA'
import jdk.jfr.*;

public class Busy {
    @Name("test.Tick")
    static class Tick extends Event {
        int number;
        String text;
    }

    // With a count, it writes so many events, each with a constant of its own.
    public static void main(String[] arguments) throws Exception {
        int count = arguments.length > 0 ? Integer.parseInt(arguments[0]) : 10_000;
        System.out.println("ready");
        for (int i = 1; i <= count; i++) {
            Tick tick = new Tick();
            tick.number = i;
            tick.text = "text " + i + " ".repeat(200) + "end";
            tick.commit();
            if (arguments.length == 0 || i % 1000 == 0) Thread.sleep(10);
        }
    }
}
JAVA
compile Busy.java
pid=
trap 'kill -9 $pid 2>/dev/null || true' EXIT

await_flush() {
    for _ in $(seq 600); do
        ! "$JDK/bin/jfr" summary "$1"/*/latest/*.jfr 2>&1 | grep -Eq 'test.Tick +[1-9]' || return 0
        sleep 0.2
    done
    fail "nothing was flushed to $1"
}

expect 1 java -XX:StartFlightRecording:duration=soon Busy
printed 'error.*syntax error'
expect 1 java -XX:FlightRecorderOptions:stackdepth=deep Busy
printed "Invalid value 'deep'"
expect 0 java -XX:StartFlightRecording:help
printed 'dumponexit'

# An event class does not bring in Flight Recorder.
expect 0 java -Xlog:class+load Busy 1
printed 'jdk.jfr.Event '
not_printed 'jdk.jfr.internal'

java -XX:FlightRecorderOptions:repository=repository Busy >busy.log 2>&1 &
pid=$!
await busy.log ready
expect 0 jcmd $pid JFR.start name=first
printed 'Started recording 1'
expect 0 jcmd $pid JFR.check
printed 'name=first .*\(running\)'
expect 0 jcmd $pid JFR.configure
printed 'Stack depth: 64'
expect 0 jcmd $pid JFR.stop name=absent
printed 'Could not stop recording "absent"'
expect 0 jcmd $pid help JFR.dump
printed 'filename'
expect 0 jcmd $pid JFR.dump name=first filename="$PWD/first.jfr"
expect 0 jfr summary first.jfr
printed ' test.Tick +[1-9]'

# The dump has finished one chunk. The next is readable as far as it has been flushed.
await_flush repository
kill -9 $pid
mv repository/*/latest/*.jfr repository/*/latest/..
expect 0 "$JDK/bin/jfr" assemble repository/* killed.jfr
expect 0 "$JDK/bin/jfr" print --events test.Tick killed.jfr
printed 'text = "text [0-9]+ +end"' 'Busy.main'

java -XX:FlightRecorderOptions:repository=crashed -XX:StartFlightRecording Busy >busy.log 2>&1 &
pid=$!
await_flush crashed
kill -ABRT $pid
! wait $pid || fail "it survived SIGABRT"
rm crashed/*/latest/*.jfr
expect 0 "$JDK/bin/jfr" print --events test.Tick crashed/*/*.jfr
printed 'number = 1$'

# Each of these writes more than 20 MB. The newest events are kept, with their constants.
expect 0 java -XX:FlightRecorderOptions:memorysize=2m -XX:StartFlightRecording:disk=false,filename=memory.jfr Busy 100000
expect 0 java -XX:FlightRecorderOptions:maxchunksize=1m -XX:StartFlightRecording:maxsize=3m,filename=disk.jfr Busy 100000
for file in memory.jfr disk.jfr; do
    [ "$(stat -c %s $file)" -lt 12000000 ] || fail "$file is too large"
    expect 0 jfr print --events test.Tick --stack-depth 1 $file
    printed 'text = "text 100000 +end"'
    not_printed 'text = N/A|number = 1$'
done
