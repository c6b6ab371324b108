#!/bin/sh
# -Xrace: the report, the exit status, and each setting.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"

cat >Bank.java <<'JAVA'
import java.util.HashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.locks.ReentrantLock;

public class Bank {
    final HashMap<String, Integer> accounts = new HashMap<>();
    int balance, hash;

    synchronized void deposit() {
        balance++;
        accounts.put("mine", cachedHash());
    }

    void audit(ReentrantLock lock) {
        cachedHash();
        if (lock.tryLock() && new java.util.concurrent.LinkedBlockingQueue<>().add(1)) {
            for (int i = 0; i < 3; i++) balance--;
            lock.unlock();
        }
        accounts.get("mine");
    }

    int cachedHash() {
        if (hash == 0) hash = 42;
        return hash;
    }

    public static void main(String[] arguments) throws InterruptedException {
        var bank = new Bank();
        var done = new AtomicBoolean();
        var teller = Thread.ofVirtual().name("teller \"1\"").start(() -> { bank.deposit(); done.setOpaque(true); });
        while (!done.getOpaque()) Thread.sleep(1);
        if (arguments[0].equals("join")) teller.join();
        bank.audit(new ReentrantLock());
        System.out.println("finished");
        switch (arguments[0]) {
            case "throw" -> throw new IllegalStateException();
            case "halt" -> Runtime.getRuntime().halt(0);
            case "0", "3" -> System.exit(Integer.parseInt(arguments[0]));
        }
    }
}
JAVA
compile Bank.java

expect 0 java -Xrace Bank join
[ "$(cat output)" = finished ] || fail 'a clean run is not silent'
expect 0 java Bank return
not_printed 'DATA RACE'

expect 66 java -Xrace Bank return
printed '^DATA RACE on field Bank.balance$' '^Read by thread "main" #[0-9]+:$' \
    '^Earlier write by virtual thread "teller "1"" #[0-9]+:$' '^	at Bank.audit\(Bank.java:17\)$' \
    '^	at Bank.deposit\(Bank.java:10\)$' '^  holding a Bank, locked at Bank.deposit\(Bank.java:10\)$' \
    '^  holding a java.util.concurrent.locks.ReentrantLock, locked at Bank.audit\(Bank.java:16\)$' \
    '^Start of virtual thread' '^	at Bank.main\(Bank.java:31\)$' '^Hint: ' '^To suppress: field:Bank.balance$' \
    'HashMap.get at Bank.java:20 against HashMap.put at Bank.java:11$' '^  holding no lock$' '^finished$' \
    '^Weft found 2 data races; not reported: 1 lazy cache, 0 suppressed$'
[ "$(grep -c 'DATA RACE' output)" = 2 ] || fail 'each race is not reported once'
not_printed "$(printf '\033')"
sed -n 's/^To suppress: //p' output >offered
java -Xrace Bank return 2>/dev/null | grep -qx finished

expect 66 java -Xrace Bank 0
expect 66 java -Xrace Bank halt
expect 3 java -Xrace Bank 3
expect 1 java -Xrace Bank throw
expect 7 java -Xrace:exitcode=7 Bank return
expect 0 java -Xrace:exitcode=0 Bank return
printed 'DATA RACE'
expect 66 env JAVA_TOOL_OPTIONS=-Xrace java Bank return
expect 66 java -Xrace Bank.java return
printed 'Weft found 2 data races;'
expect 9 java -Xrace:halt,exitcode=9 Bank return
printed 'Weft found 1 data race;'
not_printed finished

expect 66 java '-Xrace:log=races-%p.log,sarif=races.sarif' Bank return
not_printed 'DATA RACE'
grep -q 'DATA RACE on field Bank.balance' races-[0-9]*.log
expect 0 java -Xrace:sarif=clean.sarif Bank join
python3 - <<'PYTHON'
import json
assert json.load(open("clean.sarif"))["runs"][0]["results"] == []
log = json.load(open("races.sarif"))
first, second = log["runs"][0]["results"]
place = first["locations"][0]["physicalLocation"]
assert log["version"] == "2.1.0" and "Bank.balance" in first["message"]["text"] and len(first["stacks"]) == 2
assert (place["artifactLocation"]["uri"], place["region"]["startLine"]) == ("Bank.java", 17)
assert second["locations"][0]["physicalLocation"]["region"]["startLine"] == 20
PYTHON

expect 0 java -Xrace:suppress=offered Bank return
printed 'found 0 data races.* 2 suppressed'
printf '\357\273\277# known\r\n\r\n field : *.bal?nce # why\r\n' >windows
expect 66 java -Xrace:suppress=windows Bank return
printed 'found 1 data race.* 1 suppressed'
printf '# known\r\rfield:*.balance # why\r' >classic
expect 66 java -Xrace:suppress=classic Bank return
printed 'found 1 data race.* 1 suppressed'
mkdir 'my files'
printf 'class:java.util.*' >'my files/known maps'
expect 0 java '-Xrace:suppress=windows,suppress=my files/known maps,log=my files/a log' Bank return
grep -q '2 suppressed' 'my files/a log'

printf 'field:Bank.balance\n\nmethods:Bank.*\n' >bad
expect 1 java -Xrace:suppress=bad Bank return
printed 'bad, line 3: expected'
expect 1 java -Xrace:suppress=missing Bank return
printed 'cannot read missing'
expect 1 java -Xrace:log=missing/log Bank return
printed 'cannot write missing/log'
expect 1 java -Xrace:exitcode=256 Bank return
printed 'from 0 to 255'
expect 1 java -Xrace:stop Bank return
printed "'stop' is none of"

mkdir -p org/apache/maven/surefire/booter
cat >org/apache/maven/surefire/booter/ForkingRunListener.java <<'JAVA'
package org.apache.maven.surefire.booter;

public class ForkingRunListener {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Class.forName("Bank").getMethod("main", String[].class).invoke(null, (Object) arguments);
    }
}
JAVA
compile org/apache/maven/surefire/booter/ForkingRunListener.java
expect 66 java -Xrace org.apache.maven.surefire.booter.ForkingRunListener return
printed '^W,0,DATA RACE on field Bank.balance$' '^W,0,  holding a Bank\\002C locked' '^W,0,\\0009at Bank.audit'

# Python's pty module gives the VM a terminal.
on_terminal='import pty, sys; pty.spawn(sys.argv[1:])'
expect 0 env -u NO_COLOR python3 -c "$on_terminal" java -Xrace Bank return
printed "$(printf '\033')\[1;31mDATA RACE"
expect 0 env NO_COLOR=1 python3 -c "$on_terminal" java -Xrace Bank return
printed '^DATA RACE'
