#!/bin/sh
# isolate.sh COMMAND...: runs it as root of a machine of its own, whose only network is the loopback device.
# The servers that it starts end with it.
# shellcheck disable=SC2016 # for the inner shell
exec unshare --map-root-user --net --uts --pid --fork --kill-child --mount-proc \
    sh -ec 'ip link set lo up; hostname localhost; "$@"' isolated "$@"
