#!/bin/sh
# lint.sh C-FLAG...: runs every static check, and fails at the end if any has complained.
# The tests' Java gets -Xlint:all -Werror from the test runner, and the VM's own from the build.
set -eu

scripts/require.sh python clang-format clang-tidy shellcheck mypy
PATH=$PATH:$PWD/build/tools/ruff/bin
command -v ruff >/dev/null || scripts/conda-install.sh ruff ruff || {
    echo "weft: please install ruff, then try again" >&2
    exit 1
}

failed=
check() {
    echo "lint: $1" >&2
    name=$1
    shift
    "$@" || failed="$failed $name"
}

# clang-tidy counts the warnings that it has suppressed, even when told to be quiet.
tidy() {
    find src tests examples -name '*.c' -print0 |
        xargs -0 -P "$(nproc)" -I FILE clang-tidy --quiet FILE -- "$@" -Itests/support -fno-caret-diagnostics
}

check includes python3 scripts/check_includes.py
check clang-format find src tests examples -name '*.[ch]' -exec clang-format --dry-run -Werror {} +
check shellcheck find . -path ./build -prune -o -type f \( -name '*.sh' -o -name run -o -name weft \) -exec shellcheck {} +
check ruff ruff check --quiet .
check ruff-format ruff format --quiet --diff .
check mypy mypy --no-error-summary bench/*.py scripts tests/run.py
check javac build/jdk/bin/javac -Xlint:all -Werror -d build/lint examples/*.java tests/runner/*.java
check javac build/jdk/bin/javac -Xlint:all -Werror -d build/lint bench/micro/*.java
check clang-tidy tidy "$@"
[ -z "$failed" ] || {
    echo "lint: complaints from$failed" >&2
    exit 1
}
