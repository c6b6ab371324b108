// flags: -Xmx64m -XX:+ExplicitGCInvokesConcurrent
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Threads ask for concurrent collections at once, while they change a list. None may hang or lose an element. */
public class ConcurrentExplicit {
    static long work(int thread) {
        List<int[]> kept = new ArrayList<>();
        for (int round = 0; round < 10; round++) {
            for (int i = 0; i < 500; i++) {
                kept.add(new int[] {thread + i, round});
            }
            kept.subList(0, 250).clear();
            var weak = new WeakReference<>(kept);
            System.gc();
            if (!weak.refersTo(kept)) {
                throw new AssertionError("a live object was cleared");
            }
        }
        return kept.stream().mapToLong(pair -> pair[0] * 31L + pair[1]).sum();
    }

    public static void main(String[] arguments) throws InterruptedException {
        long[] sums = new long[3];
        List<Thread> threads = IntStream.range(0, sums.length)
                .mapToObj(index -> Thread.ofPlatform().start(() -> sums[index] = work(index))).toList();
        for (int index = 0; index < sums.length; index++) {
            threads.get(index).join();
            System.out.println(sums[index]);
        }
    }
}
