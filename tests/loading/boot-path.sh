#!/bin/sh
# The boot loader finds classes on the appended path and in patches, in folders and in jars.
set -eu
mkdir -p source/extra patch/java/util folder/extra classes
cat >source/extra/InJar.java <<'END'
package extra;
public class InJar {}
END
cat >source/extra/InFolder.java <<'END'
package extra;
public class InFolder extends InJar {}
END
cat >patch/java/util/Added.java <<'END'
package java.util;
public class Added {}
END
cat >patch/java/util/Observer.java <<'END'
package java.util;
public class Observer {}
END
cat >Main.java <<'END'
public class Main {
    public static void main(String[] names) {
        for (String name : names) {
            try {
                Class<?> c = Class.forName(name);
                System.out.println(c + " " + c.getClassLoader() + " " + c.getModule().getName() + " " + c.getPackage());
            } catch (ClassNotFoundException | LinkageError e) {
                System.out.println(name + " " + e.getClass());
            }
        }
    }
}
END
"$JDK/bin/javac" -d classes source/extra/*.java Main.java
"$JDK/bin/javac" --patch-module java.base=patch -d patched patch/java/util/*.java
mv classes/extra/InFolder.class folder/extra
head -c 40 classes/Main.class >folder/extra/Cut.class
cp classes/Main.class folder/extra/Misnamed.class
"$JDK/bin/jar" cf extra.jar -C classes extra
"$JDK/bin/jar" cf patched.jar -C patched java
rm -r classes/extra
echo 'not a jar' >broken.jar

for patch in patched patched.jar; do
    set -- -Xbootclasspath/a:missing:broken.jar::folder:extra.jar --patch-module "java.base=missing:$patch" \
        -cp classes Main extra.InFolder extra.InJar extra.Cut extra.Misnamed extra.Absent java.util.Added \
        java.util.Observer java.util.Stack
    "$JDK/bin/java" "$@" >expected
    # shellcheck disable=SC2086
    "$WEFT_HOME/bin/java" $WEFT_FLAGS "$@" >actual
    diff expected actual
done
