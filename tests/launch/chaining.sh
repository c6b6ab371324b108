#!/bin/sh
# With libjsig, a library's fault handler gets its own faults and none of the VM's.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Main.java <<'JAVA'
public class Main {
    static native boolean survivesFault();

    static int length(int[] array) {
        return array.length;
    }

    public static void main(String[] args) {
        System.loadLibrary("handler");
        System.out.println("survives " + survivesFault());
        try {
            for (int i = 0;; i++) {
                length(i < 1_000_000 ? new int[0] : null);
            }
        } catch (NullPointerException e) {
            System.out.println("caught");
        }
    }
}
JAVA
cat >handler.c <<'C'
#include <setjmp.h>
#include <signal.h>

static sigjmp_buf recovery;

static void recover(int number)
{
    siglongjmp(recovery, 1);
}

int Java_Main_survivesFault(void)
{
    sigaction(SIGSEGV, &(struct sigaction){.sa_handler = recover}, 0);
    return sigsetjmp(recovery, 1) || *(volatile int *)8;
}
C
compile Main.java
compile_c -shared -fPIC -o libhandler.so handler.c
expect 0 env LD_PRELOAD="$JDK/lib/libjsig.so" java -Xbatch --enable-native-access=ALL-UNNAMED -Djava.library.path=. Main
printed '^survives true' '^caught'
