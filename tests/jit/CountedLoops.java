// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// modes: default compile deopt
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Checks that are moved out of loops must fail in the same iteration as they would have. */
public final class CountedLoops {
    interface Loop {
        long run(int[] array, int from, int to);
    }

    private static int[] source;

    public static void main(String[] args) {
        check("upwards", (array, from, to) -> {
            for (int i = from; i < to; i++) {
                array[i] += i;
            }
            return 0;
        });
        check("inclusive", (array, from, to) -> {
            for (int i = from; i <= to; i += 3) {
                array[i - 1] ^= i;
            }
            return 0;
        });
        check("mirrored", (array, from, to) -> {
            for (int i = to; i > from; i--) {
                array[array.length - i] = array[2 * i - to + 40];
            }
            return 0;
        });
        check("two counters", (array, from, to) -> {
            int j = 5;
            for (int i = from; i < to; i++, j += 2) {
                array[j] = i;
            }
            return j;
        });
        check("early exit", (array, from, to) -> {
            for (int i = from; i < to; i++) {
                if (array[i] == 90) {
                    return i;
                }
            }
            return -1;
        });
        check("conditional", (array, from, to) -> {
            for (int i = from; i < to && i < 200; i++) {
                if (i % 2 == 0 && i >= 0 && i < 100) {
                    array[i]--;
                }
            }
            return 0;
        });
        check("test in the middle", (array, from, to) -> {
            long hash = 0;
            for (int i = from; ; ) {
                int value = array[i];
                if (value > 95) {
                    return -hash;
                }
                hash = hash * 31 + value;
                if (++i >= to) {
                    return hash;
                }
            }
        });
        check("long counter", (array, from, to) -> {
            long hash = 0;
            for (long i = from; i < to; i += 4) {
                hash = hash * 31 + Objects.checkIndex(i + 3, array.length) + (i + to & 3);
            }
            return hash;
        });
        check("few iterations", (array, from, to) -> {
            for (int step : new int[] {from, 2, to}) {
                for (int i = -1; i <= 1; i++) {
                    array[step + i] += step / (i + 2) + step % (i + from + 1);
                }
            }
            return 0;
        });
        check("until equal", (array, from, to) -> {
            for (int i = from; i != to; i++) {
                array[i] -= to;
            }
            return 0;
        });
        check("iterator", (array, from, to) -> {
            List<Integer> list = new ArrayList<>(Arrays.stream(array).boxed().toList());
            long sum = 0;
            for (int value : list) {
                sum = sum * 3 + value;
                if (to < 30 && value == 50) {
                    list.clear();
                }
            }
            return sum;
        });
        check("variable step", (array, from, to) -> {
            int step = from == 99 ? Integer.MAX_VALUE : to == 60 ? -1 : from == 3 ? 7 : 1;
            for (int i = from; i < to; i += step) {
                array[i] *= 3;
            }
            return 0;
        });
        check("invariant", (array, from, to) -> {
            source = from < 0 ? null : array;
            long sum = 0;
            for (int i = from; i < to && i < 200; i++) {
                array[0]++;
                sum += source[from] / (to - 60) + source.length;
            }
            return sum;
        });
        System.out.println(wrapping(10, 5_000) + " " + wrapping(Integer.MAX_VALUE - 5_000, Integer.MAX_VALUE));
        System.out.println(nested(60) + " " + longer(100_000) + " " + belowOperands(1.5f));
    }

    private static void check(String name, Loop loop) {
        int[][] ranges = {
            {3, 3}, {5, 2}, {-1, 10}, {1, 60}, {1, 100}, {1, 101}, {99, 100}, {1, Integer.MAX_VALUE},
            {Integer.MAX_VALUE - 1, Integer.MAX_VALUE}, {Integer.MIN_VALUE, Integer.MIN_VALUE + 9},
        };
        for (int i = 0; i < 100; i++) {
            loop.run(identity(), 1 + i % 3, 30 + i % 7);
        }
        for (int[] range : ranges) {
            int[] array = identity();
            String outcome;
            try {
                outcome = "" + loop.run(array, range[0], range[1]);
            } catch (RuntimeException failure) {
                outcome = failure.getClass().getSimpleName();
            }
            System.out.println(name + Arrays.toString(range) + " " + outcome + " " + Arrays.hashCode(array));
        }
    }

    private static int[] identity() {
        int[] array = new int[100];
        Arrays.setAll(array, i -> i);
        return array;
    }

    /** The counter steps over the limit, and wraps round. */
    private static int wrapping(int from, int to) {
        int steps = 0;
        for (int i = from; i < to; i += 7) {
            if (i < 0) {
                return -steps;
            }
            steps++;
        }
        return steps;
    }

    /** Is entered at its innermost loop, which leaves by two ways. */
    private static long nested(int size) {
        long hash = 0;
        outer:
        for (int i = 0; i < size; i++) {
            for (int j = 0; j < size; j++) {
                for (int k = 0; k < size; k++) {
                    hash = hash * 31 + (i ^ j * k);
                    if (hash % 1009 == 0) {
                        continue outer;
                    }
                }
            }
            hash++;
        }
        return hash;
    }

    /** Is entered with values of every kind on the operand stack. */
    private static String belowOperands(float scale) {
        return String.valueOf(new StringBuilder("sum ").append(scale * (7L + (0.25 + switch ((int) scale) {
            case 1 -> {
                long sum = 0;
                for (int i = 0; i < 50_000; i++) {
                    sum += i % 7;
                }
                yield sum;
            }
            default -> 0;
        }))));
    }

    /** Runs for many strips. */
    private static long longer(int count) {
        long hash = 0;
        for (int round = 0; round < 3; round++) {
            for (int i = count; i > -count; i -= 2) {
                hash = hash * 3 + i;
            }
        }
        return hash;
    }
}
