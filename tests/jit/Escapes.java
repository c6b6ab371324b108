// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=100
// modes: default compile deopt
import java.util.Arrays;
import java.util.List;

/** Objects whose allocation was removed must come back, with their identity and locks, when a guess fails. */
public final class Escapes {
    private static final int RARE = 2_000;
    private static Object kept;

    static final class Cell {
        byte small;
        char letter;
        long wide;
        double real;
        Object link;

        Cell(int value) {
            small = (byte) value;
            letter = (char) -value;
            wide = (long) value << 33;
            real = value / 3.0;
        }

        @Override
        public String toString() {
            return small + " " + (int) letter + " " + wide + " " + real + " " + (link == this ? "self" : link);
        }
    }

    interface Case {
        Object run(int n);
    }

    public static void main(String[] args) {
        for (Case test : List.<Case>of(Escapes::nested, Escapes::cyclic, Escapes::merged, Escapes::aliased,
                Escapes::carried, Escapes::locked, Escapes::array, Escapes::boxed, Escapes::caught,
                Escapes::cached, Escapes::rejoined, Escapes::boxedKey)) {
            int hash = 0;
            for (int n = 0; n < RARE; n++) {
                hash = hash * 31 + test.run(n).hashCode();
            }
            System.out.println(hash + " " + test.run(RARE));
        }
    }

    private static Object nested(int n) {
        Cell outer = new Cell(n);
        Cell inner = new Cell(n + 1);
        outer.link = inner;
        inner.wide += outer.small;
        return n == RARE ? outer + " " + (outer.link == inner) : ((Cell) outer.link).wide;
    }

    private static Object cyclic(int n) {
        Cell cell = new Cell(n);
        cell.link = cell;
        return n == RARE ? cell.toString() : cell.letter;
    }

    private static Object merged(int n) {
        Cell cell = n % 2 == 0 ? new Cell(n) : new Cell(-n);
        cell.real *= 2;
        return n == RARE ? cell.toString() : cell.real;
    }

    private static Object aliased(int n) {
        Cell first = new Cell(n);
        Cell either = n % 2 == 0 ? first : new Cell(1);
        if (n == RARE) {
            either.wide = 5;
            return first + " " + (first == either);
        }
        return first.wide + either.wide;
    }

    private static Object carried(int n) {
        Cell start = new Cell(n);
        Cell cell = start;
        for (int i = 0; i < n % 7; i++) {
            cell = new Cell(cell.small + start.letter);
            if (n == RARE && i == 2) {
                return cell + " " + (cell == start);
            }
        }
        return cell.wide;
    }

    private static Object locked(int n) {
        Cell cell = new Cell(n);
        String held = "";
        synchronized (cell) {
            synchronized (cell) {
                if (n == RARE) {
                    cell.notify();
                    held += Thread.holdsLock(cell);
                }
            }
            held += n == RARE && Thread.holdsLock(cell);
        }
        return held + (n == RARE && Thread.holdsLock(cell));
    }

    private static Object array(int n) {
        long[] longs = {n, 2L * n, 0};
        boolean[] flags = new boolean[2];
        flags[1] = n % 3 == 2;
        longs[2] += longs.length;
        return n == RARE ? Arrays.toString(longs) + Arrays.toString(flags) : longs[1] + longs[2];
    }

    private static Object boxed(int n) {
        Integer small = n % 100;
        Long large = n + 1_000L;
        Long same = large;
        Character letter = (char) (n % 120);
        if (n == RARE) {
            return (small == Integer.valueOf(n % 100)) + " " + (large == same) + " " + large + " "
                    + (letter == Character.valueOf((char) (n % 120)));
        }
        return small + large + letter;
    }

    private static Object cached(int n) {
        Cell inner = new Cell(n / 8);
        Cell key = new Cell(n / 8);
        key.link = inner;
        inner.real = n;
        if (kept instanceof Cell last && last.wide == key.wide) {
            return last.real + ((Cell) last.link).real;
        }
        kept = key;
        inner.real++;
        return n == RARE ? key + " " + (kept == key) + " " + (key.link == inner) : key.letter;
    }

    private static Object rejoined(int n) {
        Cell cell = new Cell(n);
        if (n % 8 == 0) {
            kept = cell;
        }
        cell.wide = n;
        return ((Cell) kept).wide;
    }

    private static Object boxedKey(int n) {
        Integer key = n % 200;
        if (n % 8 == 0) {
            kept = key;
            return n == RARE ? kept == key && kept == Integer.valueOf(0) : kept == key;
        }
        return key + 1L;
    }

    private static Object caught(int n) {
        Cell cell = new Cell(n);
        try {
            cell.wide++;
            cell.wide += Integer.parseInt(n == RARE || n % 500 == 499 ? "x" : "1");
        } catch (NumberFormatException expected) {
            return cell.toString();
        }
        return cell.wide;
    }
}
