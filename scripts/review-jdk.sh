#!/bin/sh
# review-jdk.sh JDK...: adds the facts of those JDKs to src/jdk/reviewed.txt, and shows the new ones. Run it from the
# checkout's root, and keep its change only after comparing each of those members with what Weft does: docs/jdk.md.
set -eu

make --silent build/weft/lib/server/libjvm.so
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -a build/weft "$work/home"
for jdk; do
    ln -sf "$(readlink -f "$jdk/lib/modules")" "$work/home/lib/modules"
    "$work/home/bin/java" -XX:+PrintJdkFacts >>"$work/facts"
done
export LC_ALL=C
sort -u "$work/facts" src/jdk/reviewed.txt >"$work/all"
comm -13 src/jdk/reviewed.txt "$work/all"
cp "$work/all" src/jdk/reviewed.txt
