import java.io.IOException;
import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.MethodModel;
import java.lang.reflect.Method;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Changes a few bytes of sound class files, and prints whether each is refused. For a longer search, pass the
 * number of rounds, a seed and a jar. Errors are then printed too, though of several faults in one class, the two
 * VMs may report different ones.
 */
public class DamagedClasses {
    sealed interface Shape {
        enum Kind implements Shape { ROUND }

        long SIDES = 4;

        default Supplier<String> label() {
            return () -> "shape" + SIDES;
        }
    }

    record Point(int x, List<String> names) {}

    static final class Sample extends ArrayList<String> implements Cloneable {
        private static final long serialVersionUID = 1;
        static final String NAME = "sample";
        double[][] grid = new double[2][3];

        Sample(boolean large) {
            super(large ? 100 : 1);
        }

        @Deprecated
        synchronized Object mix(int kind, long wide, Number number) throws IOException {
            Comparable<?> result = null;
            try {
                for (int index = 0; index < kind; index++)
                    grid[index][modCount++] += wide++ * 0.5f;
                switch (kind) {
                    case 1, 2, 3 -> result = new StringBuilder(kind > 1 ? NAME : "");
                    default -> throw new IOException();
                }
            } catch (IllegalStateException | ArithmeticException failure) {
                return switch (kind) {
                    case 10 -> failure;
                    case 1000 -> number instanceof Long value ? value : clone();
                    default -> new String[] {toString()};
                };
            } finally {
                synchronized (this) {
                    modCount--;
                }
            }
            return result;
        }
    }

    /** A class file, and where its instructions lie: the start and length of each method's. */
    record Original(byte[] bytes, List<int[]> code) {
        static Original of(byte[] bytes) {
            List<int[]> code = new ArrayList<>();
            String text = new String(bytes, StandardCharsets.ISO_8859_1);
            for (MethodModel method : ClassFile.of().parse(bytes).methods())
                method.findAttribute(Attributes.code()).ifPresent(found -> code.add(new int[] {
                    text.lastIndexOf(new String(found.codeArray(), StandardCharsets.ISO_8859_1)),
                    found.codeLength()}));
            return new Original(bytes, code);
        }

        byte[] damaged(Random random) {
            byte[] copy = bytes.clone();
            if (random.nextInt(8) == 0)
                copy[7] = (byte) (45 + random.nextInt(25));
            for (int count = 1 + random.nextInt(5) / 4; count > 0; count--) {
                int at = random.nextInt(copy.length);
                if (!code.isEmpty() && random.nextInt(3) > 0) {
                    /* The instructions, or the tables that follow them. */
                    int[] method = code.get(random.nextInt(code.size()));
                    at = Math.min(copy.length - 1, method[0] - 8 + random.nextInt(8 + method[1] * (1 + random.nextInt(4))));
                }
                copy[at] = (byte) switch (random.nextInt(5)) {
                    case 0 -> random.nextInt(256);
                    case 1 -> copy[at] ^ 1 << random.nextInt(8);
                    case 2 -> copy[Math.max(0, at - random.nextInt(16))];
                    case 3 -> 0;
                    default -> copy[at] + random.nextInt(5) - 2;
                };
            }
            return random.nextInt(100) == 0 ? Arrays.copyOf(copy, random.nextInt(copy.length)) : copy;
        }
    }

    /** Reads the attributes that the VM looks at only on demand. */
    static String reflect(Class<?> type) {
        var answers = new StringBuilder();
        for (Supplier<Object> question : List.<Supplier<Object>>of(type::getModifiers, type::getSimpleName,
                 type::getEnclosingClass, type::getEnclosingMethod, type::getNestHost, type::isSealed,
                 () -> type.getDeclaredClasses().length, () -> type.getDeclaredFields().length,
                 () -> Arrays.toString(type.getRecordComponents()), () -> type.getTypeParameters().length,
                 () -> Arrays.stream(type.getDeclaredMethods()).map(Method::getParameters).toList().size())) {
            try {
                answers.append(String.valueOf(question.get()).hashCode()).append(' ');
            } catch (LinkageError | InternalError | RuntimeException failure) {
                answers.append(failure.getClass().getSimpleName()).append(' ');
            }
        }
        return answers.toString();
    }

    public static void main(String[] args) throws IOException {
        boolean searching = args.length > 0;
        List<Original> originals = new ArrayList<>();
        ClassLoader parent = DamagedClasses.class.getClassLoader();
        if (searching) {
            parent = new URLClassLoader(new URL[] {Path.of(args[2]).toUri().toURL()}, parent);
            try (var jar = new ZipFile(args[2])) {
                for (ZipEntry entry : Collections.list(jar.entries()))
                    if (entry.getName().endsWith(".class") && entry.getSize() < 8000 && originals.size() < 400)
                        originals.add(Original.of(jar.getInputStream(entry).readAllBytes()));
            }
        } else {
            for (String name : List.of("Shape", "Point", "Sample", "Sample", "Sample")) {
                try (var in = parent.getResourceAsStream("DamagedClasses$" + name + ".class")) {
                    originals.add(Original.of(in.readAllBytes()));
                }
            }
        }
        var random = new Random(searching ? Long.parseLong(args[1]) : 1);
        var out = new StringBuilder();
        for (int round = searching ? Integer.parseInt(args[0]) : 1500; round > 0; round--) {
            byte[] bytes = originals.get(round % originals.size()).damaged(random);
            Throwable error = Verdict.error(bytes, parent);
            out.append(round).append(' ');
            if (error == null)
                out.append("accepted: ").append(reflect(Verdict.define(bytes, parent))).append('\n');
            else
                out.append(searching ? Verdict.describe(error) : "refused").append('\n');
        }
        System.out.print(out);
    }
}
