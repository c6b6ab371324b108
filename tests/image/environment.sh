#!/bin/sh
# Nothing of the process that made the image shows in one that uses it.
# shellcheck source=tests/support/expect.sh
. "$(dirname "$0")/../support/expect.sh"
# shellcheck source=tests/support/own-home.sh
. "$(dirname "$0")/../support/own-home.sh"

cat >Facts.java <<'JAVA'
import java.io.File;
import java.lang.reflect.Field;
import java.nio.charset.Charset;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

public class Facts {
    public static void main(String[] args) throws Exception {
        if (args.length > 0) {
            System.out.println(Set.of(1, 2, 3, 4, 5, 6, 7, 8, 9) + " " + new Random().nextLong());
            return;
        }
        new TreeMap<>(System.getProperties()).forEach((key, value) -> System.out.println(key + "=" + value));
        Field processors = ConcurrentHashMap.class.getDeclaredField("NCPU");
        processors.setAccessible(true);
        System.out.println(List.of(new File("x").getAbsolutePath(), Locale.getDefault(), Charset.defaultCharset(),
                System.out.charset(), TimeZone.getDefault().getID(), Runtime.getRuntime().availableProcessors(),
                processors.get(null), Runtime.getRuntime().maxMemory(), Runtime.version(), String.format("%,.1f", 1e4),
                Integer.valueOf(500) == Integer.valueOf(500), Integer.valueOf(5) == Integer.valueOf(5),
                new TreeMap<>(System.getenv()), Facts.class.getResource("Facts.class"), "\u00e9"));
        System.out.println(Thread.getAllStackTraces().keySet().stream().map(Thread::toString).sorted().toList());
    }
}
JAVA
compile -d classes Facts.java

mkdir telltale-folder
(cd telltale-folder && expect 0 env LC_ALL=C TZ=Pacific/Kiritimati TELLTALE=telltale-variable java -Xshare:dump -Xmx64m \
    -XX:ActiveProcessorCount=7 -XX:AutoBoxCacheMax=1000 -cp telltale-path -Dtelltale.key=telltale-value \
    -Duser.language=tr -Dfile.encoding=ISO-8859-1 -Duser.name=telltale-user)
! grep -ao -e telltale -e Kiritimati -e "$PWD" home/lib/server/startup.image >output || fail "the image holds its environment"

mv home moved
PATH=$PWD/moved/bin:$PATH
facts() {
    expect 0 env LC_ALL=C.UTF-8 TZ=Europe/Lisbon java "$@" -Xmx200m -XX:ActiveProcessorCount=3 -Duser.language=de \
        --add-opens java.base/java.util.concurrent=ALL-UNNAMED -cp classes Facts
}
facts -Xshare:off
mv output cold
facts -Xshare:on
diff cold output

for _ in 1 2 3 4 5 6 7 8 9 10 11 12; do
    java -Xshare:on -cp classes Facts random
done >output
[ "$(sed 's/\].*//' output | sort -u | wc -l)" -gt 1 ] || fail "Set.of has one order"
[ "$(sed 's/.*\]//' output | sort -u | wc -l)" = 12 ] || fail "Random repeats itself"
