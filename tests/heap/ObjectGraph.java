// flags: -Xmx96m
import java.util.ArrayDeque;
import java.util.BitSet;
import java.util.SplittableRandom;

/**
 * Threads rewire random graphs while every kind of collection runs. Beside each reference lies the number of
 * the node that it should lead to, so a lost, stale or misdirected one shows.
 */
public class ObjectGraph {
    static class Node {
        final int number;
        final int hash;
        final Node[] edges;
        final int[] targets;
        final byte[] payload;
        Node link;
        int linkTarget = -1;

        Node(int number, int degree, int size) {
            this.number = number;
            this.hash = number % 3 == 0 ? System.identityHashCode(this) : 0;
            edges = new Node[degree];
            targets = new int[degree];
            payload = new byte[size];
            if (size > 0) {
                payload[0] = payload[size - 1] = (byte) number;
            }
        }

        void connect(int index, Node target) {
            edges[index] = target;
            targets[index] = target == null ? 0 : target.number;
        }

        void check() {
            boolean intact = (link == null ? -1 : link.number) == linkTarget
                    && (number % 3 != 0 || hash == System.identityHashCode(this))
                    && (payload.length == 0 || payload[0] == (byte) number && payload[payload.length - 1] == payload[0]);
            for (int i = 0; i < edges.length; i++) {
                intact &= targets[i] == (edges[i] == null ? 0 : edges[i].number);
            }
            if (!intact) {
                throw new AssertionError("node " + number + " is damaged");
            }
        }
    }

    static final class Graph {
        final SplittableRandom random;
        final Node root = new Node(1, 40_000, 0);
        int count = 1;

        Graph(long seed) {
            random = new SplittableRandom(seed);
        }

        Node pick() {
            Node node = root.edges[random.nextInt(1500) * 26];
            while (node != null && random.nextBoolean()) {
                node = node.edges[random.nextInt(node.edges.length)];
            }
            return node;
        }

        Node create() {
            int kind = random.nextInt(2000);
            int size = kind == 0 ? 100_000 + random.nextInt(300_000) : random.nextInt(kind < 100 ? 20_000 : 200);
            return new Node(++count, kind % 400 == 1 ? 3000 : 1 + random.nextInt(4), size);
        }

        void change() {
            Node node = pick();
            switch (node == null ? 0 : random.nextInt(6)) {
                case 0, 1 -> root.connect(random.nextInt(1500) * 26, create());
                case 2 -> node.connect(random.nextInt(node.edges.length), create());
                case 3 -> {
                    node.link = pick();
                    node.linkTarget = node.link == null ? -1 : node.link.number;
                }
                case 4 -> {
                    // Moves the only reference to an object behind the back of a marking.
                    Node other = pick();
                    if (other != null) {
                        Node moved = other.edges[0];
                        other.connect(0, null);
                        node.connect(0, moved);
                    }
                }
                default -> {
                    System.arraycopy(node.edges, 0, node.edges, 1, node.edges.length - 1);
                    System.arraycopy(node.targets, 0, node.targets, 1, node.targets.length - 1);
                }
            }
        }

        long checksum() {
            BitSet seen = new BitSet();
            ArrayDeque<Node> waiting = new ArrayDeque<>();
            long sum = 0;
            for (Node node = root; node != null; node = waiting.poll()) {
                node.check();
                sum = sum * 31 + node.number;
                for (int i = -1; i < node.edges.length; i++) {
                    Node next = i < 0 ? node.link : node.edges[i];
                    if (next != null && !seen.get(next.number)) {
                        seen.set(next.number);
                        waiting.add(next);
                    }
                }
            }
            return sum;
        }
    }

    /** Arguments, for longer runs: the first seed, and the number of rounds. */
    public static void main(String[] arguments) throws InterruptedException {
        long seed = arguments.length > 0 ? Long.parseLong(arguments[0]) : 1;
        int rounds = arguments.length > 1 ? Integer.parseInt(arguments[1]) : 4;
        long[] sums = new long[3];
        Thread[] threads = new Thread[sums.length];
        for (int t = 0; t < threads.length; t++) {
            int index = t;
            threads[t] = new Thread(() -> {
                Graph graph = new Graph(seed + index);
                for (int round = 0; round < rounds; round++) {
                    for (int i = 0; i < 20_000; i++) {
                        graph.change();
                    }
                    if (index == 0 && round % 50 == 1) {
                        System.gc();
                    }
                    sums[index] += graph.checksum();
                }
            });
            threads[t].start();
        }
        for (int t = 0; t < threads.length; t++) {
            threads[t].join();
            System.out.println(sums[t]);
        }
    }
}
