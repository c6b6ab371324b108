#!/bin/sh
# One processor, no membarrier, and caps on memory, files and their size.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

compile -d . "$(dirname "$0")/../support/Chores.java"
compile_c -o no-membarrier "$(dirname "$0")/no_membarrier.c"

works() {
    expect 0 "$@" Chores
    printed '^done 60000$'
}

works taskset -c "$(sed -n 's/^Cpus_allowed_list:\s*\([0-9]*\).*/\1/p' /proc/self/status)" java -Xmx24m
works ./no-membarrier java -Xmx24m -XX:+SafepointALot
works prlimit --nofile=16 java -Xmx24m

# Without -Xmx, the heap is sized to what address space there is.
works prlimit --as=$((4 << 30)) java
expect 1 prlimit --as=$((4 << 30)) java -Xmx8g Chores
printed 'Could not reserve enough space for object heap'
expect 1 prlimit --as=$((200 << 20)) java -Xmx24m Chores
printed 'Could not reserve address space'
