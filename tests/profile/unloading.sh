#!/bin/sh
# Samples keep their names when classes are unloaded, threads end and stack chunks move.
# modes: default deopt
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/profile.sh
. "$(dirname "$0")/../support/profile.sh"

compile -d . "$(dirname "$0")/programs/Work.java" "$(dirname "$0")/programs/Passing.java"

for settings in mode=cpu,interval=1ms mode=wall,interval=1ms mode=alloc,interval=4k; do
    profile $settings Passing 150
    grep -qx 'unloaded true' said || fail "$settings: $(cat said)"
    printed '^\[host-#\];java.lang.Thread.run;Passing.Guest.run[ ;]'
    ! grep 'Guest.run' output | grep -qv '^\[host-#\]' || fail "$settings: another thread has run the guest"
done
printed 'Passing.Guest.run;Passing.Guest\[\] '
