#!/bin/sh
# Points build/jdk at a JDK 25, and rewrites build/jdk.id whenever that is a different one or has been
# updated in place. In order: $JDK, the earlier choice, $JAVA_HOME, the system's, a new installation.
set -eu

REQUIRED=25

# The JDK that a directory stands for. A Weft home links to its JDK's files, so it leads to that JDK.
real_home() {
    [ -f "$1/lib/modules" ] && dirname "$(dirname "$(readlink -f "$1/lib/modules")")"
}

version_of() {
    sed -n 's/^JAVA_VERSION="\(.*\)"/\1/p' "$1/release" 2>/dev/null || true
}

# Prints why a directory will not do, or nothing.
objection() {
    version=$(version_of "$1")
    case $version in
    "$REQUIRED" | "$REQUIRED".*)
        if grep -q '^JVM_VARIANT="Weft"' "$1/release"; then
            echo "$1 is an installed Weft; building needs a stock JDK $REQUIRED"
        elif [ ! -x "$1/bin/javac" ] || [ ! -f "$1/include/jni.h" ] || [ ! -f "$1/lib/modules" ]; then
            echo "$1 is a Java runtime without development tools; Weft needs a whole JDK $REQUIRED"
        fi
        ;;
    "") echo "$1 is not a JDK; Weft needs JDK $REQUIRED" ;;
    *) echo "$1 is JDK $version; Weft needs JDK $REQUIRED" ;;
    esac
}

# Ends the script if one of the directories will do.
choose_among() {
    for candidate; do
        [ -z "$(objection "$candidate")" ] || continue
        home=$(real_home "$candidate")
        id="$home $(version_of "$home") $(stat -c '%s %Y' "$home/lib/modules")"
        if [ ! -e build/jdk ] || [ "$id" != "$(cat build/jdk.id 2>/dev/null)" ]; then
            echo "weft: using JDK $(version_of "$home") in $home" >&2
            ln -sfn "$home" build/jdk
            printf '%s\n' "$id" >build/jdk.id
        fi
        exit 0
    done
}

choose_installed() {
    if javac=$(command -v javac); then
        choose_among "$(dirname "$(dirname "$(readlink -f "$javac")")")"
    fi
    choose_among /usr/lib/jvm/* /usr/lib64/jvm/* /usr/java/* /opt/java/* /opt/*jdk* \
        "${HOME:-}"/.sdkman/candidates/java/* "${HOME:-}"/.jdks/* "${CONDA_PREFIX:-}/lib/jvm" build/tools/jdk/lib/jvm
}

mkdir -p build
if [ -n "${JDK:-}" ]; then
    choose_among "$JDK" "$JDK/lib/jvm"
    echo "weft: $(objection "$JDK")" >&2
    exit 1
fi
choose_among build/jdk
if [ -n "${JAVA_HOME:-}" ]; then
    choose_among "$JAVA_HOME"
    echo "weft: passing over JAVA_HOME: $(objection "$JAVA_HOME")" >&2
fi
choose_installed

scripts/conda-install.sh jdk "openjdk=$REQUIRED" || scripts/require.sh openjdk 2>&1 | sed '$d' >&2
choose_installed
cat >&2 <<END
weft: found no JDK $REQUIRED and could not install one. Install openjdk-$REQUIRED-jdk-headless (apt),
openjdk=$REQUIRED (conda-forge) or Temurin $REQUIRED (https://adoptium.net), then run: make JDK=DIRECTORY
END
exit 1
