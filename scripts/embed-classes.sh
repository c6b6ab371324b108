#!/bin/sh
# embed-classes.sh DIRECTORY SOURCE...: compiles the VM's own Java code into DIRECTORY as part of java.base,
# and prints the C that defines link/embedded.h's table.
set -eu

classes=$1
shift
rm -rf "$classes"
mkdir -p "$classes"
# This code runs before method handles work, so it must not concatenate strings with them.
[ $# = 0 ] || build/jdk/bin/javac -J-XX:TieredStopAtLevel=1 -Xlint:all -Werror -XDstringConcat=inline \
    --patch-module java.base=src/java -d "$classes" "$@" >&2

cd "$classes"
echo '#include "link/embedded.h"'
echo 'const EmbeddedClass embedded_classes[] = {'
find . -name '*.class' | LC_ALL=C sort | while read -r file; do
    name=${file#./}
    echo "{\"${name%.class}\", {(const u8[]){"
    od -An -v -tu1 "$file" | sed 's/[0-9][0-9]*/&,/g'
    echo "}, $(wc -c <"$file")}},"
done
echo '{0}};'
