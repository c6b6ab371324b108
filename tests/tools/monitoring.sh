#!/bin/sh
# The JDK's monitoring tools against a running VM.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Patient.java <<'JAVA'
public class Patient {
    static Patient[] kept = {new Patient(), new Patient(), new Patient()};

    public static void main(String[] arguments) throws Exception {
        Thread.ofVirtual().name("dreamer").start(java.util.concurrent.locks.LockSupport::park);
        System.out.println("ready");
        synchronized (kept) {
            Thread.sleep(120_000);
        }
    }
}
JAVA
compile Patient.java
java -Xmx64m -Dcolour=teal Patient one >patient.log 2>&1 &
pid=$!
trap 'kill $pid 2>/dev/null || true' EXIT
await patient.log ready
counters=/tmp/hsperfdata_$(id -un)/$pid socket=/tmp/.java_pid$pid
await "$counters" Patient
[ ! -e "$socket" ]

expect 0 jstat -class $pid
printed '^ +[0-9]{3,4} '
expect 0 "$JDK/bin/jps" -lmv
printed "^$pid Patient one -Xmx64m -Dcolour=teal"
expect 0 "$JDK/bin/jstack" -l $pid
printed '^"main" ' 'at Patient.main\(Patient.java:8\)' '- locked <.*Patient'
[ "$(stat -c %a "$socket" "$counters" | sort -u)" = 600 ]
expect 0 jinfo $pid
printed '^colour=teal$' '-XX:MaxHeapSize=67108864' '^java_command: Patient one$'
expect 0 jinfo -flag VerifyHeap $pid
printed '^-XX:-VerifyHeap$'
expect 0 jinfo -flag +PrintConcurrentLocks $pid
expect 0 jcmd $pid VM.set_flag HeapDumpPath value=there
expect 0 jinfo -flags $pid
printed '-XX:\+PrintConcurrentLocks' '-XX:HeapDumpPath=there'
expect 0 jcmd $pid Thread.vthread_scheduler
printed 'parallelism = '
expect 0 jmap -histo:live $pid
printed '^ +[0-9]+: +3 +24  Patient$' '\[B \(java.base@' '^Total '
expect 0 jmap -dump:file=all.hprof $pid
printed '^Heap dump file created'
grep -q dreamer all.hprof

cat >commands <<COMMANDS
help
help GC.heap_dump
GC.run
GC.heap_info
GC.heap_dump -all "$PWD/two words.hprof"
GC.heap_dump all.hprof
Thread.dump_to_file -format=json $PWD/threads.json
VM.version
VM.uptime
ManagementAgent.status
COMMANDS
expect 0 jcmd $pid -f commands
printed '^GC.class_histogram$' '-overwrite : ' 'total reserved 65536K' '^Unable to create all.hprof: File exists' \
    '^Weft 64-Bit Server VM for OpenJDK version' '^Agent: disabled'
[ -s 'two words.hprof' ]
grep -q '"name": "dreamer"' threads.json
for mistake in Nonsense 'GC.run -now' GC.heap_dump; do
    expect 1 jcmd $pid "$mistake"
    printed 'IllegalArgumentException: (Unknown|The argument)'
done
expect 0 jstat -gcutil $pid
printed ' YGC ' '^ +- +- +[0-9.]+ +[0-9.]+ '

# Cleaners of the temporary directory do this.
rm "$socket"
expect 0 jcmd $pid VM.flags
printed MaxHeapSize

kill $pid
wait $pid || true
[ ! -e "$socket" ] && [ ! -e "$counters" ]
