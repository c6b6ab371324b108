#!/bin/sh
# For test scripts, which start in an empty folder. Source it.
set -eu
PATH=$WEFT_HOME/bin:$PATH

fail() {
    echo "$1; the output was:" >&2
    cat output >&2
    exit 1
}

# expect STATUS COMMAND...: leaves what it printed, on either stream, in the file `output`.
expect() {
    wanted=$1 status=0
    shift
    "$@" >output 2>&1 || status=$?
    [ "$status" = "$wanted" ] || fail "$*: status $status, not $wanted"
}

# printed PATTERN...: each extended regular expression matches some line of the output.
printed() {
    for pattern; do
        grep -Eq -- "$pattern" output || fail "no line matches '$pattern'"
    done
}

not_printed() {
    ! grep -Eq -- "$1" output || fail "a line matches '$1'"
}

# await FILE PATTERN: for what a background process writes.
await() {
    for _ in $(seq 600); do
        grep -Eqs -- "$2" "$1" && return
        sleep 0.05
    done
    fail "$1 never matched '$2'"
}

# compile ARGUMENT...: for what is not a test of javac.
compile() {
    "$JDK/bin/javac" -J-XX:TieredStopAtLevel=1 "$@"
}

compile_c() {
    "${CC:-cc}" -Wall -Werror -I"$JDK/include" -I"$JDK/include/linux" "$@"
}
