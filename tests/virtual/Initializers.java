// weft-only
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Neither running an initialiser nor waiting for one keeps a carrier. HotSpot 25 hangs here. */
public class Initializers {
    static final CompletableFuture<Integer> answer = new CompletableFuture<>();

    static final class Slow {
        static final int VALUE = answer.join();
    }

    public static void main(String[] args) throws Exception {
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < 400; i++) {
            threads.add(Crew.VIRTUAL.start(() -> {
                if (Slow.VALUE != 42) {
                    throw new AssertionError(Slow.VALUE);
                }
            }));
        }
        threads.add(Crew.VIRTUAL.start(() -> {
            Thread.sleep(20);
            answer.complete(42);
        }));
        Crew.join(threads);
    }
}
