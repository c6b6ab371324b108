#!/bin/sh
# For test scripts that change a home. Source it after expect.sh: `home` is then a private one, first on the path.
mkdir -p home/bin home/lib/server
cp "$WEFT_HOME/bin/java" home/bin
for file in "$WEFT_HOME"/lib/*; do
    [ "${file##*/}" = server ] || ln -s "$file" home/lib
done
ln -s "$WEFT_HOME/conf" home
cp "$WEFT_HOME/lib/server/libjvm.so" "$WEFT_HOME/lib/server/startup.record" home/lib/server
PATH=$PWD/home/bin:$PATH
