import java.security.GeneralSecurityException;
import java.security.spec.AlgorithmParameterSpec;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import javax.crypto.Cipher;
import javax.crypto.spec.GCMParameterSpec;
import javax.crypto.spec.IvParameterSpec;
import javax.crypto.spec.SecretKeySpec;

/** AES with each key size and mode, there and back; GCM notices a changed bit. */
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

    public static void main(String[] args) throws GeneralSecurityException {
        for (String mode : List.of("ECB/PKCS5Padding", "CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding")) {
            for (int keySize : new int[] {16, 24, 32}) {
                for (int length : new int[] {0, 15, 16, 100, 20_000}) {
                    roundTrip(mode, keySize, length);
                }
            }
        }
    }
}
