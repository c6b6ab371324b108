import java.lang.classfile.Attributes;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassModel;
import java.net.URI;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;

/**
 * Changes classes of java.base inside a module image, keeping their lengths. After the image's path, each four
 * arguments are a class and one of: "text OLD NEW", "code METHOD OTHER" for another method's bytecode,
 * "opcode METHOD OLD:NEW", and "constant FIELD VALUE".
 */
public class Patch {
    static String text(byte[] bytes) {
        return new String(bytes, StandardCharsets.ISO_8859_1);
    }

    static String code(ClassModel model, String name) {
        return text(model.methods().stream().filter(method -> method.methodName().equalsString(name)).findFirst()
                .orElseThrow().findAttribute(Attributes.code()).orElseThrow().codeArray());
    }

    static String intEntry(int value) {
        return text(ByteBuffer.allocate(5).put((byte) 3).putInt(value).array());
    }

    static String change(String bytes, ClassModel model, String kind, String subject, String value) {
        return switch (kind) {
            case "text" -> bytes.replace(subject, value);
            case "code" -> bytes.replace(code(model, subject), code(model, value));
            case "opcode" -> bytes.replace(code(model, subject), code(model, subject).replace(
                    (char) Integer.parseInt(value.split(":")[0]), (char) Integer.parseInt(value.split(":")[1])));
            default -> bytes.replace(intEntry((Integer) model.fields().stream()
                    .filter(field -> field.fieldName().equalsString(subject)).findFirst().orElseThrow()
                    .findAttribute(Attributes.constantValue()).orElseThrow().constant().constantValue()),
                    intEntry(Integer.parseInt(value)));
        };
    }

    public static void main(String[] args) throws Exception {
        String image = text(Files.readAllBytes(Path.of(args[0])));
        try (FileChannel file = FileChannel.open(Path.of(args[0]), StandardOpenOption.WRITE)) {
            for (int i = 1; i < args.length; i += 4) {
                byte[] bytes = Files.readAllBytes(Path.of(URI.create("jrt:/java.base/" + args[i] + ".class")));
                String changed = change(text(bytes), ClassFile.of().parse(bytes), args[i + 1], args[i + 2], args[i + 3]);
                if (changed.equals(text(bytes))) {
                    throw new AssertionError("nothing to change in " + args[i]);
                }
                file.write(ByteBuffer.wrap(changed.getBytes(StandardCharsets.ISO_8859_1)), image.indexOf(text(bytes)));
            }
        }
    }
}
