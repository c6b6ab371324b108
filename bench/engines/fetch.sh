#!/bin/sh
# fetch.sh DIRECTORY: puts Spark, Flink, Trino and Bazel there, with the changes that they need on any JDK 25.
# Needs micromamba, and build/jdk. ActiveMQ is Debian's package `activemq`.
set -eu
here=$(cd "$(dirname "$0")" && pwd)
jdk=$here/../../build/jdk
mkdir -p "$1"
cd "$1"

fetch() {
    name=$1
    shift
    [ -d "$name" ] || micromamba create -q -y -p "$PWD/$name" -c conda-forge "$@"
}

fetch spark --no-deps pyspark=4.1.2
fetch flink --no-deps apache-flink=2.1.0 apache-flink-libraries=2.1.0
fetch trino --no-deps trino-server=434
fetch bazel bazel=9

# Without its dependencies, conda has no Python to put a package under, so the paths are searched for.
ln -sfn "$(dirname "$(find "$PWD/spark" -type d -name jars -path '*/pyspark/jars')")" spark-home
"$jdk/bin/java" "$here/MendHadoop.java" spark-home/jars/hadoop-client-api-*.jar

# One package has Flink's scripts, and the other its jars.
rm -rf flink-home
mkdir flink-home
find flink -type d -name pyflink | while read -r part; do
    for folder in bin conf lib plugins; do
        [ ! -d "$part/$folder" ] || cp -R "$part/$folder" flink-home/
    done
done
chmod +x flink-home/bin/*
sed -i 's/-Djava.security.manager=allow//' flink-home/bin/config.sh
