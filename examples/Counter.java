public class Counter {
    int hits;

    synchronized void record() {
        hits++;
    }

    public static void main(String[] arguments) throws InterruptedException {
        var counter = new Counter();
        Thread.ofVirtual().name("worker").start(() -> counter.record());
        Thread.sleep(100);
        System.out.println(counter.hits);
    }
}
