#!/bin/sh
# The tools of the home, each way of naming a program, and programs that are missing or damaged.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

mkdir -p source/app
echo 'module greeter {}' >source/module-info.java
cat >source/app/Hello.java <<'JAVA'
package app;
public class Hello {
    public static void main(String[] words) {
        System.out.println(Hello.class.getModule().getName() + " " + (Hello.class.getClassLoader() == null)
                + " " + String.join("+", words) + " " + System.getProperty("java.vm.name"));
    }
}
JAVA
expect 0 javac -d classes source/module-info.java source/app/Hello.java
expect 0 jar --create --file hello.jar --main-class app.Hello -C classes .
expect 0 javap -c -cp hello.jar app.Hello
printed 'invokedynamic'

expect 0 java -cp classes app.Hello a b
printed '^null false a\+b Weft'
expect 0 java -jar hello.jar
printed '^null false'
expect 0 java -p hello.jar -m greeter
printed '^greeter false'
expect 0 java -Xbootclasspath/a:missing -Xbootclasspath/a:hello.jar app.Hello
printed '^null true'
rm source/module-info.java
expect 0 java source/app/Hello.java c
printed '^null false c Weft'
expect 0 "$JDK/bin/java" "-XXaltjvm=$WEFT_HOME/lib/server" -jar hello.jar
printed Weft

expect 0 java -p hello.jar --patch-module greeter=classes -Dcom.sun.management.jmxremote -m greeter
printed '^greeter false'
echo 'void main() { long wide = 1; IO.println(wide instanceof int); }' >Preview.java
expect 0 java --enable-preview --source 25 Preview.java
printed '^true$'

expect 1 java -cp classes Missing
printed 'Could not find or load main class Missing'
expect 1 java java.lang.Object
printed 'Main method not found'
head -c 300 hello.jar >cut.jar
expect 1 java -jar cut.jar
printed 'Invalid or corrupt jarfile'
expect 1 java -cp cut.jar -Xbootclasspath/a:cut.jar app.Hello
printed ClassNotFoundException
expect 1 java -cp classes/app Hello
printed 'wrong name: app/Hello'
truncate -s 200 classes/app/Hello.class
expect 1 java -cp classes app.Hello
printed 'ClassFormatError: Truncated class file'
