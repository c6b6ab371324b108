#!/bin/sh
# A profile shows native code, and disturbs neither its system calls nor its own use of SIGPROF.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/profile.sh
. "$(dirname "$0")/../support/profile.sh"

programs=$(dirname "$0")/programs
compile -d . "$programs/Work.java" "$programs/Natives.java"
compile_c -O1 -shared -fPIC -pthread -o libNatives.so "$programs/Natives.c"

for mode in wall cpu; do
    profile mode=$mode,interval=1ms --enable-native-access=ALL-UNNAMED -Djava.library.path=. Natives
    weighs '^\[main\];Natives.main;Natives.workAndSleep' 150
    grep -qx 'interrupted 0' said || fail "$mode: $(cat said)"
    grep -qx 'own profile true' said || fail "$mode: $(cat said)"
done
weighs 'Natives.workAndSleep;.*Java_Natives_workAndSleep;grind' 150 450
weighs '^\[visitor\];Natives.visit;Work.burn' 20 400
