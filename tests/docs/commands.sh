#!/bin/sh
# Every command that the README and the manual show works as it is written.
# slow
# unsanitized
exec python3 "$(dirname "$0")/commands.py"
