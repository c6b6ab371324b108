import java.util.ArrayDeque;
import java.util.Random;

/** Seeded mixtures of entering, waiting, notifying and collecting keep exclusion and leave nobody asleep. */
public class Contention {
    static final class Account {
        long balance;
        Thread inside;
    }

    static void transfer(Account first, Account second, Random random) throws InterruptedException {
        synchronized (first) {
            synchronized (second) {
                second.inside = Thread.currentThread();
                long balance = second.balance;
                switch (random.nextInt(200)) {
                    case 0 -> Thread.sleep(0, 50_000);
                    case 1 -> Thread.yield();
                    case 2 -> Garbage.make(1);
                    default -> { }
                }
                if (second.inside != Thread.currentThread()) {
                    throw new AssertionError("two threads are inside");
                }
                second.balance = balance + 1;
                first.balance--;
            }
        }
    }

    static void accounts() throws Exception {
        Account[] accounts = {new Account(), new Account(), new Account(), new Account()};
        Crew.mixed(8, seed -> () -> {
            Random random = new Random(seed);
            for (int i = 0; i < 1000; i++) {
                int first = random.nextInt(accounts.length - 1);
                transfer(accounts[first], accounts[random.nextInt(first + 1, accounts.length)], random);
            }
        });
        for (Account account : accounts) {
            System.out.println(account.balance);
        }
    }

    static long sum;

    static void buffer() throws Exception {
        ArrayDeque<Integer> buffer = new ArrayDeque<>();
        Crew.mixed(8, index -> () -> {
            boolean produces = index < 4;
            for (int i = 0; i < 300; i++) {
                synchronized (buffer) {
                    while (buffer.size() == (produces ? 2 : 0)) {
                        buffer.wait(index % 3 == 0 ? 1 : 0);
                    }
                    if (produces) {
                        buffer.add(i);
                    } else {
                        sum += buffer.remove();
                    }
                    buffer.notifyAll();
                }
            }
        });
        System.out.println(sum);
    }

    public static void main(String[] args) throws Exception {
        accounts();
        buffer();
    }
}
