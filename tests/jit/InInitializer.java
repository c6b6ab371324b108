import java.util.concurrent.CountDownLatch;
import java.util.function.IntUnaryOperator;

/** Hot code that uses a class while it is being initialised runs for its initialiser, and holds up all others. */
public class InInitializer {
    static final class User {
        static long use(int count) {
            long sum = 0;
            for (int i = 0; i < count; i++) {
                Slow.total += Slow.twice(i) + new Slow().one;
                sum += Slow.limit;
            }
            return sum;
        }
    }

    static final class Slow {
        static long total;
        static int limit = 1;
        int one = 1;

        static int twice(int value) {
            return 2 * value;
        }

        static {
            IntUnaryOperator lambda = value -> twice(value) + limit;
            long sum = 0;
            for (int round = 0; round < 300; round++) {
                sum += User.use(300) + lambda.applyAsInt(round);
            }
            System.out.println("initialiser: " + sum + " " + total);
            RIVAL.start();
            try {
                STARTED.await();
                RIVAL.join(30);
            } catch (InterruptedException impossible) {
                throw new AssertionError(impossible);
            }
            limit = 1000;
        }
    }

    static final class Failing {
        static int value;

        static {
            for (int round = 0; round < 20_000; round++) {
                poke();
            }
            if (value > 0) {
                throw new IllegalStateException();
            }
        }
    }

    private static final CountDownLatch STARTED = new CountDownLatch(1);
    private static final Thread RIVAL = new Thread(() -> {
        STARTED.countDown();
        System.out.println("rival: " + User.use(1));
    });

    static void poke() {
        Failing.value++;
    }

    public static void main(String[] args) throws InterruptedException {
        Slow.twice(0);
        RIVAL.join();
        System.out.println("afterwards: " + User.use(100_000) + " " + Slow.total);
        for (int attempt = 0; attempt < 2; attempt++) {
            try {
                poke();
            } catch (LinkageError error) {
                System.out.println(error.getClass().getName());
            }
        }
    }
}
