#!/bin/sh
# train.sh HOME: runs the programs of training/ and the compiler on the VM in HOME, and prints which of the JDK's
# classes and methods they used, in the order of first use. -Xshare:dump makes the start-up image from that.
set -eu

bin=$(cd "$1/bin" && pwd)
sources=$(cd training && pwd)
jar=$(cd build/jdk/bin && pwd)/jar
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

# Shows a command's output only if it fails. A VM that cannot start says why on standard output.
run() {
    status=0
    env -i LC_ALL=C.UTF-8 "$@" >output 2>&1 || status=$?
    [ "$status" != 0 ] || return 0
    cat output >&2
    echo "weft: this ended with status $status: $*" >&2
    exit 1
}

# With an image that holds no methods, the programs run all that they will run with the real one, and no more.
run "$bin/java" -Xshare:dump=/dev/null
run "$bin/javac" -J-Xshare:record=compiler -d classes "$sources"/*.java
run "$jar" --create --file tour.jar --main-class Greeting -C classes .
run "$bin/java" -Xshare:record=programs -cp classes Greeting
run "$bin/java" -Xshare:record=programs -jar tour.jar
echo >>programs
run "$bin/java" -Xshare:record=programs -cp tour.jar Tour
run "$bin/java" -Xshare:record=compiler "$sources/Greeting.java"
awk '!seen[$0]++' programs compiler
