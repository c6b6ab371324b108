#!/bin/sh
# Whenever the image does not suit, the VM boots cold; -Xshare:on says why.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/own-home.sh
. "$(dirname "$0")/../support/own-home.sh"

echo 'public class Main { public static void main(String[] a) { System.out.println("ran " + a.length); } }' >Main.java
compile Main.java
image=home/lib/server/startup.image

# refused REASON OPTION...
refused() {
    reason=$1
    shift
    expect 1 java -Xshare:on "$@" Main
    printed "Cannot use the start-up image .*$reason"
    expect 0 java "$@" Main
    printed '^ran 0$'
}

used() {
    expect 0 java -Xshare:on "$@" Main
    printed '^ran 0$'
}

refused 'there is none'
expect 1 java -Xshare:dump=missing
printed 'Cannot make the start-up image: missing'
expect 1 java -Xshare:dump --add-opens java.base/java.lang=ALL-UNNAMED
printed 'cannot be made with options'

rm home/lib/modules
cp "$JDK/lib/modules" home/lib
printf '0 no/such/Class\n0 java/lang/Object noSuchMethod ()V\n9 x\n\nnonsense\n' >odd.record
expect 0 java -Xshare:dump=odd.record
used
used -Xint
used -XX:BaselineThreshold=1
used -ea -Xbootclasspath/a:. --add-modules java.sql,ALL-DEFAULT

refused 'module graph' --limit-modules java.base
refused 'module graph' --patch-module java.base=.
refused 'add a module' --add-modules java.se
refused 'assertions' -esa
refused 'assertions' -ea:java.util...
refused 'verified' -Xverify:all
refused 'finalization' --finalization=disabled
refused 'heap is too small' -Xmx2m

cat >squatter.c <<'C'
#include <sys/mman.h>
__attribute__((constructor)) static void squat(void)
{
    mmap((void *)0x7b000000, 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
}
C
compile_c -shared -fPIC -o squatter.so squatter.c
(export LD_PRELOAD="$PWD/squatter.so" && refused 'address')

cp $image whole
for size in 0 100 5000 $(($(wc -c <whole) - 1)); do
    head -c "$size" whole >$image
    refused 'truncated'
done
cp whole $image
printf 'another build' | dd of=$image bs=1 seek=8 conv=notrunc 2>/dev/null
refused 'another VM'
cp whole $image
used
touch -t 200001010000 home/lib/modules
refused 'JDK'
