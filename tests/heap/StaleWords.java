import java.util.Random;

// weft-only
// flags: -Xmx8m
// modes: default int
/** What a thread once had on its C stack does not keep a dead list alive: there is room for only one of the two. */
public class StaleWords {
    record Link(Link next, byte[] load) {}

    static Object sink;

    static void fill(int size, int bytes) {
        Link list = null;
        for (int used = 0; used < bytes; used += size + 24) {
            list = new Link(list, new byte[size]);
        }
    }

    public static void main(String[] arguments) throws InterruptedException {
        Random random = new Random(1);
        for (int round = 0; round < Integer.getInteger("rounds", 60); round++) {
            fill(100 + random.nextInt(4000), random.nextInt(4 << 20));
            Thread other = Thread.ofPlatform().start(() -> fill(0, 5 << 20));
            other.join();
            sink = new byte[4 << 20];
            sink = null;
        }
    }
}
