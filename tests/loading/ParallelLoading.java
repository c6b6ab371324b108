import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.atomic.AtomicInteger;

/** The VM locks a loader unless it is parallel capable, and racing threads all get one class. */
public class ParallelLoading {
    static final int THREADS = 3;

    static class Locking extends ClassLoader {
        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            System.out.println(getClass().getSimpleName() + " is locked: " + Thread.holdsLock(this));
            return super.loadClass(name);
        }

        Class<?> define(byte[] bytes) {
            return defineClass(null, bytes, 0, bytes.length);
        }
    }

    static class Parallel extends ClassLoader {
        static {
            registerAsParallelCapable();
        }

        final CyclicBarrier barrier = new CyclicBarrier(THREADS);
        final AtomicInteger duplicates = new AtomicInteger();
        final byte[] bytes = new Forge.Type("Contested").bytes();

        /** All threads are inside at once, and all try to define the class. */
        @Override
        public Class<?> loadClass(String name) throws ClassNotFoundException {
            if (!name.equals("Contested")) {
                return super.loadClass(name);
            }
            try {
                barrier.await();
                return defineClass(name, bytes, 0, bytes.length);
            } catch (LinkageError e) {
                duplicates.incrementAndGet();
                return findLoadedClass(name);
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }
    }

    static int distinct(ClassLoader loader, String... names) throws InterruptedException {
        Set<Class<?>> classes = ConcurrentHashMap.newKeySet();
        List<Thread> threads = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            threads.add(Thread.ofPlatform().start(() -> {
                for (String name : names) {
                    try {
                        classes.add(Class.forName(name, false, loader));
                    } catch (ClassNotFoundException e) {
                        System.out.println(e);
                    }
                }
            }));
        }
        for (Thread thread : threads) {
            thread.join();
        }
        return classes.size();
    }

    public static void main(String[] args) throws Exception {
        Class.forName("java.util.List", false, new Locking());
        new Locking().define(new Forge.Type("Direct").bytes());
        for (int round = 0; round < 10; round++) {
            Parallel loader = new Parallel();
            System.out.println(distinct(loader, "Contested", "[[LContested;") + " " + loader.duplicates);
        }
        System.out.println(distinct(null, "java.util.concurrent.ConcurrentSkipListSet", "javax.swing.JTable",
                "[[Ljava.util.zip.GZIPInputStream;", "java.util.logging.FileHandler"));
        System.out.println(distinct(ClassLoader.getSystemClassLoader(), "java.sql.Timestamp", "java.sql.Time",
                "com.sun.tools.javac.code.Type$ClassType", "com.sun.tools.javac.code.Type$ErrorType"));
    }
}
