import java.util.Arrays;

/** Object.clone copies the fields but neither the identity hash nor the lock. */
public class Cloning {
    static class Refuses {
        Object copy() throws CloneNotSupportedException {
            return clone();
        }
    }

    static class Allows extends Refuses implements Cloneable {
        byte small = -1;
        long large = Long.MIN_VALUE;
        int[] shared = {1};
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        Show.value("not cloneable", () -> new Refuses().copy());
        Allows original = new Allows();
        int sameHash = 0;
        synchronized (original) {
            for (int i = 0; i < 100; i++) {
                sameHash += original.hashCode() == original.copy().hashCode() ? 1 : 0;
            }
            Allows copy = (Allows) original.copy();
            System.out.println(copy.small + " " + copy.large + " " + (copy.shared == original.shared));
            System.out.println("locked: " + Thread.holdsLock(copy) + ", hash copied: " + (sameHash > 1));
        }
        for (int length : new int[] {0, 1, 5, 1000, 300_000}) {
            long[] longs = new long[length];
            Integer[] boxes = new Integer[length];
            for (int i = 0; i < length; i += 1 + length / 100) {
                longs[i] = boxes[i] = i + 1000;
            }
            System.out.println(Arrays.equals(longs, longs.clone()) + " " + Arrays.equals(boxes, boxes.clone()) + " "
                    + boxes.clone().getClass());
        }
        System.out.println(System.identityHashCode(null) + " " + (System.identityHashCode(original) == original.hashCode()));
    }
}
