#!/bin/sh
# Installs whichever of the named tools are missing, or says what to install. Run from the checkout's root.
set -eu

# NAME|Debian packages|a command that succeeds if it is there, which is expanded when it runs
# shellcheck disable=SC2016
tools='make|make|command -v make
compiler|gcc libc6-dev|echo "#include <stdio.h>" | ${CC:-cc} -E -
libffi|libffi-dev|echo "#include <ffi.h>" | ${CC:-cc} -E -
python|python3|python3 -c "import sys; sys.exit(sys.version_info < (3, 10))"
spin|spin|command -v spin
time|time|env time -f%M true
openjdk|openjdk-25-jdk-headless|false
libfuzzer|clang libclang-rt-dev|ls "$(clang -print-resource-dir)"/lib/*/libclang_rt.fuzzer*
maven|maven libmaven-compiler-plugin-java libmaven-resources-plugin-java libsurefire-java junit4 junit5|command -v mvn && ls /usr/share/java/junit-platform-console.jar /usr/share/maven-repo/org/apache/maven/plugins/maven-surefire-plugin
perf|linux-perf|command -v perf
patchelf|patchelf|command -v patchelf
clang-format|clang-format|command -v clang-format
clang-tidy|clang-tidy|command -v clang-tidy
shellcheck|shellcheck|command -v shellcheck
mypy|mypy|command -v mypy'

missing=
for name; do
    row=$(echo "$tools" | grep "^$name|")
    row=${row#*|}
    eval "${row#*|}" >/dev/null 2>&1 || missing="$missing ${row%%|*}"
done
[ -n "$missing" ] || exit 0

as_root() {
    if [ "$(id -u)" = 0 ]; then
        "$@"
    elif [ -t 2 ]; then
        sudo "$@"
    else
        sudo -n "$@"
    fi
}

apt_get() {
    as_root env DEBIAN_FRONTEND=noninteractive apt-get -q "$@" </dev/null >&2
}

if command -v apt-get >/dev/null; then
    echo "weft: installing$missing" >&2
    # The packages are separate words.
    # shellcheck disable=SC2086
    if apt_get update && apt_get install -y --no-install-recommends $missing; then
        exit 0
    fi
fi
echo "weft: please install$missing (these are Debian's names), then try again" >&2
exit 1
