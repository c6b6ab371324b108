// weft-flags: -XX:-BackgroundCompilation -XX:OptimizeThreshold=1000
// hotspot-flags: -XX:TieredStopAtLevel=1
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.function.Consumer;

/** An access to a mapped file that has shrunk is an InternalError, if not at once. */
public class TruncatedMapping {
    static final int SIZE = 1 << 20;
    static final int[] COUNTS = new int[256];
    static long sink;

    /** Any byte is a valid index, so optimised code does not check it. HotSpot's optimised code crashes here. */
    static void count(ByteBuffer buffer) {
        for (int i = 0; i < 100; i++) {
            COUNTS[buffer.get(i) & 0xFF] += i * 0x1234567;
        }
    }

    static void attempt(String name, ByteBuffer sound, ByteBuffer broken, Consumer<ByteBuffer> access) {
        for (int i = 0; i < 6000; i++) {
            access.accept(sound);
        }
        try {
            access.accept(broken);
            Thread.sleep(1);
            System.out.println(name + " succeeded");
        } catch (InternalError | InterruptedException e) {
            System.out.println(name + ": " + e.getClass());
        }
    }

    public static void main(String[] arguments) throws IOException {
        Path path = Files.createTempFile("mapped", null);
        try (FileChannel file = FileChannel.open(path, StandardOpenOption.READ, StandardOpenOption.WRITE,
                StandardOpenOption.DELETE_ON_CLOSE)) {
            ByteBuffer broken = file.map(FileChannel.MapMode.READ_WRITE, 0, SIZE);
            ByteBuffer sound = ByteBuffer.allocateDirect(512);
            byte[] bytes = new byte[SIZE];
            file.truncate(0);
            attempt("index", sound, broken, TruncatedMapping::count);
            attempt("byte", sound, broken, buffer -> sink += buffer.get(300));
            attempt("double", sound, broken, buffer -> sink += (long) buffer.getDouble(8));
            attempt("short", sound, broken, buffer -> buffer.putShort(2, (short) 7));
            attempt("int", sound, broken, buffer -> buffer.putInt(4, 7));
            attempt("some bytes", sound, broken, buffer -> buffer.get(0, bytes, 0, 200));
            attempt("all bytes", sound, broken, buffer -> buffer.put(0, bytes, 0, buffer.capacity()));
        }
    }
}
