// flags: -Xmx128m
import java.util.Arrays;
import java.util.SplittableRandom;

/** Arrays around and beyond the size of a region are born zero, die promptly, and keep what they hold. */
public class LargeArrays {
    static final byte[] ZEROS = new byte[20 << 20];

    static void reusedMemoryIsZero() {
        SplittableRandom random = new SplittableRandom(7);
        for (int i = 0; i < 120; i++) {
            int length = i % 20 == 0 ? ZEROS.length : (1 << 16 + random.nextInt(6)) - random.nextInt(32);
            byte[] array = new byte[length];
            for (int at = length - 1; at >= 0; at -= 1 + random.nextInt(8000)) {
                if (array[at] != 0) {
                    throw new AssertionError("element " + at + " of " + length);
                }
            }
            array[0] = -1;
            for (int filled = 1; filled < length; filled *= 2) {
                System.arraycopy(array, 0, array, filled, Math.min(filled, length - filled));
            }
        }
        System.out.println("zero");
    }

    static void elementsSurvive() {
        Integer[] array = new Integer[1_000_000];
        long sum = 0;
        for (int round = 0; round < 5; round++) {
            for (int i = round; i < array.length; i += 997) {
                array[i] = 1000 + i;
            }
            System.arraycopy(array, 0, array, 70_000, 500_000);
            System.arraycopy(array, 300_001, array, 5, 600_000);
            array = round == 2 ? array.clone() : array;
            Garbage.make(10);
        }
        for (int i = 0; i < array.length; i += 3) {
            sum = array[i] == null ? sum : sum * 31 + array[i] + i;
        }
        System.out.println(sum);
    }

    public static void main(String[] arguments) {
        reusedMemoryIsZero();
        elementsSurvive();
        System.out.println(Arrays.equals(ZEROS, 0, 1000, ZEROS, ZEROS.length - 1000, ZEROS.length));
    }
}
