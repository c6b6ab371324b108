// weft-only
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;

/** Each of several threads begins with another class of a ring in which each extends the next. */
public class CircularInParallel extends ClassLoader {
    static {
        registerAsParallelCapable();
    }

    final int size;
    final boolean ofInterfaces;
    final CountDownLatch allHoldTheirLocks;

    CircularInParallel(int size, boolean ofInterfaces) {
        this.size = size;
        this.ofInterfaces = ofInterfaces;
        allHoldTheirLocks = new CountDownLatch(size);
    }

    @Override
    protected Class<?> findClass(String name) {
        allHoldTheirLocks.countDown();
        Crew.await(() -> allHoldTheirLocks.getCount() == 0);
        ClassDesc next = ClassDesc.of("C" + (Integer.parseInt(name.substring(1)) + 1) % size);
        byte[] bytes = ClassFile.of().build(ClassDesc.of(name), builder -> {
            if (ofInterfaces) {
                builder.withFlags(ClassFile.ACC_INTERFACE | ClassFile.ACC_ABSTRACT).withInterfaceSymbols(next);
            } else {
                builder.withSuperclass(next);
            }
        });
        return defineClass(name, bytes, 0, bytes.length);
    }

    public static void main(String[] args) throws Exception {
        for (int size = 2; size <= 4; size++) {
            ClassLoader loader = new CircularInParallel(size, size == 3);
            List<Thread> threads = new ArrayList<>();
            for (int i = 0; i < size; i++) {
                String name = "C" + i;
                threads.add(Crew.PLATFORM.start(() -> {
                    try {
                        throw new AssertionError(loader.loadClass(name));
                    } catch (ClassCircularityError e) {
                        System.out.println("circular");
                    }
                }));
            }
            Crew.join(threads);
        }
    }
}
