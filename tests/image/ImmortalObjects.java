import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.List;

/** Objects of the image keep alive, and follow, what a program stores in them; they keep their hashes and locks. */
public class ImmortalObjects {
    static final class Tag extends ClassValue<int[]> {
        int computed;

        @Override
        protected int[] computeValue(Class<?> type) {
            return new int[] {++computed};
        }
    }

    static Object churn() {
        List<byte[]> kept = new ArrayList<>();
        for (int i = 0; i < 300; i++) {
            kept.add(new byte[40_000]);
            if (kept.size() > 20) {
                kept.clear();
            }
        }
        return kept;
    }

    public static void main(String[] args) {
        Class<?>[] classes = {String.class, ArrayList.class, int[].class, Thread.class, java.util.regex.Pattern.class};
        Module base = Object.class.getModule();
        int hash = System.identityHashCode(base);
        WeakReference<Object> weak = new WeakReference<>(base);
        Tag tag = new Tag();
        for (int round = 0; round < 4; round++) {
            synchronized (base) {
                for (Class<?> c : classes) {
                    System.out.print(tag.get(c)[0] + " " + c.getName() + " ");
                }
                churn();
                if (round % 2 == 1) {
                    System.gc();
                }
                System.out.println(Thread.holdsLock(base) + " " + (System.identityHashCode(base) == hash) + " "
                        + (weak.get() == base) + " " + (new String("null").intern() == String.valueOf((Object) null)));
            }
        }
    }
}
