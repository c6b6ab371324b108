import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** Ciphers with each key size and mode, there and back, whole and in pieces; a changed bit is noticed. */
public class Ciphers {
    static final Random RANDOM = new Random(19);

    static byte[] bytes(int length) {
        byte[] bytes = new byte[length];
        RANDOM.nextBytes(bytes);
        return bytes;
    }

    static void roundTrip(String mode, int keySize, int length) throws GeneralSecurityException {
        SecretKeySpec key = new SecretKeySpec(bytes(keySize), "AES");
        AlgorithmParameterSpec parameters = mode.startsWith("GCM") ? new GCMParameterSpec(128, bytes(12))
                : mode.startsWith("ECB") ? null : new IvParameterSpec(bytes(16));
        Cipher cipher = Cipher.getInstance("AES/" + mode);
        byte[] plain = bytes(length + 3);
        cipher.init(Cipher.ENCRYPT_MODE, key, parameters);
        byte[] secret = cipher.doFinal(plain, 3, length);
        cipher.init(Cipher.DECRYPT_MODE, key, parameters);
        System.out.println(Arrays.hashCode(secret) + " " + Arrays.equals(cipher.doFinal(secret), 0, length, plain, 3, length + 3));
        if (mode.startsWith("GCM")) {
            secret[length / 2] ^= 1;
            Show.value("changed", () -> cipher.doFinal(secret));
        }
    }

    /** In place, in pieces of any length, and from a counter that carries into its high half. */
    static void inPieces(String name, String algorithm, int keySize, int nonceSize) throws GeneralSecurityException {
        byte[] nonce = bytes(nonceSize);
        Arrays.fill(nonce, nonceSize / 2, nonceSize, (byte) -1);
        SecretKeySpec key = new SecretKeySpec(bytes(keySize), algorithm);
        AlgorithmParameterSpec parameters = name.contains("GCM") ? new GCMParameterSpec(128, nonce) : new IvParameterSpec(nonce);
        byte[] data = bytes(30_000);
        Arrays.fill(data, 0, 500, (byte) -1);
        int length = 24_000;
        for (int direction : new int[] {Cipher.ENCRYPT_MODE, Cipher.DECRYPT_MODE}) {
            Cipher cipher = Cipher.getInstance(name);
            cipher.init(direction, key, parameters);
            int written = 0;
            for (int read = 0, piece; read < length; read += piece) {
                piece = Math.min(length - read, RANDOM.nextInt(1 << RANDOM.nextInt(12)));
                written += cipher.update(data, read, piece, data, written);
            }
            length = written + cipher.doFinal(data, written);
            System.out.println(name + " " + length + " " + Arrays.hashCode(data));
        }
    }

    public static void main(String[] args) throws GeneralSecurityException {
        for (String mode : List.of("CBC", "CTR", "GCM")) {
            inPieces("AES/" + mode + "/NoPadding", "AES", 24, 16);
        }
        inPieces("DESede/CTR/NoPadding", "DESede", 24, 8);
        inPieces("DESede/CBC/NoPadding", "DESede", 24, 8);
        for (int round = 0; round < 20; round++) {
            inPieces("ChaCha20-Poly1305", "ChaCha20", 32, 12);
        }
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding")) {
            for (int keySize : new int[] {16, 24, 32}) {
                for (int length : new int[] {0, 15, 16, 100, 20_000}) {
                    roundTrip(mode, keySize, length);
                }
            }
        }
    }
}
