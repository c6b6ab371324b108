#!/bin/sh
# A fault or abort in native code is reported with both stacks, and SIGQUIT prints the threads.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Victim.java <<'JAVA'
public class Victim {
    static native void misbehave(int how);

    public static void main(String[] arguments) throws InterruptedException {
        System.loadLibrary("victim");
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread worker = new Thread(() -> misbehave(Integer.parseInt(arguments[0])), "worker");
        worker.start();
        worker.join();
        System.out.println("ready");
        Thread.sleep(60_000);
    }
}
JAVA
cat >victim.c <<'C'
#include <jni.h>
#include <stdlib.h>

static void store_through(int *pointer)
{
    *pointer = 1;
}

void Java_Victim_misbehave(JNIEnv *env, jclass cls, jint how)
{
    if (how == 1)
        store_through(NULL);
    if (how == 2)
        abort();
    if (how == 3)
        (*env)->FatalError(env, "on purpose");
}
C
compile Victim.java
compile_c -shared -fPIC -o libvictim.so victim.c
set -- java --enable-native-access=ALL-UNNAMED -Djava.library.path=. Victim
# shellcheck disable=SC3045 # dash and bash both have it
ulimit -c 0

expect 134 "$@" 1
printed 'Weft has crashed: SIGSEGV at address' 'at store_through \(libvictim.so' 'at native_call \(libjvm.so' \
    'Java stack of "worker"' 'at Victim.misbehave\(Native Method\)' 'at Victim.lambda.*\(Victim.java:7\)'
not_printed hook
expect 134 env "JAVA_TOOL_OPTIONS=-XX:ErrorFile=report -XX:OnError='cp report first' -XX:OnError='cp first second'" "$@" 1
grep -q 'at Victim.misbehave' second
expect 134 "$@" 2
printed 'Weft has crashed: SIGABRT' 'at Java_Victim_misbehave ' 'at Victim.misbehave'
expect 134 "$@" 3
printed '^FATAL ERROR in native method: on purpose' 'at Victim.misbehave'
not_printed 'Weft has crashed'

"$@" 0 >output 2>&1 &
await output ready
kill -QUIT $!
await output 'at Victim.main\(Victim.java:11\)'
kill -TERM $!
wait $! || [ $? = 143 ]
printed '^"main" ' '^hook$'
