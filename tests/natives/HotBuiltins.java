// flags: -XX:-OmitStackTraceInFastThrow
// weft-flags: -XX:-BackgroundCompilation
import java.lang.reflect.Array;
import java.util.Arrays;

/** Code that was optimised while its arrays and strings were short meets long ones, and wrong ones. */
public class HotBuiltins {
    static int copy(Object from, int index, Object to, int count) {
        System.arraycopy(from, index, to, 0, count);
        return count;
    }

    static int duplicate(Object[] objects, int length) {
        return objects.clone().length + Arrays.copyOf(objects, length).length
                + ((long[]) Array.newInstance(long.class, length)).length;
    }

    static int examine(String a, String b) {
        return (a.equals(b) ? 1 : 0) + (a.equals("constant string") ? 2 : 0) + 4 * a.compareTo(b) + 1000 * a.indexOf(b)
                + a.indexOf('é') + new String(a.toCharArray()).hashCode();
    }

    public static void main(String[] args) {
        String text = "constant string, and then some more of it";
        String[] strings = new String[2 * text.length()];
        for (int i = 0; i < text.length(); i++) {
            strings[2 * i] = text.substring(0, i);
            strings[2 * i + 1] = text.substring(0, i / 2) + "é" + text.substring(i / 2 + 1, Math.max(i, i / 2 + 1));
        }
        long hash = 0;
        for (int i = 0; i < strings.length * strings.length; i++) {
            String a = strings[i % strings.length], b = new String(strings[i / strings.length].toCharArray());
            hash = hash * 31 + examine(a, b) + duplicate(strings, i & 7) + copy(strings, i & 3, new Object[4], 4);
        }
        System.out.println(hash);

        String large = text.repeat(1_000);
        System.out.println(examine(large, text.repeat(1_000)) + " " + examine(large + "é", large + "e"));
        System.out.println(duplicate(new Integer[50_000], 60_000) + " " + copy(new int[50_000], 1, new int[50_000], 49_999));
        Show.value("negative length", () -> duplicate(strings, -1));
        Show.value("negative index", () -> copy(strings, -1, strings, 1));
        Show.value("negative count", () -> copy(strings, 0, strings, -1));
        Show.value("past the end", () -> copy(strings, 1, strings, strings.length));
        Show.value("wrong element", () -> copy(new Object[] {1}, 0, strings, 1));
        Show.value("no array", () -> copy(text, 0, text, 0));
        Show.value("null", () -> copy(null, 0, strings, 0));
    }
}
