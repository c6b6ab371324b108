import java.util.ArrayList;
import java.util.List;

/** For scripts: a short run that needs threads, virtual threads, compiled code, collections and a marking. */
public class Chores {
    static final Object[] kept = new Object[10_000];
    static long total;

    static void work() {
        for (int round = 0; round < 20_000; round++) {
            synchronized (kept) {
                kept[(int) (total++ % kept.length)] = new long[80];
            }
        }
    }

    public static void main(String[] args) throws InterruptedException {
        List<Thread> threads = new ArrayList<>();
        for (Thread.Builder builder : List.of(Thread.ofPlatform(), Thread.ofPlatform(), Thread.ofVirtual()))
            threads.add(builder.start(Chores::work));
        for (Thread thread : threads)
            thread.join();
        System.gc();
        System.out.println("done " + total);
    }
}
