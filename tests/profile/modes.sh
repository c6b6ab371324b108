#!/bin/sh
# Each mode of -Xprofile, on programs whose answer is known. The wall clock gives only lower bounds.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/profile.sh
. "$(dirname "$0")/../support/profile.sh"

compile -d . "$(dirname "$0")"/programs/Work.java "$(dirname "$0")"/programs/Naming.java

refused() {
    expect 1 java "$1" Work compute main
    printed "$2"
}
refused -Xprofile 'needs a file'
refused -Xprofile:run.txt 'must end in .html or .folded'
refused -Xprofile:missing/run.html 'cannot write missing/run.html'
refused -Xprofile:run.html,wall "'wall' is none of mode="
refused -Xprofile:run.html,mode=heat "cpu, wall, alloc or lock, and not 'heat'"
refused -Xprofile:run.html,interval=10 'a time in us, ms or s'
refused -Xprofile:run.html,interval=99999999999999999999s 'a time in us, ms or s'
refused -Xprofile:run.html,interval=10us 'least interval is 1ms'
refused -Xprofile:run.html,mode=alloc,interval=1ms 'a size up to 1g'
refused -Xprofile:run.html,memory=1k 'from 256k to 16g'
expect 1 java -Xprofile:run.html -Xschedule:1 Work compute main
printed 'cannot be profiled'

LC_ALL=C.UTF-8 profile mode=cpu -Xbatch Work compute "a;b
c 🧵"
weighs '^\[main\];Work.main;Work.compute;Work.heavy;' 450 750
weighs '^\[a_b_c 🧵\];java.lang.Thread.run;Work.light;' 120 280
weighs '^\[brief-#\];.*Work.brief;' 120 600
weighs '^\[virtual: courier-#\];java.lang.VirtualThread.run;Work.lambda.*Work.churn' 1
weighs 'Work.heavy;Work.burn;Work.churn;Work.mix [0-9]+$' 300

profile mode=wall Work wait
weighs '^\[main\];.*Work.nap;java.lang.Thread.sleep' 250
weighs '^\[main\];.*Work.select;.*EPoll.wait' 250
weighs '^\[main\];.*Work.heavy;.*Work.mix ' 300

profile mode=alloc,interval=128k Work allocate
weighs '^\[main\];Work.main;Work.allocate;Work.points;Work.Point ' 215000 290000
weighs '^\[main\];Work.main;Work.allocate;Work.blocks;byte\[\] ' 120000 130000

profile mode=lock Work contend
for thread in clerk 'virtual: courier'; do
    weighs "^\[$thread\];.*Work.enter;Work.Till " 199
    weighs "^\[$thread\];.*Work.take;.*;java.util.concurrent.locks.ReentrantLock.NonfairSync " 199
done
weighs '^\[stuck\];.*Work.enter;Work.Till ' 199
not_printed 'CountDownLatch.Sync [0-9]+$|Work.nap'

# With every allocation sampled the sum is exact, though most stacks find no room.
profile mode=alloc,interval=0,memory=4m,each-thread Work branch
weighs 'Work.descend;long\[\] ' 67108 67108
weighs '^\[main\];\[truncated\];Work.(left|right);Work.descend;long' 50000
printed '^\[main\];Work.main;Work.branch;Work.descend;Work.left;'
[ "$(wc -l <output)" -lt 10000 ] || fail "the profile is not bounded"

profile mode=alloc,interval=0 Naming
printed 'Naming.one;java.lang.Class.getName;.*byte'
grep -qx '.LNaming.WithRatherALongName;' said || fail "the profiler has changed a name: $(cat said)"
