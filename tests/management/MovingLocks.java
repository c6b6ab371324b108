// flags: -Xmx48m
// modes: default gc
import java.lang.management.LockInfo;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import javax.management.ObjectName;

/** Each lock that a thread owns is listed once, however new it is and whatever the collector does meanwhile. */
public class MovingLocks {
    static final Object[] survivors = new Object[20_000];
    static volatile boolean done;

    static void churn() {
        for (int i = 0; !done; i++) {
            survivors[i % survivors.length] = i % 16 == 0 ? new ReentrantLock() : new byte[200];
            if (i % 200_000 == 0) {
                System.gc();
            }
        }
    }

    static long ownedLocks() {
        long[] self = {Thread.currentThread().threadId()};
        LockInfo[] locks = ManagementFactory.getThreadMXBean().getThreadInfo(self, false, true)[0].getLockedSynchronizers();
        return Arrays.stream(locks).filter(lock -> lock.getClassName().endsWith("$FairSync")).count();
    }

    public static void main(String[] args) throws Exception {
        Thread churner = Thread.ofPlatform().start(MovingLocks::churn);
        List<ReentrantLock> locks = new ArrayList<>();
        for (int round = 0; round < 30; round++) {
            locks.add(new ReentrantLock(true));
            locks.getLast().lock();
            if (round % 3 == 2) {
                locks.get(round / 3).unlock();
            }
            System.out.print(ownedLocks() + " ");
        }
        done = true;
        churner.join();

        String dump = (String) ManagementFactory.getPlatformMBeanServer().invoke(
                new ObjectName("com.sun.management:type=DiagnosticCommand"), "threadPrint",
                new Object[] {new String[] {"-l"}}, new String[] {String[].class.getName()});
        String[] paragraphs = dump.substring(dump.indexOf("\"main\"")).split("\n\n");
        System.out.println("\n" + paragraphs[1].replaceAll("0x\\p{XDigit}+", "") + "\n" + paragraphs[3] + locks.size());
    }
}
