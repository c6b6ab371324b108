import static java.nio.charset.StandardCharsets.*;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.Charset;
import java.util.Arrays;
import java.util.List;
import java.util.Random;

/** Seeded strings of both coders and of lengths around every vector size, through all that the VM speeds up. */
public class StringOperations {
    static final Random RANDOM = new Random(11);
    static final String[] ALPHABETS = {"ab", "abcdefgh\0", "aéÿ", "a\u6100\u6161\u0161", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaé", "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaΩ"};

    static long hash;

    static void note(int... values) {
        hash = hash * 1_000_003 + Arrays.hashCode(values);
    }

    static String text(int length) {
        String alphabet = ALPHABETS[RANDOM.nextInt(ALPHABETS.length)];
        char[] chars = new char[length];
        for (int i = 0; i < length; i++) {
            chars[i] = alphabet.charAt(RANDOM.nextInt(alphabet.length()));
        }
        return new String(chars);
    }

    static void compareAndSearch(String a) {
        int from = RANDOM.nextInt(a.length() + 1), to = RANDOM.nextInt(from, a.length() + 1);
        for (String b : List.of(text(RANDOM.nextInt(4)), a.substring(from, to), a.substring(0, from) + text(a.length() - from), a + "Ω")) {
            note(a.equals(b) ? 1 : 0, a.compareTo(b), b.compareTo(a), a.indexOf(b), a.indexOf(b, from - 1), a.indexOf(b, from, to),
                    new StringBuilder(a).indexOf(b, from), b.hashCode(), a.startsWith(b) ? 1 : 0);
        }
        for (int c : new int[] {'a', 'b', 0, 'é', 'Ω', 0x6161, 0x10061, -1}) {
            note(a.indexOf(c), a.indexOf(c, from), a.indexOf(c, from, to));
        }
    }

    static void convert(String a) {
        char[] chars = new char[a.length() + 3];
        a.getChars(a.length() / 3, a.length(), chars, 2);
        note(Arrays.hashCode(chars), new String(chars, 1, a.length()).hashCode(), new StringBuilder("Ω").append(a).substring(1).hashCode());
        for (Charset charset : List.of(UTF_8, ISO_8859_1, US_ASCII)) {
            ByteBuffer encoded = charset.encode(CharBuffer.wrap(a.toCharArray()));
            note(new String(a.getBytes(charset), UTF_8).hashCode(), encoded.hashCode(), charset.decode(encoded).hashCode());
        }
    }

    public static void main(String[] args) {
        for (int length = 0; length < 70; length++) {
            for (int round = 0; round < 5; round++) {
                compareAndSearch(text(length));
                convert(text(length));
            }
            System.out.println(hash);
        }
        for (String unit : List.of("abc", "abΩ")) {
            String large = unit.repeat(20_000);
            System.out.println(large.hashCode() + " " + (large + "!").indexOf(unit + "!") + " " + (large + "b").compareTo(large + "a")
                    + " " + Arrays.hashCode(large.toCharArray()));
        }
    }
}
