#!/bin/sh
# -Xschedule and -Xexplore: their options and reports, and what a seed fixes.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

compile -d . "$(dirname "$0")/programs/Scenes.java"

for option in -Xschedule -Xschedule:x -Xschedule:-1 -Xschedule:1,runs=2 -Xexplore:runs=0 -Xexplore:from \
    -Xexplore:runs=99999999999999999999 -Xexplore:bogus=1; do
    expect 1 java "$option" Scenes fresh
    printed "^${option%%:*}"
done
expect 1 java -Xexplore -Xschedule:1 Scenes fresh
printed 'only one'
expect 1 java -Xexplore Missing
printed 'Could not find or load main class'

expect 0 java -Xexplore:runs=20,from=5 Scenes fresh
printed '^Weft: 20 schedules passed, from seed 5'
not_printed noise
expect 0 java -Xschedule:5 Scenes fresh
printed noise

# The lowest seed that fails is the one reported, with that run's output and no other's.
expect 67 java -Xexplore:jobs=1 Scenes failsLate
printed '^before the threads' 'AssertionError' '^The last turns' 'at Scenes\..*\(Scenes.java:[0-9]+\)$'
[ "$(grep -c '^in a thread' output)" = 2 ] || fail "not one run's output"
mv output alone
expect 67 java -Xexplore:jobs=3 Scenes failsLate
cmp -s alone output || fail "the number of workers changes the result"

expect 0 java -Xschedule:7 Scenes trace
mv output first
for flags in -Xint -XX:MaxTier=1 "-XX:BaselineThreshold=2 -XX:OptimizeThreshold=200" -Xmx16m; do
    # shellcheck disable=SC2086
    expect 0 java $flags -Xschedule:7 Scenes trace
    cmp -s first output || fail "$flags changes the run from $(cat first)"
done
expect 0 java -Xschedule:8 Scenes trace
! cmp -s first output || fail "another seed gives the same run"

printf abcd >letters
for scene in time synchronizers daemons references sockets channels files; do
    expect 0 java -Xexplore:runs=5 Scenes $scene
done
expect 67 java -Xexplore:runs=5000,jobs=1 Scenes failsRarely
printed 'schedule [0-9]{3,} fails' '^Caused by: java.lang.IllegalStateException'
mv output found
expect 67 java "$(sed -n 's/^Replay it with //p' found)" Scenes failsRarely
cmp -s found output || fail "a rewound run differs from its replay: $(cat found)"

expect 0 java -Xschedule:1 Scenes sockets
not_printed warning
expect 0 java -Xschedule:1 Scenes process
printed 'Weft warning: this run starts another process'

expect 67 java -Xexplore:steps=1000 Scenes forever
printed 'fails: livelock' '^Replay it with -Xschedule:1,steps=1000$'
expect 0 java -Xexplore:seconds=1,jobs=1 Scenes fresh
printed 'schedules passed, from seed 1, in 1\.'

# The launcher reads the clock as it opens a jar, before the program has begun.
cat >Piped.java <<'JAVA'
public class Piped {
    public static void main(String[] args) throws Exception {
        var in = new java.io.RandomAccessFile("fifo", "rw");
        var out = new java.io.FileOutputStream("fifo");
        Thread reader = new Thread(() -> {
            try (var stream = new java.io.FileInputStream("fifo")) {
                for (int left = 200_000; left > 0; left -= stream.read(new byte[left])) {}
                System.out.println("all read");
            } catch (java.io.IOException e) {
                throw new AssertionError(e);
            }
        });
        reader.start();
        out.write(new byte[200_000]); // more than the pipe holds
        reader.join();
        in.close();
    }
}
JAVA
compile Piped.java
"$JDK/bin/jar" --create --file piped.jar --main-class Piped Piped.class
mkfifo fifo
expect 0 java -Xschedule:1 -jar piped.jar
printed '^all read'
expect 0 java -Xexplore:runs=6,jobs=1 -jar piped.jar
printed '6 schedules passed'
