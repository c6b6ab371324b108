// flags: --add-opens=java.base/java.util=ALL-UNNAMED
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.Arrays;
import java.util.Base64;
import java.util.List;
import java.util.Random;

/** Each kind of Base64 at each short length and a long one, and with each byte in place of a letter. */
public class Base64Codes {
    static final Random RANDOM = new Random(5);

    static int outcome(Base64.Decoder decoder, byte[] letters) {
        byte[] bytes = new byte[letters.length + 8];
        try {
            return decoder.decode(letters, bytes) + Arrays.hashCode(bytes);
        } catch (IllegalArgumentException e) {
            return e.getMessage().hashCode() + Arrays.hashCode(bytes);
        }
    }

    /** What encode(ByteBuffer) does if another thread raises the buffer's limit after the letters have been sized. */
    static void encodeTooMuch() throws ReflectiveOperationException {
        Method block = Base64.Encoder.class.getDeclaredMethod(
                "encodeBlock", byte[].class, int.class, int.class, byte[].class, int.class, boolean.class);
        block.setAccessible(true);
        for (int room : new int[] {40, 39, 0}) {
            try {
                block.invoke(Base64.getEncoder(), new byte[30], 0, 30, new byte[4 + room], 4, false);
                System.out.println(room + " letters are enough");
            } catch (InvocationTargetException e) {
                System.out.println(room + ": " + e.getCause().getClass());
            }
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        encodeTooMuch();
        List<Base64.Encoder> encoders = List.of(Base64.getEncoder(), Base64.getUrlEncoder(), Base64.getMimeEncoder());
        List<Base64.Decoder> decoders = List.of(Base64.getDecoder(), Base64.getUrlDecoder(), Base64.getMimeDecoder());
        for (int kind = 0; kind < encoders.size(); kind++) {
            int hash = 0;
            for (int length = 0; length <= 256; length++) {
                byte[] bytes = new byte[length == 0 ? 70_000 : length];
                RANDOM.nextBytes(bytes);
                byte[] letters = encoders.get(kind).encode(bytes);
                hash = 31 * hash + Arrays.hashCode(letters) + outcome(decoders.get(kind), letters);
                letters[RANDOM.nextInt(letters.length)] = (byte) length;
                hash = 31 * hash + outcome(decoders.get(kind), letters);
            }
            System.out.println(hash);
        }
    }
}
