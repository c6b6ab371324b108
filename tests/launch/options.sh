#!/bin/sh
# Options that are taken, ignored and refused.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

expect 0 java -version
printed 'Weft 64-Bit Server VM .*mixed mode'
expect 0 java -Xint -version
printed 'interpreted mode'
expect 0 java -XX:+UseG1GC -XX:G1HeapRegionSize=4m -XX:TieredStopAtLevel=1 -Xshare:off -Xmn8m -server -version
not_printed warning
expect 0 java -XX:+Nonsense -Xnonsense -XX:+IgnoreUnrecognizedVMOptions -version

refused() {
    expect 1 java "$1" -version
    printed "$2"
    not_printed 'Server VM \('
}
refused -Xnonsense '^Unrecognized option: -Xnonsense$'
refused -XX:+Nonsense "^Unrecognized VM option 'Nonsense'$"
not_printed 'Did you mean'
refused -XX:MaxHeapSiz=1g "^Did you mean 'MaxHeapSize=<value>'"
refused -XX:+useSerialGc "^Did you mean '\(\+/-\)UseSerialGC'"
refused -Djava.ext.dirs=lib '^-Djava.ext.dirs=lib is not supported'
refused -XX: "^Unrecognized VM option ''"
refused "-XX:+$(seq -s x 200)" '^Unrecognized VM option'
refused -XX:+MaxHeapSize '^Unexpected \+/- setting'
refused -XX:VerifyHeap '^Missing \+/- setting'
refused -XX:MaxTier=high '^Improperly specified'
refused -XX:MaxRAMPercentage=101 '^Improperly specified'
refused -Xmx1q '^Invalid maximum heap size: -Xmx1q$'
refused -Xmx99999999999t '^Invalid maximum heap size'
refused -Xmx1k '^Error occurred during initialization of VM$'
refused -Xss1k 'too small'
refused -Xss-1 '^Invalid thread stack size'
refused --finalization=maybe '^Invalid finalization value'
refused --add-modules=no.such.module 'Module no.such.module not found'
refused -javaagent:agent.jar 'JAR manifest missing : agent.jar'
refused -XX:VMOptionsFile=missing 'Could not open options file'
expect 1 java -Xms2g -Xmx1g -version
printed '^Initial heap size set to a larger value'

# The environment's two variables come before and after the command line.
echo '-Dfiled="in a file"' >options
expect 0 env JAVA_TOOL_OPTIONS="-Da=tool -Db=tool -Dquoted='two words'" _JAVA_OPTIONS=-Dc=last \
    java -Db=line -Dc=line -XX:VMOptionsFile=options -XshowSettings:properties -version
printed '^Picked up JAVA_TOOL_OPTIONS: ' ' a = tool' ' b = line' ' c = last' ' quoted = two words' ' filed = in a file'
expect 1 env JAVA_TOOL_OPTIONS="-Da='open" java -version
printed '^Unmatched quote in JAVA_TOOL_OPTIONS'

expect 0 java -Xmx64m -XX:+PrintFlagsFinal -version
printed 'size_t MaxHeapSize += 67108864 .*command line' 'bool VerifyHeap += false .*default'
expect 0 java -XX:MaxRAM=1g -XX:MaxRAMPercentage=50.0 -XX:-UseCompressedOops -XX:+PrintFlagsFinal -version
printed 'MaxHeapSize += 5368[0-9]{5} ' 'UseCompressedOops += true'

expect 0 java -XX:MaxRAM=128m -XX:+PrintFlagsInitial
printed 'MaxHeapSize += 67108864 '
expect 0 java -XX:+PrintFlagsHelp
printed '^MaxHeapSize +Largest heap'
expect 0 java -Xmx40g -version
printed 'heap is cut from 40960 MB to 32768 MB'

# Each of HotSpot's options is accepted, can be read back, and has a row that scripts can parse.
"$JDK/bin/java" -XX:+UnlockDiagnosticVMOptions -XX:+UnlockExperimentalVMOptions -XX:+PrintFlagsFinal -version 2>&1 |
    awk '$3 == "=" { print $2 }' | sort >theirs
expect 0 java -XX:G1HeapRegionSize=4m -XX:+AlwaysPreTouch -XX:+PrintFlagsFinal -version
printed 'size_t G1HeapRegionSize += 4194304 +\{ignored\} \{command line\}$' 'bool AlwaysPreTouch += true '
awk '$3 == "=" && /\} \{[a-z ]*\}$/ { print $2 }' output | sort | comm -13 - theirs >lacking
[ ! -s lacking ] || fail "no row for $(cat lacking)"
refused -XX:G1HeapRegonSize=4m "^Did you mean 'G1HeapRegionSize=<value>'"
expect 0 java -Xcheck:jni -XX:+CheckJNICalls -XX:-PrintInlining -XX:NativeMemoryTracking=off -version
[ "$(grep -c 'has no effect' output)" = 1 ] || fail "not one warning"

printf '\357\273\277# tuning\r\n+VerifyHeap MaxTier=1 # why\r\n' >'flags file'
expect 0 java '-XX:Flags=flags file' -XX:+PrintCommandLineFlags -version
printed '^-XX:MaxTier=1 -XX:\+PrintCommandLineFlags -XX:\+VerifyHeap $'
