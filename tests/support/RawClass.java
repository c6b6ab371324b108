import java.io.ByteArrayOutputStream;
import java.lang.classfile.Opcode;
import java.nio.charset.StandardCharsets;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/**
 * Writes class files that no compiler would, checking nothing. Everything is given as words:
 *
 * <pre>
 * iload_0                      an opcode
 * b7  7  i7                    a number of one, two or four bytes
 * U:text  S:text  I:7  J:7     the index of a constant; with ^ in front, in one byte
 * C:name  N:name:descriptor    likewise
 * F:class:name:descriptor      likewise, and M: and IM: for methods
 * Name{ ... }                  an attribute
 * { ... }                      a length of four bytes, then the words
 * </pre>
 */
public final class RawClass {
    public static final int PUBLIC = 1, PRIVATE = 2, PROTECTED = 4, STATIC = 8, FINAL = 0x10, NATIVE = 0x100,
            INTERFACE = 0x200, ABSTRACT = 0x400;

    private final ByteArrayOutputStream pool = new ByteArrayOutputStream();
    private final Map<String, Integer> indices = new HashMap<>();
    private int poolCount = 1;
    private final Section interfaces = new Section(), fields = new Section(), methods = new Section(),
            attributes = new Section();
    private final String name;
    private String superclass = "C:java/lang/Object";
    private int major = 69, minor, access = PUBLIC;

    private static final class Section extends ByteArrayOutputStream {
        int items;
    }

    public RawClass(String name) {
        this.name = name;
    }

    public RawClass version(int major, int minor) {
        this.major = major;
        this.minor = minor;
        return this;
    }

    public RawClass access(int access) {
        this.access = access;
        return this;
    }

    public RawClass extending(String word) {
        superclass = word;
        return this;
    }

    public RawClass implementing(String word) {
        return add(interfaces, word);
    }

    /** Adds the constants that these words name. */
    public RawClass constants(String words) {
        assemble(words);
        return this;
    }

    /** Adds an entry to the pool, tag and all. */
    public RawClass entry(String words) {
        pool.writeBytes(assemble(words));
        poolCount++;
        return this;
    }

    public RawClass attribute(String words) {
        return add(attributes, words);
    }

    public RawClass field(int access, String name, String descriptor, String... attributes) {
        return add(fields, member(access, name, descriptor, attributes));
    }

    public RawClass method(int access, String name, String descriptor, String... attributes) {
        return add(methods, member(access, name, descriptor, attributes));
    }

    /** A Code attribute. Handlers are four words each. */
    public static String code(int maxStack, int maxLocals, String code, String handlers, String... attributes) {
        int handlerCount = handlers.isEmpty() ? 0 : handlers.split(" ").length / 4;
        return String.join(" ", "Code{", "" + maxStack, "" + maxLocals, "{", code, "}", "" + handlerCount, handlers,
                "" + attributes.length, String.join(" ", attributes), "}");
    }

    public byte[] bytes() {
        byte[] identity = assemble(access + " C:" + name + " " + superclass);
        var out = new ByteArrayOutputStream();
        out.writeBytes(assemble("i" + 0xCAFEBABE + " " + minor + " " + major + " " + poolCount));
        out.writeBytes(pool.toByteArray());
        out.writeBytes(identity);
        for (Section section : new Section[] {interfaces, fields, methods, attributes}) {
            write(out, section.items, 2);
            out.writeBytes(section.toByteArray());
        }
        return out.toByteArray();
    }

    private static String member(int access, String name, String descriptor, String[] attributes) {
        return access + " U:" + name + " U:" + descriptor + " " + attributes.length + " "
                + String.join(" ", attributes);
    }

    private RawClass add(Section section, String words) {
        section.writeBytes(assemble(words));
        section.items++;
        return this;
    }

    private static void write(ByteArrayOutputStream out, long value, int size) {
        while (size-- > 0)
            out.write((int) (value >> 8 * size));
    }

    private byte[] assemble(String words) {
        return assemble(words.split(" "), new int[1]);
    }

    private byte[] assemble(String[] words, int[] next) {
        var out = new ByteArrayOutputStream();
        while (next[0] < words.length) {
            String word = words[next[0]++];
            if (word.isEmpty())
                continue;
            if (word.equals("}"))
                break;
            if (word.endsWith("{")) {
                if (word.length() > 1)
                    write(out, index("U:" + word.substring(0, word.length() - 1)), 2);
                byte[] body = assemble(words, next);
                write(out, body.length, 4);
                out.writeBytes(body);
            } else if (word.startsWith("^")) {
                write(out, index(word.substring(1)), 1);
            } else if (word.contains(":")) {
                write(out, index(word), 2);
            } else if (isNumber(word, 0)) {
                write(out, Long.parseLong(word), 2);
            } else if ("bi".indexOf(word.charAt(0)) >= 0 && isNumber(word, 1)
                    && Character.isDigit(word.charAt(word.length() - 1))) {
                write(out, Long.parseLong(word.substring(1)), word.charAt(0) == 'b' ? 1 : 4);
            } else {
                out.write(word.equals("wide") ? 196 : Opcode.valueOf(word.toUpperCase(Locale.ROOT)).bytecode());
            }
        }
        return out.toByteArray();
    }

    private static boolean isNumber(String word, int start) {
        return word.charAt(start) == '-' || Character.isDigit(word.charAt(start));
    }

    private int index(String word) {
        Integer known = indices.get(word);
        if (known != null)
            return known;
        String[] parts = word.split(":", -1);
        byte[] entry = switch (parts[0]) {
            case "U" -> assemble("b1 " + parts[1].length());
            case "I" -> assemble("b3 i" + parts[1]);
            case "J" -> assemble("b5 i0 i" + parts[1]);
            case "C" -> assemble("b7 U:" + parts[1]);
            case "S" -> assemble("b8 U:" + parts[1]);
            case "N" -> assemble("b12 U:" + parts[1] + " U:" + parts[2]);
            default -> assemble((parts[0].equals("F") ? "b9" : parts[0].equals("M") ? "b10" : "b11") + " C:"
                    + parts[1] + " N:" + parts[2] + ":" + parts[3]);
        };
        pool.writeBytes(entry);
        if (parts[0].equals("U"))
            pool.writeBytes(parts[1].getBytes(StandardCharsets.ISO_8859_1));
        indices.put(word, poolCount);
        poolCount += parts[0].equals("J") ? 2 : 1;
        return indices.get(word);
    }
}
