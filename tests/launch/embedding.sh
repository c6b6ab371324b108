#!/bin/sh
# The invocation API, from programs that own the process.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

build() {
    compile_c -I"$(dirname "$0")/../support" "$@" -L"$WEFT_HOME/lib/server" -Wl,-rpath,"$WEFT_HOME/lib/server" -ljvm
}

build -o example "$(dirname "$0")/../../examples/embed.c"
expect 0 ./example
printed '^java.vm.name = Weft' '^greeting = hello from C$'

cat >Ticker.java <<'JAVA'
public class Ticker {
    static void start(java.nio.ByteBuffer ticks) {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> System.out.println("hook")));
        Thread.ofPlatform().daemon().start(() -> {
            while (true) {
                ticks.putLong(0, System.nanoTime());
                Thread.yield();
            }
        });
    }
}
JAVA
cat >host.c <<'C'
#include "jni_test.h"

#include <sys/mman.h>
#include <unistd.h>

static void on_halt(jint status)
{
    SAY("exit hook %d", status);
}

int main(int count, char **words)
{
    mmap((void *)(1L << 30), 1, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    JavaVM *vm, *found;
    JNIEnv *env;
    jsize before, after;
    JavaVMOption options[] = {{"-Djava.class.path=."}, {"-Xunknown"}, {"-XX:+Unknown"}, {"exit", on_halt}};
    JavaVMInitArgs arguments = {JNI_VERSION_1_1, 4, options, JNI_TRUE};
    JNI_GetCreatedJavaVMs(&found, 1, &before);
    SAY("ancient %d", JNI_CreateJavaVM(&vm, (void **)&env, &arguments));
    arguments.version = JNI_VERSION_1_8;
    arguments.ignoreUnrecognized = JNI_FALSE;
    SAY("refused %d", JNI_CreateJavaVM(&vm, (void **)&env, &arguments));
    arguments.ignoreUnrecognized = JNI_TRUE;
    SAY("first %d", JNI_CreateJavaVM(&vm, (void **)&env, &arguments));
    SAY("second %d", JNI_CreateJavaVM(&found, &(void *){0}, &arguments));
    JNI_GetCreatedJavaVMs(&found, 1, &after);
    SAY("created %d %d %d", before, after, found == vm);

    static volatile jlong ticks;
    jclass ticker = JNI(FindClass, "Ticker"), system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, ticker, JNI(GetStaticMethodID, ticker, "start", "(Ljava/nio/ByteBuffer;)V"),
        JNI(NewDirectByteBuffer, (void *)&ticks, sizeof ticks));
    while (!ticks)
        usleep(1000);
    if (count > 1)
        JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "exit", "(I)V"), 5);

    SAY("destroyed %d", (*vm)->DestroyJavaVM(vm));
    jlong last = ticks;
    usleep(50000);
    JNI_GetCreatedJavaVMs(&found, 1, &after);
    SAY("frozen %d, left %d", ticks == last, after);
    return 0;
}
C
compile Ticker.java
# Such an executable has its C heap at low addresses, where the VM wants its classes; the mmap is its worst case.
build -no-pie -o host host.c
expect 0 ./host
printed '^ancient -3$' '^refused -1$' '^first 0$' '^second -5$' '^created 0 1 1$' '^hook$' '^destroyed 0$' '^frozen 1, left 0$'
expect 5 ./host exit
printed '^hook$' '^exit hook 5$'
