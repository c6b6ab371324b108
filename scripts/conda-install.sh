#!/bin/sh
# conda-install.sh NAME PACKAGE: installs a conda-forge package in build/tools/NAME, with whichever client
# is at hand. Fails if none is, or none succeeds.
set -eu

for client in micromamba mamba conda; do
    command -v "$client" >/dev/null || continue
    echo "weft: installing $2 in build/tools/$1 with $client" >&2
    rm -rf "build/tools/$1"
    if "$client" create --yes --quiet --prefix "$PWD/build/tools/$1" --override-channels --channel conda-forge "$2" \
        </dev/null >&2; then
        exit 0
    fi
done
exit 1
