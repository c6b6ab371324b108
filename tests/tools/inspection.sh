#!/bin/sh
# The diagnostic commands that show classes, code and memory, change the log, and load agents.
# shellcheck disable=SC2016 # the dollars are those of nested classes
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Subject.java <<'JAVA'
import java.util.concurrent.locks.LockSupport;

public class Subject {
    interface Named {}
    static class Animal implements Named {}
    static class Cat extends Animal {}

    static class Slow {
        @SuppressWarnings("removal")
        protected void finalize() {
            while (true) {
                LockSupport.park();
            }
        }
    }

    static class Nursery extends ClassLoader {
        Nursery(String name, ClassLoader parent) {
            super(name, parent);
        }
    }

    public static void agentmain(String option) {
        System.out.println("agent has " + option);
    }

    static int busy(int n) {
        return n * 31;
    }

    public static void main(String[] arguments) throws Exception {
        var inner = new ClassLoader("inner", new Nursery("outer", null)) {
            byte[] bytes = Subject.class.getResourceAsStream("Subject$Named.class").readAllBytes();
            Class<?> own = defineClass(null, bytes, 0, bytes.length);
        };
        for (int i = 0; i < 100_000; i++) {
            busy(i);
        }
        for (int i = 0; i < 4; i++) {
            new Slow();
        }
        System.gc();
        System.out.println("ready " + new Cat());
        Thread.sleep(120_000);
        System.out.println(inner);
    }
}
JAVA
compile Subject.java
echo 'Agent-Class: Subject' >manifest
jar -cfm agent.jar manifest Subject.class
java -Xmx64m -XX:+PrintClassHistogram Subject >subject.log 2>&1 &
pid=$!
trap 'kill $pid 2>/dev/null || true; rm -f /tmp/perf-$pid.map' EXIT
await subject.log ready

expect 0 jcmd $pid VM.classloaders show-classes
printed '^\+-- <bootstrap>$' '^    \+-- "outer", Subject.Nursery$' '^        \+-- "inner", Subject.1$' '^ {14}Subject.Named$'
expect 0 jcmd $pid VM.classloader_stats
printed ' 1 +0 +[1-9][0-9]+  "inner"' ' 0 +0 +[0-9]+  "outer"' '0x0+ +[0-9]{3,} .*<bootstrap>$'
expect 0 jcmd $pid VM.classes
printed " $(wc -c <'Subject$Cat.class') +0 +1  initialized +Subject.Cat$"
expect 0 jcmd $pid VM.class_hierarchy -i 'Subject$Animal'
printed '^java.lang.Object/null$' '^\|--Subject.Animal/0x' '^\|  implements Subject.Named/'
not_printed Cat
expect 0 jcmd $pid VM.class_hierarchy -s 'Subject$Animal'
printed '^\|  \|--Subject.Cat/'
expect 0 jcmd $pid VM.class_hierarchy
printed '^\|  \|--Subject.Cat/' '^\|--java.lang.Runnable/null \(intf\)$' '^\|  \|--java.lang.Integer/null$'

expect 0 jcmd $pid VM.info
printed '^java_command: Subject$' 'Java Heap \(reserved=65536KB' '^CodeCache: size=' '/libjvm.so$' '^ #0: stdout '
expect 0 jcmd $pid VM.native_memory summary scale=MB
printed 'Java Heap \(reserved=64MB' '^Total: reserved=[0-9]+MB' 'whole process: [1-9][0-9]*MB'
expect 0 jcmd $pid VM.metaspace show-loaders
printed '^Metaspace: used=[1-9][0-9]*KB' '"inner"'
expect 0 jcmd $pid System.trim_native_heap
printed 'RSS: [1-9][0-9]*K->[1-9]'
expect 0 jcmd $pid GC.finalizer_info
printed '^ +[34]  Subject.Slow$'

if [ "$(uname -m)" = x86_64 ]; then
    expect 0 jcmd $pid Compiler.codelist
    printed '^baseline .* Subject.busy\(I\)I \[0x'
    start=$(sed -n 's/^baseline .*Subject.busy(I)I \[0x\([0-9a-f]*\) .*/\1/p' output)
    expect 0 jcmd $pid Compiler.perfmap
    grep -q "^$start [0-9a-f]* Subject.busy " /tmp/perf-$pid.map
    expect 0 jcmd $pid Compiler.perfmap 'own-%p.map'
    grep -q Subject.busy own-$pid.map
fi

expect 0 jcmd $pid VM.log what=gc,safepoint output=gc.log decorators=tags
expect 0 jcmd $pid GC.run
grep -q '^\[gc *\] .*Pause Full (Diagnostic Command)' gc.log
expect 0 jcmd $pid VM.log 'output=#1' what=safepoint=off rotate list
printed '^ #1: file=gc.log all=off,gc=info tags '
grep -q 'Pause Full' gc.log.0
for mistake in 'VM.log what=gc=loud output=other.log' 'VM.log output=#7' 'VM.native_memory scale=miles' \
    'GC.heap_dump -gz=10 no.gz'; do
    expect 1 jcmd $pid "$mistake"
    printed IllegalArgumentException
done
expect 0 jcmd $pid VM.log disable list
printed '^ #1: file=gc.log all=off tags '
not_printed other.log

expect 0 jcmd $pid JVMTI.agent_load "$PWD/agent.jar" news
printed 'return code: 0'
grep -q '^agent has news$' subject.log

kill -QUIT $pid
await subject.log '^ +[0-9]+: +1 +[0-9]+  Subject.1$'

expect 0 jcmd $pid GC.heap_dump -gz=1 one.gz
expect 0 jmap -dump:gz=9,file=nine.gz $pid
for dump in one.gz nine.gz; do
    head -c 100 $dump | grep -qa 'HPROF BLOCKSIZE='
    gunzip <$dump >plain
    grep -qa 'Subject.Nursery' plain
done
