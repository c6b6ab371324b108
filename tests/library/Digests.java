import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import java.util.zip.Adler32;
import java.util.zip.CRC32;
import java.util.zip.CRC32C;
import java.util.zip.Checksum;

/** Digests and checksums of pieces at odd offsets, from arrays and native memory. */
public class Digests {
    public static void main(String[] args) throws NoSuchAlgorithmException, CloneNotSupportedException {
        byte[] data = new byte[40_000];
        new Random(13).nextBytes(data);
        ByteBuffer direct = ByteBuffer.allocateDirect(data.length).put(data);

        for (String name : List.of("MD5", "SHA-1", "SHA-224", "SHA-256", "SHA-384", "SHA-512", "SHA-512/256")) {
            MessageDigest digest = MessageDigest.getInstance(name);
            for (int length : new int[] {0, 1, 54, 9, 64, 128, 1000}) {
                digest.update(data, length % 7, length);
                System.out.println(HexFormat.of().formatHex(((MessageDigest) digest.clone()).digest()));
            }
        }
        byte[] ones = new byte[100_000];
        Arrays.fill(ones, (byte) -1);
        for (Checksum checksum : List.of(new CRC32(), new CRC32C(), new Adler32())) {
            checksum.update(ones);
            for (int length = 0; length < data.length; length += length < 200 ? 1 : length) {
                checksum.update(data, length % 13, length);
                checksum.update(length);
                checksum.update(direct.limit(length + 3).position(3));
                System.out.println(checksum.getValue());
            }
        }
    }
}
