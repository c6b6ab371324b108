#!/bin/sh
# Refuses the VM's mappings, threads and C heap, one after another. It must go on or say why not, and never crash.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

compile -d . "$(dirname "$0")/../support/Chores.java"
compile_c -D_GNU_SOURCE -shared -fPIC -o refuse.so "$(dirname "$0")/refuse.c"

# sweep FUNCTION COUNT GROWTH: fails COUNT calls, from the first on and then ever later, by GROWTH per cent.
sweep() {
    first=1
    while rm -f refused; do
        status=0
        REFUSE="$1 $first $2" LD_PRELOAD=./refuse.so java -Xmx24m Chores >output 2>&1 || status=$?
        case $status in
        0) printed '^done 60000$' ;;
        1) printed 'cannot go on: |initialization of VM|OutOfMemoryError' ;;
        *) fail "status $status when call $first of $1 fails" ;;
        esac
        [ -e refused ] || break
        first=$((first + 1 + first * $3 / 100))
    done
    [ "$first" -gt 1 ] || fail "no call of $1 was refused"
}

sweep mmap 1 0
sweep mprotect 1 0
sweep pthread_create 1 0
sweep pthread_create 1000000 0
sweep calloc 1 200
sweep realloc 1 200

# Whichever thread is refused once, later markings are concurrent.
cat >Churn.java <<'JAVA'
class Churn {
    public static void main(String[] args) {
        byte[][] kept = new byte[500][];
        for (int i = 0; i < 40_000; i++) {
            kept[i % kept.length] = new byte[10_000];
        }
    }
}
JAVA
compile Churn.java
for call in 5 6 7; do
    expect 0 env LD_PRELOAD=./refuse.so REFUSE="pthread_create $call 1" java -Xint -Xmx96m -XX:ActiveProcessorCount=1 \
        -Xlog:gc Churn
    printed 'Concurrent Mark'
done

for room in 1 2k 30k; do
    expect 0 java -Xmx24m -XX:CodeSpaceSize=$room -XX:OptimizeThreshold=50 Chores
    printed '^done 60000$'
done
