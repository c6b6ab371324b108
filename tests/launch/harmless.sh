#!/bin/sh
# No option loses data, or runs an application that HotSpot would not.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >App.java <<'JAVA'
public class App {
    public static void main(String[] args) {
        System.out.println("application ran");
        System.gc();
        System.out.println(new byte[args.length << 30].length);
    }
}
JAVA
compile App.java

expect 1 java -Xmx16m '-XX:OnOutOfMemoryError=echo first' '-XX:OnOutOfMemoryError=echo second' App much
printed '^first$' '^second$'

echo yesterday >real.log
ln -s real.log gc.log
expect 0 java -Xlog:gc:file=gc.log App
grep -q yesterday real.log.0
grep -q Pause gc.log
[ -L gc.log ]
echo earlier >console
java -Xlog:gc:file=/dev/stdout App >>console
[ "$(grep -c 'earlier\|Pause\|application ran' console)" = 3 ]

expect 0 java -XX:AOTMode=record -XX:AOTConfiguration=app.conf -XX:ArchiveClassesAtExit=app.jsa App
printed 'application ran'
[ -f app.conf ] && [ -f app.jsa ]
echo theirs >app.aot
image=$(stat -c %y "$WEFT_HOME/lib/server/startup.image")
for options in '-XX:AOTMode=create -XX:AOTConfiguration=app.conf -XX:AOTCache=app.aot' -XX:+PrintFlagsInitial \
    '-Xshare:dump -XX:SharedArchiveFile=static.jsa' -XX:+PrintSharedArchiveAndExit; do
    # shellcheck disable=SC2086
    expect 0 java $options App
    not_printed 'application ran'
done
grep -q theirs app.aot
[ -f static.jsa ] && [ "$image" = "$(stat -c %y "$WEFT_HOME/lib/server/startup.image")" ]
