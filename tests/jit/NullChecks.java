// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// modes: default compile deopt
import java.util.List;
import java.util.function.ToIntFunction;

/** The first null that compiled code meets, and the thousandth, throw where the interpreter would. */
public final class NullChecks {
    static class Link {
        int count;
        double weight;
        byte[] bytes = new byte[3];
        Link next = this;

        int size() {
            return count;
        }
    }

    static final class Pair {
        final Object first;
        final int second;

        Pair(Object first, int second) {
            this.first = first;
            this.second = second;
        }
    }

    private static int effects;

    public static void main(String[] args) {
        Link other = new Link() {
            @Override
            int size() {
                return -1;
            }
        };
        List<ToIntFunction<Link>> uses = List.of(
                link -> ++effects + link.count,
                link -> link.count = ++effects,
                link -> (int) (link.weight += effects++),
                link -> link.count > effects++ ? 1 : 2,
                link -> link.next.bytes[effects++ % 3],
                link -> (link.next = other).count + effects++,
                link -> effects++ + link.size(),
                link -> new Pair(new Pair(null, effects++), link.count).second,
                link -> {
                    synchronized (link) {
                        return effects++;
                    }
                });
        for (ToIntFunction<Link> use : uses) {
            long sum = 0;
            String message = "";
            for (int i = 0; i < 2_000; i++) {
                try {
                    sum += use.applyAsInt(i > 600 && i % 2 == 0 ? null : new Link());
                } catch (NullPointerException expected) {
                    sum -= effects;
                    message = i == 602 ? expected.getMessage() + expected.getStackTrace()[0].getLineNumber() : message;
                }
            }
            System.out.println(sum + " " + message);
        }
    }
}
