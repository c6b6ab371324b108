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

    public static void main(String[] args) {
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
