// flags: -Xmx64m
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.SoftReference;
import java.lang.ref.WeakReference;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.concurrent.CountDownLatch;

/** What each kind of reference does when its referent loses each kind of reachability. */
public class ReferenceKinds {
    static Object strong;
    static volatile Finalizable revived;
    static final CountDownLatch FINALIZED = new CountDownLatch(2);

    static final class Finalizable {
        Object child;
        WeakReference<Object> weakToStrong = new WeakReference<>(strong);

        @Override
        @SuppressWarnings("removal")
        protected void finalize() {
            if (child instanceof Finalizable) {
                revived = this;
            }
            FINALIZED.countDown();
        }
    }

    static void strengths() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        strong = new Object();
        SoftReference<Object> soft = new SoftReference<>(strong, queue);
        WeakReference<Object> weak = new WeakReference<>(strong, queue);
        PhantomReference<Object> phantom = new PhantomReference<>(strong, queue);
        System.gc();
        System.out.println("strong: " + (weak.get() == strong) + " " + phantom.refersTo(strong) + " " + phantom.get());
        strong = null;
        System.gc();
        System.out.println("soft: " + !soft.refersTo(null) + " " + !weak.refersTo(null) + " " + queue.poll());
        soft.clear();
        System.gc();
        System.out.println("none: " + weak.get() + " " + phantom.refersTo(null));
        Reference<?> first = queue.remove();
        Reference<?> second = queue.remove();
        System.out.println("enqueued: " + (first != second && first != soft && second != soft) + " " + queue.poll());
    }

    static void finalization() throws InterruptedException {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        strong = "kept";
        revived = new Finalizable();
        revived.child = new Finalizable();
        WeakReference<Object> weak = new WeakReference<>(revived);
        PhantomReference<Object> phantom = new PhantomReference<>(revived.child, queue);
        revived = null;
        System.gc();
        FINALIZED.await();
        System.out.println("finalized together: " + weak.get() + " " + phantom.refersTo(revived.child));
        System.out.println("its own weak reference: " + revived.weakToStrong.get());
        revived = null;
        do {
            System.gc();
        } while (queue.remove(20) == null);
        System.out.println("not finalized twice: " + revived + " " + phantom.refersTo(null));
    }

    static void withoutAsking() {
        Map<Object, Integer> map = new WeakHashMap<>();
        Object[] keys = new Object[2000];
        for (int i = 0; i < keys.length; i++) {
            keys[i] = new Object();
            map.put(keys[i], i);
        }
        System.gc();
        for (int i = 0; i < keys.length; i += 2) {
            keys[i] = null;
            map.put(new Object(), -1);
        }
        // A stale word on a C stack may hold on to a few.
        System.out.println("young and old keys go: " + Garbage.ageUntil(() -> map.size() < 1010));
        int found = 0;
        for (int i = 1; i < keys.length; i += 2) {
            found += map.get(keys[i]) == i ? 1 : 0;
        }
        System.out.println("the others stay: " + found);
    }

    public static void main(String[] arguments) throws InterruptedException {
        strengths();
        finalization();
        withoutAsking();
    }
}
