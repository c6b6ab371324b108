#!/bin/sh
# Which JDK the build chooses, among stand-ins that have only the files that it looks at.
set -eu
choose=$(dirname "$0")/../../scripts/choose-jdk.sh
real=$JDK
unset JDK JAVA_HOME

stand_in() {
    mkdir -p "$1/bin" "$1/include" "$1/lib"
    touch "$1/include/jni.h" "$1/lib/modules"
    cp /bin/true "$1/bin/javac"
    echo "JAVA_VERSION=\"$2\"" >"$1/release"
}

expect_choice() {
    [ "$(readlink build/jdk)" = "$(readlink -f "$1")" ] || {
        echo "chose $(readlink build/jdk), not $1"
        exit 1
    }
}

expect_refusal() {
    if JDK=$1 "$choose" 2>message || ! grep -q "$2" message; then
        echo "$1 was not refused with '$2': $(cat message)"
        exit 1
    fi
}

stand_in "first one" 25
stand_in second 25.0.1
stand_in old 21.0.4
stand_in future 250
stand_in runtime 25 && rm runtime/bin/javac

expect_refusal old "is JDK 21.0.4; Weft needs JDK 25"
expect_refusal future "is JDK 250"
expect_refusal runtime "without development tools"
expect_refusal absent "is not a JDK"

JAVA_HOME="first one" "$choose"
expect_choice "first one"
JAVA_HOME=second "$choose"
expect_choice "first one"
JDK=second "$choose"
expect_choice second

rm -r second
JAVA_HOME=$WEFT_HOME "$choose"
expect_choice "$real"

rm -r build
JAVA_HOME=old PATH="$PWD/first one/bin:$PATH" "$choose"
expect_choice "first one"
