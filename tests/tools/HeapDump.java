import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Reads a heap dump as an analyser would: it must be well formed, and hold the values that it should. */
public class HeapDump {
    static class Base {
        short inherited = -2;
    }

    static class Specimen extends Base {
        boolean flag = true;
        long wide = 1L << 40;
        float fraction = 1.5f;
        Object nothing;
    }

    record Field(String name, int type) {}
    record Type(long parent, List<Field> fields) {}
    record Instance(long type, int position) {}

    static final int[] SIZES = {0, 0, 8, 0, 1, 2, 4, 8, 1, 2, 4, 8};
    static final Specimen KEPT = new Specimen();
    /** Longer than the VM's buffer. */
    static final Object[] LONG_ARRAYS = {new long[400_000], new Object[300_000]};

    final Map<Long, String> texts = new HashMap<>();
    final Map<Long, String> classNames = new HashMap<>();
    final Map<Long, Type> types = new HashMap<>();
    final List<Instance> instances = new ArrayList<>();
    final Set<Long> defined = new HashSet<>(Set.of(0L));
    final Set<Long> roots = new HashSet<>();
    final Set<String> methods = new HashSet<>();
    final ByteBuffer in;

    HeapDump(Path path) throws IOException {
        in = ByteBuffer.wrap(Files.readAllBytes(path));
    }

    void skip(int bytes) {
        in.position(in.position() + bytes);
    }

    String text(int length) {
        byte[] bytes = new byte[length];
        in.get(bytes);
        return new String(bytes);
    }

    long value(int type) {
        long bits = 0;
        for (int i = 0; i < SIZES[type]; i++) {
            bits = bits << 8 | in.get() & 0xFF;
        }
        return bits;
    }

    void readClass(long id) {
        long parent = in.getLong();
        skip(5 * 8 + 4 + 2);
        for (int statics = in.getShort(); statics > 0; statics--) {
            skip(8);
            value(in.get());
        }
        List<Field> fields = new ArrayList<>();
        for (int count = in.getShort(); count > 0; count--) {
            fields.add(new Field(texts.get(in.getLong()), in.get()));
        }
        types.put(id, new Type(parent, fields));
    }

    void readItem() {
        int tag = in.get();
        long id = in.getLong();
        (tag < 0x20 ? roots : defined).add(id);
        skip(tag == 5 ? 0 : tag < 0x20 ? 8 : 4);
        switch (tag) {
            case 1, 2, 3, 5, 8 -> {}
            case 0x20 -> readClass(id);
            case 0x21 -> {
                instances.add(new Instance(in.getLong(), in.position() + 4));
                skip(in.getInt());
            }
            case 0x22 -> skip(in.getInt() * 8 + 8);
            case 0x23 -> skip(in.getInt() * SIZES[in.get()]);
            default -> throw new AssertionError("item " + tag);
        }
    }

    void readRecord() {
        int tag = in.get();
        skip(4);
        int end = in.getInt() + in.position();
        switch (tag) {
            case 1 -> texts.put(in.getLong(), text(end - in.position()));
            case 2 -> classNames.put(in.getLong(in.position() + 4), texts.get(in.getLong(end - 8)));
            case 4 -> methods.add(texts.get(in.getLong(in.position() + 8)));
            case 0x1C -> {
                while (in.position() < end) {
                    readItem();
                }
                if (in.position() != end) {
                    throw new AssertionError("a segment overruns");
                }
            }
            default -> {}
        }
        in.position(end);
    }

    void check() {
        System.out.println(text(18) + " " + in.get() + " " + in.getInt());
        skip(8);
        while (in.hasRemaining()) {
            readRecord();
        }
        System.out.println("roots exist: " + (!roots.isEmpty() && defined.containsAll(roots)));
        System.out.println("main is running: " + methods.contains("main"));
        for (Instance instance : instances) {
            if (classNames.get(instance.type()).equals("HeapDump$Specimen")) {
                in.position(instance.position());
                Map<String, Long> values = new TreeMap<>();
                for (Type type = types.get(instance.type()); type != null; type = types.get(type.parent())) {
                    type.fields().forEach(field -> values.put(field.name(), value(field.type())));
                }
                System.out.println(values);
            }
        }
    }

    public static void main(String[] arguments) throws IOException {
        HotSpotDiagnosticMXBean bean = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
        Path path = Path.of("test.hprof").toAbsolutePath();
        bean.dumpHeap(path.toString(), true);
        new HeapDump(path).check();
        try {
            bean.dumpHeap(path.toString(), true);
        } catch (IOException e) {
            System.out.println(e);
        }
        Files.delete(path);
    }
}
