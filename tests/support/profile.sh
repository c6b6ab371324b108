#!/bin/sh
# For tests of -Xprofile. Source it after expect.sh.

# profile SETTINGS ARGUMENT...: runs a program, and leaves its folded stacks in `output` and what it printed in `said`.
profile() {
    settings=$1
    shift
    # shellcheck disable=SC2086
    expect 0 java $WEFT_FLAGS "-Xprofile:run.folded,$settings" "$@"
    mv output said
    cp run.folded output
}

# weight PATTERN: the sum over the stacks that match, in thousands: milliseconds or kilobytes.
weight() {
    grep -E -- "$1" output | awk '{ sum += $NF } END { printf "%d\n", sum / 1000 }'
}

# weighs PATTERN LEAST [MOST]
weighs() {
    found=$(weight "$1")
    [ "$found" -ge "$2" ] || fail "'$1' weighs $found, which is under $2"
    [ "$found" -le "${3:-$found}" ] || fail "'$1' weighs $found, which is over $3"
}
