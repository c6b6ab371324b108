#!/bin/sh
# What a home's jlink and jpackage make runs on Weft, from a start-up image.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

expect 0 jlink --help
if [ ! -d "$JDK/jmods" ] && ! grep -q 'run-time image enabled' output; then
    echo 'this JDK has nothing to link from'
    exit 77
fi

cat >Which.java <<'JAVA'
public class Which {
    public static void main(String[] arguments) {
        Runnable say = () -> System.out.println(System.getProperty("java.vm.name") + " " + ModuleLayer.boot());
        say.run();
    }
}
JAVA
compile Which.java

expect 0 jlink --add-modules java.logging --compress zip-1 --generate-cds-archive --output runtime
not_printed 'Warning|steps aside'
mv runtime moved
expect 0 moved/bin/java -Xshare:on Which
printed '^Weft .*java.logging'
not_printed java.xml

# Its runtimes have neither launchers nor debugging attributes.
mkdir jars
jar -cfe jars/which.jar Which Which.class
expect 0 jpackage --type app-image --input jars --main-jar which.jar --add-modules java.base --java-options -Xshare:on
expect 0 Which/bin/Which
printed '^Weft .* java.base$'
[ "$(echo Which/lib/runtime/bin*)" = 'Which/lib/runtime/bin*' ]
