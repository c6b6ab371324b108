// flags: -Xss16m
// modes: default
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.CD_int;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.CodeBuilder;
import java.lang.classfile.Label;
import java.lang.classfile.Opcode;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.function.Consumer;
import java.util.function.IntFunction;

/**
 * Programs that are large in one way each. To see how cost grows, name one and give a factor: at 10, those that are
 * bound by the class file format are near its limit.
 */
public class Sizes {
    static final MethodTypeDesc COUNTS = MethodTypeDesc.of(CD_int, CD_int);

    interface Job {
        long run(int size) throws Exception;
    }

    record Dimension(String name, int usualSize, Job job) {}

    static byte[] type(String name, Consumer<ClassBuilder> parts) {
        return ClassFile.of().build(ClassDesc.of(name), builder -> parts.accept(builder.withFlags(ACC_PUBLIC)));
    }

    /** Defines the class Cn from what the function makes of n. */
    static ClassLoader loader(IntFunction<byte[]> maker) {
        return new ClassLoader(null) {
            @Override
            protected Class<?> findClass(String name) {
                byte[] bytes = maker.apply(Integer.parseInt(name.substring(1)));
                return defineClass(name, bytes, 0, bytes.length);
            }
        };
    }

    static long classes(int count, boolean loaderEach) throws ClassNotFoundException {
        List<Class<?>> classes = new ArrayList<>();
        ClassLoader loader = null;
        for (int number = 0; number < count; number++) {
            if (loader == null || loaderEach)
                loader = loader(n -> type("C" + n, builder -> builder.withField("f" + n, CD_int, 0)));
            classes.add(Class.forName("C" + number, true, loader));
        }
        classes.subList(0, count / 2).clear();
        System.gc();
        return classes.size();
    }

    static long superclasses(int count) throws ClassNotFoundException {
        Class<?> type = Class.forName("C" + count, true, loader(n -> type("C" + n, builder -> builder
            .withSuperclass(n == 1 ? CD_Object : ClassDesc.of("C" + (n - 1))).withField("f", CD_int, ACC_PUBLIC))));
        return type.getFields().length;
    }

    static long members(int count) throws ClassNotFoundException {
        Class<?> type = Class.forName("C1", true, loader(n -> type("C" + n, builder -> {
            builder.withSuperclass(n == 0 ? CD_Object : ClassDesc.of("C0"));
            for (int number = 0; number < count; number++) {
                builder.withField("m" + number, number % 2 == 0 ? CD_int : CD_Object, number % 3 == 0 ? ACC_STATIC : 0);
                builder.withMethodBody("m" + number, COUNTS, ACC_PUBLIC, code -> code.iload(1).ireturn());
            }
        })));
        return type.getDeclaredFields().length + type.getDeclaredMethods().length;
    }

    /** Runs the body until it is compiled, and collects once while its frame is live. */
    static long method(Consumer<CodeBuilder> body) throws ReflectiveOperationException {
        Method method = Class.forName("C0", true, loader(n -> type("C0", builder -> builder
            .withMethodBody("run", COUNTS, ACC_PUBLIC | ACC_STATIC, code -> {
                code.iload(0).ifThen(Opcode.IFEQ,
                    first -> first.invokestatic(ClassDesc.of("java.lang.System"), "gc", MethodTypeDesc.ofDescriptor("()V")));
                body.accept(code);
                code.iload(0).ireturn();
            })))).getMethod("run", int.class);
        long sum = 0;
        for (int round = 0; round < 10_000; round++)
            sum += (int) method.invoke(null, round);
        return sum;
    }

    static long branches(int count) throws ReflectiveOperationException {
        return method(code -> {
            for (int number = 0; number < count; number++)
                code.iload(0).loadConstant(1 + number % 5).iand().ifThen(taken -> taken.iinc(0, 3));
        });
    }

    static long locals(int count) throws ReflectiveOperationException {
        return method(code -> {
            for (int local = 1; local <= count; local++)
                code.iload(0).istore(local);
            for (int local = 1; local <= count; local++)
                code.iload(0).iload(local).iadd().istore(0);
        });
    }

    static long handlers(int count) throws ReflectiveOperationException {
        return method(code -> {
            for (int number = 0; number < count; number++) {
                Label start = code.newBoundLabel(), end = code.newLabel(), next = code.newLabel();
                code.iconst_5().iload(0).idiv().istore(0).labelBinding(end).goto_(next);
                code.exceptionCatchAll(start, end, code.newBoundLabel());
                code.pop().iinc(0, 1).labelBinding(next).iinc(0, 1);
            }
        });
    }

    static long threads(Thread.Builder builder, int count) throws InterruptedException {
        var started = new CountDownLatch(count);
        var released = new Semaphore(0);
        List<Thread> threads = new ArrayList<>();
        for (int number = 0; number < count; number++) {
            threads.add(builder.start(() -> {
                started.countDown();
                released.acquireUninterruptibly();
            }));
        }
        started.await();
        System.gc();
        released.release(count);
        for (Thread thread : threads)
            thread.join();
        return threads.size();
    }

    record Link(Link next, long[] payload) {}

    static long megabytes(int count) {
        Link list = null;
        for (long size = 0; size < (long) count << 20; size += 128)
            list = new Link(list, new long[12]);
        System.gc();
        long length = 0;
        for (; list != null; list = list.next)
            length++;
        return length;
    }

    static long descend(int depth, boolean locking) {
        int[] own = {1};
        if (depth == 0) {
            System.gc();
            return 0;
        }
        if (!locking)
            return descend(depth - 1, false) + own[0];
        synchronized (own) {
            return descend(depth - 1, true) + own[0];
        }
    }

    static final List<Dimension> DIMENSIONS = List.of(
        new Dimension("classes", 10_000, count -> classes(count, false)),
        new Dimension("loaders", 3000, count -> classes(count, true)),
        new Dimension("superclasses", 100, Sizes::superclasses),
        new Dimension("members", 6000, Sizes::members),
        new Dimension("branches", 700, Sizes::branches),
        new Dimension("locals", 500, Sizes::locals),
        new Dimension("handlers", 450, Sizes::handlers),
        new Dimension("threads", 1000, count -> threads(Thread.ofPlatform(), count)),
        new Dimension("virtual-threads", 20_000, count -> threads(Thread.ofVirtual(), count)),
        new Dimension("megabytes", 40, Sizes::megabytes),
        new Dimension("frames", 10_000, depth -> descend(depth, false)),
        new Dimension("monitors", 5000, depth -> descend(depth, true)));

    public static void main(String[] args) throws Exception {
        for (Dimension dimension : DIMENSIONS) {
            int size = dimension.usualSize * (args.length > 0 ? Integer.parseInt(args[1]) : 1);
            if (args.length == 0 || args[0].equals(dimension.name))
                System.out.println(size + " " + dimension.name + ": " + dimension.job.run(size));
        }
    }
}
