#!/bin/sh
# A hundred random programs give HotSpot's results in every mode that is built. random/fuzz.py runs more.
exec python3 "$(dirname "$0")/random/fuzz.py" --count 100
