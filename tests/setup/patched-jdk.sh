#!/bin/sh
# On a JDK with changed methods, replacements step aside. One with other changes is refused, by name.
# unsanitized
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/own-home.sh
. "$(dirname "$0")/../support/own-home.sh"

cat >Main.java <<'JAVA'
public class Main {
    record Point(int x, int y) {}

    public static void main(String[] args) {
        int tangents = 0, remainders = 0;
        for (int i = 0; i < 20000; i++) {
            tangents += Math.tan(1) > 1 ? 1 : 0;
            remainders += Integer.remainderUnsigned(7, 4) == 3 ? 1 : 0;
        }
        System.out.println(tangents + " tangents, " + remainders + " remainders, " + new Point(1, 2));
    }
}
JAVA
compile -d . Main.java "$(dirname "$0")/programs/Patch.java"

patch() {
    cp --remove-destination "$JDK/lib/modules" home/lib/modules
    "$JDK/bin/java" Patch home/lib/modules "$@"
}

expect 0 java -Xshare:dump
expect 0 java -Xshare:on Main
printed '^20000 tangents, 20000 remainders, Point\[x=1, y=2\]$'

# A builtin, an intrinsic and a shortcut. The opcodes are lrem and ldiv.
patch java/lang/Math code tan sin java/lang/Integer opcode remainderUnsigned 113:109 \
    java/lang/runtime/ObjectMethods text "$(printf '\002, ')" "$(printf '\002; ')"
for sharing in auto on; do
    expect 0 java -Xshare:$sharing -Xbatch Main
    printed '^0 tangents, 0 remainders, Point\[x=1; y=2\]$'
    expect 0 java -Xshare:dump
    printed 'Math.tan\(D\)D .* steps aside' 'Integer.remainderUnsigned.* steps aside' 'methods of records steps aside'
done

# An initialiser that the image keeps.
patch java/util/concurrent/TimeUnit opcode '<clinit>' 8:7
expect 0 java -Xshare:dump
printed 'TimeUnit.<clinit>.* steps aside'
expect 0 java Main

patch java/lang/VirtualThread constant PARKED 44 java/lang/Thread text eetop eetoq \
    java/lang/Class text '(Ljava/lang/Object;)Z' '(Ljava/lang/Object;)B' \
    java/util/concurrent/locks/StampedLock text releaseWrite releaseWritf
expect 1 java -Xshare:dump
printed 'cannot use this JDK: java/lang/VirtualThread.PARKED is not the constant 4' \
    'cannot use this JDK: java/lang/Thread.eetop is missing' 'cannot use this JDK: java/lang/Class.isInstance' \
    'cannot use this JDK: .*StampedLock.releaseWrite is missing'
