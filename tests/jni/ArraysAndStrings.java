// flags: --enable-native-access=ALL-UNNAMED
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Random;

/** JNI's arrays, strings and direct buffers. */
@SuppressWarnings("restricted")
public class ArraysAndStrings {
    static native void arrays();
    static native void strings(String text);
    static native String throughUtf8(String text);
    static native String throughUtf16(String text);
    static native long[] copy(long[] array);
    static native ByteBuffer buffers(ByteBuffer direct, ByteBuffer heap);

    public static void main(String[] arguments) {
        System.loadLibrary("ArraysAndStrings");
        arrays();
        strings("caf\u00e9\0!");
        strings("\u20ac\ud83d\ude00 \ud800");

        Random random = new Random(1);
        boolean same = true;
        for (int round = 0; round < 200; round++) {
            int bound = 1 << 1 + random.nextInt(16);
            char[] chars = new char[round % 50 == 0 ? 40_000 : random.nextInt(40)];
            for (int i = 0; i < chars.length; i++) {
                chars[i] = (char) random.nextInt(bound);
            }
            String text = new String(chars);
            same &= throughUtf8(text).equals(text) && throughUtf16(text).equals(text);
        }
        long[] large = random.longs(20_000).toArray();
        System.out.println(same + " " + Arrays.equals(copy(large), large));

        ByteBuffer wrapped = buffers(ByteBuffer.allocateDirect(10).put((byte) 42), ByteBuffer.allocate(1));
        System.out.println(wrapped + " " + (char) wrapped.get(1));
    }
}
