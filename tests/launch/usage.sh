#!/bin/sh
# `java -X` describes Weft's options, on the stream that the launcher asks for.
set -eu
"$WEFT_HOME/bin/java" -X 2>err >out
grep -q -- -Xrace err
[ ! -s out ]
"$WEFT_HOME/bin/java" --help-extra | grep -q -- -Xrace
