#!/bin/sh
# For the engines' scripts, which start in an empty folder, given JAVA_HOME, ENGINES and VM_FLAGS. Source it.
set -eu
# shellcheck disable=SC2034 # for those scripts
here=$(cd "$(dirname "$0")" && pwd)
export PATH="$JAVA_HOME/bin:$PATH" HOME="$PWD" JAVA_TOOL_OPTIONS="${VM_FLAGS:-}"

# await FILE TEXT: for a server's log to say, within two minutes, that it is ready.
await() {
    for _ in $(seq 2400); do
        grep -qs -- "$2" "$1" && return
        sleep 0.05
    done
    tail "$1" >&2
    exit 1
}
