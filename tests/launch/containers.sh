#!/bin/sh
# The limits of control groups, read from a mock of /proc and /sys.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

source=$(dirname "$0")/../../src
cat >probe.c <<'C'
#include "base/machine.h"

#include <stdio.h>

int main(void)
{
    printf("%d processors, %ld bytes\n", machine_processors(), (long)machine_memory());
}
C
compile_c -Wa,-I"$source/.." -D_GNU_SOURCE '-DSYSTEM_ROOT="mock"' -I"$source" -o probe probe.c "$source/base/machine.c" \
    "$source/base/base.c" "$source/base/options.c" "$source/base/hotspot_options.c" "$source/base/mutex.c" "$source/base/os.c" "$source/base/text.c" -lm
groups=mock/sys/fs/cgroup

# start LINE...: an empty tree, with those lines as the process's membership.
start() {
    rm -rf mock
    mkdir -p mock/proc/self
    printf '%s\n' "$@" >mock/proc/self/cgroup
}

put() {
    mkdir -p "$(dirname "$groups/$1")"
    echo "$2" >"$groups/$1"
}

expect 0 ./probe
unlimited=$(cat output)

start 0::/pod/box
put pod/box/memory.max max
put pod/box/cpu.max 'max 100000'
expect 0 ./probe
printed "^$unlimited$"
put pod/memory.max 70000000
put pod/box/cpu.max '50000 100000'
expect 0 ./probe
printed '^1 processors, 70000000 bytes$'

# Version 1 in a container: the path is the host's, and the mount is the container's own group.
start 5:cpuset:/other 4:cpuacct,cpu:/docker/a:b 3:memory:/docker/a:b 0::/
put memory/memory.limit_in_bytes 90000000
put cpu/cpu.cfs_quota_us 100000
put cpu/cpu.cfs_period_us 100000
expect 0 ./probe
printed '^1 processors, 90000000 bytes$'
put memory/memory.limit_in_bytes 9223372036854771712
put cpu/cpu.cfs_quota_us -1
expect 0 ./probe
printed "^$unlimited$"

start nonsense : 0::/
put memory.max ''
put cpu.max '1 0'
expect 0 ./probe
printed "^$unlimited$"
