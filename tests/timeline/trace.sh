#!/bin/sh
# -Xtimeline's JSON: what it holds, and that it is bounded.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

here=$(dirname "$0")
compile -d . "$here"/programs/*.java "$here"/../explore/corpus/*.java

# spans FILE: prints a line for each span, as `category|thread|name|microseconds|argument=value...`.
# The format requires those of one thread to nest.
spans() {
    expect 0 python3 -c '
import json, sys
events = json.load(open(sys.argv[1]))["traceEvents"]
names = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
enclosing = {lane: [float("inf")] for lane in names}
for span in sorted((event for event in events if event["ph"] == "X"), key=lambda span: (span["ts"], -span["dur"])):
    start, ends = round(span["ts"] * 1000), enclosing[span["tid"]]
    while ends[-1] <= start:
        ends.pop()
    ends.append(start + round(span["dur"] * 1000))
    assert 0 <= start <= ends[-1] <= ends[-2], span
    arguments = (key + "=" + value for key, value in span["args"].items())
    print(span["cat"], names[span["tid"]], span["name"], round(span["dur"]), *arguments, sep="|")
' "$1"
}

expect 1 java -Xtimeline Shop 1 clerk
printed 'needs a file'
expect 1 java -Xtimeline:missing/run.json Shop 1 clerk
printed 'cannot write missing/run.json'
expect 1 java -Xtimeline:run.json -Xexplore Shop 1 clerk
printed 'draws one run'

expect 0 java -Xtimeline:run.json -Xbatch Shop 5 'a "clerk\ '
spans run.json
site='site=Shop.serve\(Shop.java:[0-9]+\)'
printed '^running\|main\|' '^running\|a "clerk\\ 5\|' '^sleeping\|a "clerk.*site=Shop.pause' '^waiting\|main\|' \
    "^lock\|a \"clerk.*\|Shop.Till@[0-9a-f]+\|[0-9]+\|$site\|holder=a \"clerk. [1-5] #" \
    "^lock\|a \"clerk.*ReentrantLock.*\|$site\|holder=main #" "^lock\|courier\|.*$site\|holder=" \
    '^mounted\|ForkJoinPool-1-worker-[0-9]+\|courier #' '^pinned\|ForkJoinPool.*site=Shop.pause' \
    '^safepoint\|Safepoints\|Collect\|.*last to arrive=' '^collection\|Collections\|Full\|.*System.gc' \
    '^compilation\|Optimiser\|'

expect 3 java -Xtimeline:busy.json Busy
spans busy.json
printed '^sleeping\|main\|sleeping\|[0-9]{6}' '^lock\|blocked\|Busy.class\|.*holder=main #'
[ "$(wc -l <output)" -le 65536 ] || fail "the timeline is not bounded"

expect 67 java -Xexplore Corpus Deadlocks.oppositeTransfers
# shellcheck disable=SC2046
expect 67 java $(sed -n 's/^Replay it with //p' output) -Xtimeline:failure.json Corpus Deadlocks.oppositeTransfers
spans failure.json
printed '^turn\|Thread-0\|waits.* at Deadlocks.nested' '^turn\|Thread-1\|waits.* at Deadlocks.nested'
