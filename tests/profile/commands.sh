#!/bin/sh
# Profiler.start and Profiler.stop, on a VM that is running.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/profile.sh
. "$(dirname "$0")/../support/profile.sh"

compile -d . "$(dirname "$0")/programs/Work.java"
mkfifo input
java -Xprofile:first.folded Work serve <input >log 2>&1 &
pid=$!
exec 3>input
await log ready

order() {
    "$JDK/bin/jcmd" -J-XX:TieredStopAtLevel=1 $pid "$@" >output 2>&1 || true
}
round=0
work() {
    round=$((round + 1))
    echo >&3
    await log "done $round"
}

work
order Profiler.start second.folded
printed 'already being taken'
order Profiler.stop
printed '^Wrote [0-9]+ samples to first.folded'
order Profiler.stop
printed 'no profile is being taken'
! grep -qs . /proc/$pid/timers || fail "timers are left"
cp first.folded output
weighs 'Work.serve;Work.light;' 120 280

order Profiler.start second.folded mode=heat
printed "not 'heat'"
order Profiler.start 'second-%p.folded' mode=alloc interval=128k
printed '^Started'
work
order Profiler.stop
cp second-$pid.folded output
weighs 'Work.serve;Work.points;Work.Point ' 215000 290000

work
order Profiler.start third.folded
work
exec 3>&-
wait $pid
cp third.folded output
weighs 'Work.serve;Work.light;' 120 280
