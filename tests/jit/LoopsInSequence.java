/** Unrolling a loop folds through the values that it takes from earlier loops, which are unrolled too. */
public class LoopsInSequence {
    static int nested(int first, int second) {
        int counter = 2;
        int total = 0;
        for (; counter < first; counter++) {
            total ^= counter;
        }
        for (int round = 0; round < 5; round++) {
            for (int i = 0; i < second; i++) {
                total += counter;
            }
        }
        return total;
    }

    static int throughAnExpression(int first, int second) {
        int counter = 0;
        int total = 0;
        do {
            total = total * 3 + counter;
        } while (++counter < first);
        int step = counter + 7;
        for (int i = 0; i < second; i++) {
            total += step;
        }
        for (int i = counter; i < second + step; i++) {
            total -= counter;
        }
        return total;
    }

    static int constantBounds(int seed) {
        int counter = 2;
        for (; counter < 271; counter++) {
            seed = seed * 5 + 1;
        }
        for (int round = 0; round < 30; round++) {
            seed *= counter;
            for (int i = 4; i < 75; i++) {
                seed += counter;
            }
        }
        return seed;
    }

    public static void main(String[] args) {
        long digest = 0;
        for (int i = 0; i < 3000; i++) {
            digest = digest * 31 + nested(60 + i % 9, 70 + i % 5) + throughAnExpression(60 + i % 7, 70 + i % 4)
                    + constantBounds(i);
        }
        System.out.println(digest);
    }
}
