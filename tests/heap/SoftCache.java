// flags: -Xmx24m
import java.lang.ref.SoftReference;
import java.util.ArrayList;
import java.util.List;

/** Soft references give way before memory runs out, and not before they must. */
public class SoftCache {
    public static void main(String[] arguments) {
        SoftReference<int[]> small = new SoftReference<>(new int[] {42});
        Garbage.make(30);
        System.out.println("survives garbage: " + small.get()[0]);

        List<SoftReference<byte[]>> cache = new ArrayList<>();
        for (int i = 0; i < 2000; i++) {
            cache.add(new SoftReference<>(new byte[50_000]));
        }
        System.out.println("first cleared: " + cache.getFirst().refersTo(null));

        try {
            List<byte[]> hoard = new ArrayList<>();
            while (true) {
                hoard.add(new byte[50_000]);
            }
        } catch (OutOfMemoryError e) {
            System.out.println("all cleared: " + (small.get() == null && cache.stream().allMatch(r -> r.refersTo(null))));
        }
    }
}
