#!/bin/sh
# assemble-home.sh DIRECTORY: makes a JDK-shaped home out of build/jdk, with an empty lib/server for Weft.
set -eu

home=$1
jdk=$(readlink -f build/jdk)
rm -rf "$home"
mkdir -p "$home/bin" "$home/lib/server"

for file in "$jdk/conf" "$jdk/include" "$jdk/jmods" "$jdk/legal" "$jdk/man" "$jdk/release"; do
    [ ! -e "$file" ] || ln -s "$file" "$home/"
done
for file in "$jdk"/lib/*; do
    case ${file##*/} in
    server | client | minimal | zero | libsaproc.so) ;; # HotSpot, and what reads its insides
    *) ln -s "$file" "$home/lib/" ;;
    esac
done
# Distributions compile their own folders for JNI libraries into HotSpot.
env -i "$jdk/bin/java" -XshowSettings:properties -version 2>&1 |
    sed -n '/^ *java.library.path = /,/^ *java\.[m-z]/{/java\.[m-z].* = /d;s/^ *\(java.library.path = \)\{0,1\}//p;}' |
    paste -sd: >"$home/lib/server/library.path"
# jlink copies it into each runtime.
[ ! -e "$jdk/lib/server/libjsig.so" ] || ln -s "$jdk/lib/server/libjsig.so" "$home/lib/server/"
# conda-forge keeps the zlib that the launcher needs beside the JDK, where a linked libjli does not look.
[ ! -e "$jdk/../libz.so.1" ] || ln -s "$(readlink -f "$jdk/../libz.so.1")" "$home/lib/libz.so.1"

# A launcher finds its home from its real path, so a link to one would run HotSpot.
cp -L "$jdk"/bin/* "$home/bin/"
rm -f "$home/bin/jhsdb"
