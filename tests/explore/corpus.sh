#!/bin/sh
# Each faulty program of corpus/ is found within 1,000 runs and replays, with the same output in every tier, and
# its twin passes. Set REPLAYS and TWIN_RUNS for more than the suite can afford, as in REPLAYS=10 TWIN_RUNS=1000.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

compile -Xlint:all -Werror -d classes "$(dirname "$0")"/corpus/*.java
java -cp classes Corpus | sort >programs
[ "$(wc -l <programs)" -ge 40 ] || fail "too few programs"

turn=0
while read -r name verdict; do
    races=
    [ "$verdict" != "data race" ] || races=-Xrace
    expect 67 java $races -Xexplore:runs=1000,steps=50000 -cp classes Corpus "$name" </dev/null
    printed "^Weft: schedule [0-9]+ fails: $verdict"
    replay=$(sed -n 's/^Replay it with //p' output)
    echo "$name $replay"
    mv output found

    for _ in $(seq "${REPLAYS:-1}"); do
        turn=$((turn + 1))
        case $((turn % 3)) in
        0) tier="-XX:BaselineThreshold=1 -XX:MaxTier=1" ;;
        1) tier=-Xint ;;
        2) tier="-XX:BaselineThreshold=2 -XX:OptimizeThreshold=400" ;;
        esac
        # shellcheck disable=SC2086
        expect 67 java $tier $replay -cp classes Corpus "$name" </dev/null
        cmp -s found output || fail "$name under $tier $replay differs from $(cat found)"
    done

    expect 0 java $races -Xexplore:runs="${TWIN_RUNS:-20}",steps=50000 -cp classes Corpus "$name" fixed </dev/null
done <programs
