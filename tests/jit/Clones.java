// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=300
// modes: default compile deopt
import java.util.Arrays;
import java.util.concurrent.TimeUnit;

/** Copies and small arrays of arrays that compiled code makes by itself. */
public final class Clones {
    static class Base implements Cloneable {
        boolean flag;
        byte small;
        volatile long wide;
        final Object link;

        Base(int seed) {
            flag = seed % 2 == 0;
            small = (byte) seed;
            wide = seed * 0x100000001L;
            link = "link" + seed % 3;
        }

        Base copy() throws CloneNotSupportedException {
            return (Base) clone();
        }

        @Override
        public String toString() {
            return getClass().getName() + flag + small + wide + link;
        }
    }

    static final class Derived extends Base {
        double more = 0.5;

        Derived(int seed) {
            super(seed);
        }

        @Override
        public String toString() {
            return super.toString() + more;
        }
    }

    static String objects(int seed) throws CloneNotSupportedException {
        Base original = seed % 7 == 0 ? new Derived(seed) : new Base(seed);
        Base copy = original.copy();
        original.small++;
        Derived local = (Derived) new Derived(seed).copy();
        return copy + " " + (copy != original) + local.wide + local.more;
    }

    static String arrays(int seed, Object[] things) {
        long[] longs = new long[seed % 12];
        Arrays.fill(longs, seed);
        long[] copy = longs.clone();
        Arrays.fill(longs, -1);
        TimeUnit[] units = TimeUnit.values();
        units[seed % 7] = null;
        boolean[] flags = new boolean[] {seed % 2 == 0, true}.clone();
        return Arrays.toString(copy) + Arrays.toString(units) + flags[0] + things.clone().getClass() + things.clone()[1];
    }

    static String grid(int columns) {
        try {
            int[][] grid = new int[3][columns];
            int[][] empty = new int[0][columns + 1];
            Arrays.fill(grid[1], columns);
            return Arrays.deepToString(grid) + empty.length;
        } catch (NegativeArraySizeException e) {
            return e.getMessage();
        }
    }

    public static void main(String[] args) throws CloneNotSupportedException {
        int hash = 0;
        for (int seed = 0; seed < 3000; seed++) {
            Object[] things = seed % 5 == 0 ? new String[] {"a", "b"} : new Object[] {1, seed, 3};
            hash = 31 * hash + (objects(seed) + arrays(seed, things) + grid(seed < 2000 ? seed % 4 : seed % 4 - 2)).hashCode();
            if (seed % 500 == 499) {
                System.out.println(hash);
            }
        }
    }
}
