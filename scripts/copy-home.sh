#!/bin/sh
# copy-home.sh HOME DIRECTORY: makes DIRECTORY a home that runs anywhere, with the files of the JDK in place
# of links to them.
set -eu

from=$(readlink -f "$1")
to=$2
jdk=$(dirname "$(dirname "$(readlink -f "$from/lib/modules")")")
rm -rf "$to"
mkdir -p "$to"

# Distributions leave links to packages that are not installed; `find -L` alone sees those as links.
(cd "$from" && find -L . ! -type l -print0 | tar -ch --hard-dereference --null --no-recursion -T -) |
    tar -x --no-same-owner -C "$to"
# So that a later build does not take this for a stock JDK, and test Weft against itself.
sed -i -e '$a JVM_VARIANT="Weft"' -e '/^JVM_VARIANT=/d' "$to/release"
[ ! -e "$jdk/NOTICE" ] || cp "$jdk/NOTICE" "$to/"

# Debian's libffi is linked into the VM.
if ! ldd "$to/lib/server/libjvm.so" | grep -q libffi && [ -f /usr/share/doc/libffi-dev/copyright ]; then
    mkdir -p "$to/legal/libffi"
    cp /usr/share/doc/libffi-dev/copyright "$to/legal/libffi/"
fi

# copy_conda_notices LIBRARY: the licence of the package that has it, by name if its text is no longer cached.
copy_conda_notices() {
    record=$(grep -ls "\"lib/$1\"" "$jdk"/../../conda-meta/*.json | head -n 1)
    [ -n "$record" ] || return 0
    notices=$to/legal/$(basename "$record" .json)
    mkdir -p "$notices"
    sed -n 's/^ *"license": "\(.*\)",*$/\1/p' "$record" >"$notices/SPDX"
    texts=$(sed -n 's/^ *"extracted_package_dir": "\(.*\)",*$/\1/p' "$record")/info/licenses
    [ ! -d "$texts" ] || cp -RL "$texts/." "$notices/"
}

# conda-forge keeps the libraries that the JDK's need beside it. They are found in lib/ as well.
if [ -e "$from/lib/libz.so.1" ]; then
    ldd "$jdk"/lib/*.so 2>/dev/null | sed -n 's|^\t\(.*\) => \(/.*/\.\./.*\) (0x[0-9a-f]*)$|\1 \2|p' | sort -u |
        while read -r name path; do
            [ -e "$to/lib/$name" ] || cp -L "$path" "$to/lib/$name"
            copy_conda_notices "$name"
        done
fi
