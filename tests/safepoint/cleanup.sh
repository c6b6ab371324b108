#!/bin/sh
# Retired code is freed by a stop of its own, once there is enough of it, and the program runs on.
set -eu
cat >Churn.java <<'JAVA'
import java.lang.invoke.*;

public class Churn {
    static final MutableCallSite SITE = new MutableCallSite(MethodHandles.constant(int.class, 0));
    static final MethodHandle VALUE = SITE.dynamicInvoker();

    static int work(StringBuilder text) throws Throwable {
        text.setLength(0);
        int value = (int) VALUE.invokeExact();
        return Integer.parseInt(text.append(value).append(value % 7).toString()) / 10;
    }

    public static void main(String[] args) throws Throwable {
        StringBuilder text = new StringBuilder();
        for (int round = 0; round < 1500; round++) {
            SITE.setTarget(MethodHandles.constant(int.class, round));
            for (int call = 0; call < 40; call++) {
                if (work(text) != round) {
                    throw new AssertionError("a stale target in round " + round);
                }
            }
        }
    }
}
JAVA
"$JDK/bin/javac" Churn.java
"$WEFT_HOME/bin/java" -Xbatch -XX:OptimizeThreshold=60 -Xlog:safepoint Churn >out
grep -q 'Safepoint "Deoptimize"' out
grep -q 'Safepoint "Cleanup"' out
