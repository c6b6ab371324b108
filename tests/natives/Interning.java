import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Interned strings are unique, across threads and collections, and are not kept alive. */
public class Interning {
    static final int THREADS = 4, STRINGS = 5_000;

    static String text(int number) {
        return Integer.toString(number, 36).concat(number % 3 == 0 ? "Ω" : "é");
    }

    static WeakReference<String> internAndDrop() {
        return new WeakReference<>(text(-1).intern());
    }

    public static void main(String[] args) throws InterruptedException {
        for (String literal : new String[] {"", "plain", "nul\0", "café", "Ωmega", "\uD83D\uDE00", "\uD800"}) {
            System.out.println(new String(literal.toCharArray()).intern() == literal);
        }
        // The same bytes under the two coders.
        System.out.println("\u0101".intern() == "\u0001\u0001".intern());
        String first = new StringBuilder("made first").append(", at run time").toString();
        System.out.println((first.intern() == first) + " " + (first == "made first, at run time"));

        String[][] seen = new String[THREADS][STRINGS];
        List<Thread> threads = new ArrayList<>();
        for (String[] mine : seen) {
            threads.add(Thread.ofPlatform().start(() -> {
                for (int i = 0; i < STRINGS; i++) {
                    mine[i] = text(i).intern();
                    text(STRINGS + i).intern();
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        WeakReference<String> dropped = internAndDrop();
        System.gc();
        int same = 0;
        for (String[] mine : seen) {
            for (int i = 0; i < STRINGS; i++) {
                same += mine[i] == text(i).intern() ? 1 : 0;
            }
        }
        System.out.println(same + " " + dropped.get() + " " + text(-1).intern());
    }
}
