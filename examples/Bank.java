import java.util.concurrent.atomic.AtomicInteger;

public class Bank {
    static final AtomicInteger balance = new AtomicInteger(100);

    static void withdraw(int amount) {
        if (balance.get() >= amount) { // no data race, but both threads may see enough money
            balance.addAndGet(-amount);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Thread card = Thread.ofPlatform().name("card").start(() -> withdraw(80));
        Thread cheque = Thread.ofPlatform().name("cheque").start(() -> withdraw(70));
        card.join();
        cheque.join();
        if (balance.get() < 0) {
            throw new IllegalStateException("overdrawn");
        }
    }
}
