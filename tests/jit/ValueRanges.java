// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
import java.util.Objects;

/** What the optimiser concludes about the range of a result must hold for every input. */
public class ValueRanges {
    private static final String[] WORDS = {"ab", "A", "\u00ff", "az", "a", "", "abcdefghijk", "\u0000b"};
    private static final int[] LENGTHS = {3, 0, Integer.MAX_VALUE, Integer.MIN_VALUE, -1};
    private static final byte[] BYTES = {0, 1, 2, -1, -128, 127};

    public static void main(String[] args) {
        int[] all = {0, 1, 2, 3, 4, 5, 6, 7};
        Hot.show("a difference of letters", i -> WORDS[i].compareTo("ab") < -5, all);
        Hot.show("the other way", i -> "ab".compareTo(WORDS[i]) / 8, all);
        Hot.show("an unsigned byte", i -> (BYTES[i] & 0xFF) == 255 ? -1L : BYTES[i] & 0xFF, 0, 1, 2, 3, 4, 5);
        Hot.show("an absolute value", i -> Math.abs(LENGTHS[i]) >= 0, 0, 2, 3, 4);
        Hot.show("a checked index", i -> Objects.checkIndex(2, LENGTHS[i]), 0, 1, 2, 3, 4);
        Hot.show("a sum that wraps", i -> LENGTHS[i] > 0 && LENGTHS[i] + 1 > 1, 0, 2);
        Hot.show("a quotient that wraps", i -> LENGTHS[i] / LENGTHS[4] > 0, 0, 3);
        Hot.show("an index that wraps", i -> sum(new int[8], 1 << 30 * Math.min(i, 1)), 0, 1);
    }

    /** With a step of 2^30, the first and the last index are both zero. */
    private static int sum(int[] array, int step) {
        int sum = 0;
        for (int i = 0; i < 5; i++) {
            sum += array[i * step] + 1;
        }
        return sum;
    }
}
