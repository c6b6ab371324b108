#!/bin/sh
# -Xlog: selections, decorators, outputs and rotation.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

expect 0 java -verbose:class -version
printed '^\[[0-9]+\.[0-9]{3}s\]\[info\]\[class,load\] java.lang.Object '
expect 0 java -Xlog:class -version
not_printed java.lang.Object
printed "nothing is logged under 'class'"
expect 0 java '-Xlog:load*:stderr:none' -version
printed '^java.lang.Object '
expect 0 java '-Xlog:class*,load+class=off' -Xlog:cds=off -version
not_printed 'class,load|nothing is logged'
expect 0 java -Xlog:all -Xlog:disable -version
not_printed '\[info'
expect 0 java -Xlog:class+load::tg,utc,p -version
printed '^\[[-0-9]{10}T[:0-9]{8}\.[0-9]{3}\+0000\]\[[0-9]+\]\[class,load\] '

expect 0 java '-Xlog:class+load:file="a:b-%p.log"' -version
not_printed java.lang.Object
grep -q java.lang.Object a:b-[0-9]*.log
expect 0 java -Xlog:class+load:kept.log -version
expect 0 java -Xlog:class+load:kept.log -version
grep -q java.lang.Object kept.log.0
expect 0 java -Xlog:class+load:small.log::filecount=2,filesize=1k -version
[ "$(echo small.log*)" = 'small.log small.log.0 small.log.1' ]
[ "$(wc -c <small.log.0)" -lt 1300 ]

cat >Brief.java <<'JAVA'
public class Brief extends ClassLoader {
    static void defineAndDrop() throws java.io.IOException {
        byte[] bytes = Brief.class.getResourceAsStream("Brief.class").readAllBytes();
        new Brief().defineClass(null, bytes, 0, bytes.length);
    }

    public static void main(String[] arguments) throws java.io.IOException {
        defineAndDrop();
        System.gc();
        throw new Error("on purpose");
    }
}
JAVA
compile Brief.java
expect 1 java -Xlog:class+unload,exceptions Brief
printed 'unloading class Brief$' 'java.lang.Error: on purpose thrown in void Brief.main.* at bci [0-9]+$'

for mistake in gc=loud gc::colour gc:gc.log::size=1 gc:no/such/folder.log; do
    expect 1 java "-Xlog:$mistake" -version
    printed "^Invalid option '-Xlog:$mistake'"
done
cat >Tidy.java <<'JAVA'
class Tidy { public static void main(String[] args) { System.gc(); } }
JAVA
compile Tidy.java
expect 0 java -XX:+PrintGC Tidy
printed 'Pause Full'
expect 0 java -XX:+PrintGCDetails -Xloggc:pauses.log Tidy
not_printed 'Pause Full'
grep -q 'Pause Full' pauses.log
expect 0 java -Xlog:help
printed '^Tag sets:.* gc'
