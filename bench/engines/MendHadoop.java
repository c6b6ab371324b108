import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.CodeTransform;
import java.lang.classfile.instruction.InvokeInstruction;
import java.lang.constant.MethodTypeDesc;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;

/** Subject.getSubject throws on JDK 25, so this makes Hadoop 3.4.2 call Subject.current. Give it the jar. */
public class MendHadoop {
    public static void main(String[] arguments) throws Exception {
        CodeTransform mend = (code, element) -> {
            if (element instanceof InvokeInstruction call
                    && call.owner().name().equalsString("javax/security/auth/Subject")
                    && call.name().equalsString("getSubject")) {
                code.pop().invokestatic(call.owner().asSymbol(), "current", MethodTypeDesc.of(call.owner().asSymbol()));
            } else {
                code.with(element);
            }
        };
        ClassFile classes = ClassFile.of();
        try (FileSystem jar = FileSystems.newFileSystem(Path.of(arguments[0]))) {
            Path file = jar.getPath("org/apache/hadoop/security/UserGroupInformation.class");
            Files.write(file, classes.transformClass(classes.parse(file),
                    ClassTransform.transformingMethodBodies(
                            method -> method.methodName().equalsString("getCurrentUser"), mend)));
        }
    }
}
