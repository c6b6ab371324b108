#!/bin/sh
# test-jdks.sh [JDK...]: runs the tests, in the default mode, on other JDKs with the libjvm.so that `make` has built.
# Without arguments, on the oldest and the newest JDK 25 that are installed or that conda-forge has.
set -eu

OLDEST_ON_CONDA=25.0.1
root=$PWD

# Prints "VERSION HOME" for each that is a stock JDK 25.
describe() {
    for home; do
        [ ! -x "$home/bin/javac" ] || grep -q '^JVM_VARIANT="Weft"' "$home/release" ||
            sed -n 's/^JAVA_VERSION="\(25[.0-9]*\)"/\1/p' "$home/release" | while read -r version; do
            echo "$version $(readlink -f "$home")"
        done
    done
}

obtain() {
    [ -d "build/tools/$1" ] || scripts/conda-install.sh "$1" "$2" || echo "weft: could not install $2" >&2
}

test_on() (
    tree=$root/build/other-jdk
    rm -rf "$tree"
    mkdir -p "$tree"
    cp -R docs examples scripts tests training "$tree"
    ln -s "$root/src" "$tree"
    cd "$tree"
    JDK=$1 scripts/choose-jdk.sh
    scripts/assemble-home.sh build/weft
    cp "$root/build/weft/lib/server/libjvm.so" build/weft/lib/server
    scripts/train.sh build/weft >record
    mv record build/weft/lib/server/startup.record
    env -i build/weft/bin/java -Xshare:dump
    python3 tests/run.py --modes default
)

if [ $# = 0 ]; then
    obtain jdk-oldest "openjdk=$OLDEST_ON_CONDA"
    obtain jdk-newest openjdk=25
    describe build/jdk build/tools/jdk*/lib/jvm /usr/lib/jvm/* | sort -V | sed -n '1p;$p' | cut -d' ' -f2- |
        grep -vxF "$(readlink -f build/jdk)" | uniq >build/other-jdks || true
else
    describe "$@" | cut -d' ' -f2- >build/other-jdks
    [ "$(wc -l <build/other-jdks)" = $# ] || {
        echo "weft: not all of these are a JDK 25: $*" >&2
        exit 1
    }
fi
while read -r jdk; do
    test_on "$jdk" </dev/null
done <build/other-jdks
