// weft-only
// flags: -Xmx256m
// modes: default
// unsanitized
import java.lang.classfile.ClassFile;
import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDescs;
import java.lang.ref.SoftReference;
import java.lang.reflect.InvocationTargetException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** All the room for metadata serves classes of any size, runs out only with an error, and is given back. */
public class Metadata extends ClassLoader {
    static Class<?> define(byte[] bytes) {
        return new Metadata().defineClass(null, bytes, 0, bytes.length);
    }

    static byte[] padded(int kilobytes) {
        return ClassFile.of().build(ClassDesc.of("Padded"), builder -> {
            for (int i = 0; i < kilobytes; i++) {
                builder.constantPool().utf8Entry(i + "x".repeat(1020));
            }
        });
    }

    static long residentMegabytes() throws Exception {
        return Long.parseLong(Files.readString(Path.of("/proc/self/status")).replaceAll("(?s).*VmRSS:\\s*(\\d+).*", "$1"))
                >> 10;
    }

    static void check(boolean condition, String claim) {
        if (!condition) {
            throw new AssertionError(claim);
        }
    }

    static void generationsOfOtherSizes() {
        for (int kilobytes : new int[] {20, 70, 300, 1100, 4200}) {
            byte[] bytes = padded(kilobytes);
            List<Object> kept = new ArrayList<>();
            while (kept.size() < 250_000 / kilobytes) {
                kept.add(define(bytes));
            }
        }
    }

    static void softlyHeldClassesGiveWay() {
        byte[] bytes = padded(1000);
        List<Object> kept = new ArrayList<>();
        while (kept.size() < 1100) {
            kept.add(new SoftReference<>(define(bytes)));
        }
    }

    /** Decoding makes each of these methods twelve times larger. */
    static void definitionsAndFirstCallsThrow() throws Exception {
        byte[] bytes = ClassFile.of().build(ClassDesc.of("Long"), builder -> builder.withFlags(ClassFile.ACC_PUBLIC)
                .withMethodBody("run",
                ConstantDescs.MTD_void, ClassFile.ACC_PUBLIC | ClassFile.ACC_STATIC, code -> {
                    for (int i = 0; i < 15_000; i++) {
                        code.iconst_0().ineg().pop();
                    }
                    code.return_();
                }));
        List<Class<?>> kept = new ArrayList<>();
        try {
            for (;;) {
                kept.add(define(bytes));
            }
        } catch (OutOfMemoryError e) {
            check(kept.size() * (long) bytes.length > 650 << 20, "only " + kept.size() + " classes fit");
        }
        int refusals = 0;
        for (int i = 0; refusals < 3; i++) {
            try {
                kept.get(i).getMethod("run").invoke(null);
            } catch (InvocationTargetException e) {
                check(e.getCause() instanceof OutOfMemoryError, e.getCause().toString());
                refusals++;
            } catch (OutOfMemoryError e) {
                refusals++;
            }
        }
    }

    public static void main(String[] args) throws Exception {
        generationsOfOtherSizes();
        softlyHeldClassesGiveWay();
        definitionsAndFirstCallsThrow();
        for (int i = 0; residentMegabytes() > 300; i++) {
            check(i < 100, residentMegabytes() + " MB are still resident");
            System.gc();
            Thread.sleep(10 * i);
        }
        define(padded(1000));
    }
}
