import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.constant.ClassDesc;
import java.lang.constant.ConstantDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DirectMethodHandleDesc.Kind;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.Arrays;

/** Dynamic constants, method handle constants and static arguments. */
public class DynamicConstants {
    static final ClassDesc SELF = Forge.desc("DynamicConstants");
    static final DirectMethodHandleDesc DESCRIBE = ofConstantBootstrap(SELF, "describe", CD_Object, CD_Object.arrayType());
    static int links;

    public static Object describe(MethodHandles.Lookup lookup, String name, Class<?> type, Object... arguments) {
        links++;
        return switch (name) {
            case "nothing" -> null;
            case "ints" -> new int[] {1, 2};
            case "first" -> arguments[0];
            default -> lookup.lookupClass().getName() + " " + type + Arrays.deepToString(arguments);
        };
    }

    public static CallSite counter(MethodHandles.Lookup lookup, String name, MethodType type) {
        return new ConstantCallSite(MethodHandles.constant(int.class, ++links));
    }

    static ConstantDesc constant(String name, ClassDesc type, ConstantDesc... arguments) {
        return DynamicConstantDesc.ofNamed(DESCRIBE, name, type, arguments);
    }

    static void load(String label, ConstantDesc constant, ClassDesc type) {
        Forge forge = new Forge("forge");
        forge.type("Target").method("m", ACC_PUBLIC).method("hidden", ACC_PRIVATE).method("s", ACC_PUBLIC | ACC_STATIC)
                .with(c -> c.withField("f", CD_int, ACC_PUBLIC).withField("secret", CD_int, ACC_PRIVATE));
        forge.iface("Face").method("m", ACC_PUBLIC);
        forge.type("User").run(code -> code.ldc(constant).invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, type)));
        links = 0;
        Forge.show(label, () -> forge.run("User") + " " + forge.run("User") + " " + links);
    }

    static void handle(Kind kind, String owner, String name, String descriptor) {
        load(kind + " " + owner + "." + name, MethodHandleDesc.of(kind, Forge.desc(owner), name, descriptor), CD_Object);
    }

    public static void main(String[] args) {
        ConstantDesc nothing = constant("nothing", CD_Object);
        load("null", nothing, CD_Object);
        load("no argument", constant("x", CD_String), CD_Object);
        load("lone null", constant("x", CD_String, nothing), CD_Object);
        load("lone array", constant("x", CD_String, constant("ints", CD_Object)), CD_Object);
        load("every kind", constant("x", CD_Object, -1, 2L << 40, -3.5f, 4.25, "five", CD_List, MTD_void, BSM_INVOKE), CD_Object);
        load("int", constant("first", CD_int, -7), CD_int);
        load("widened", constant("first", CD_long, -7), CD_long);
        load("float", constant("first", CD_float, 1.5f), CD_float);
        load("double", constant("first", CD_double, -1e300), CD_double);
        load("boolean", constant("first", CD_boolean, TRUE), CD_boolean);
        load("byte", constant("first", CD_byte, DynamicConstantDesc.ofNamed(BSM_EXPLICIT_CAST, "_", CD_byte, 200)), CD_int);
        load("char", DynamicConstantDesc.ofNamed(BSM_EXPLICIT_CAST, "_", CD_char, 65), CD_char);
        load("wrong type", constant("first", CD_List, "text"), CD_Object);

        String getter = Forge.GETTER.descriptorString();
        for (String name : new String[] {"m", "s", "hidden", "none"}) {
            handle(Kind.VIRTUAL, "Target", name, getter);
            handle(Kind.STATIC, "Target", name, getter);
        }
        for (String name : new String[] {"f", "secret", "none"}) {
            handle(Kind.SETTER, "Target", name, "I");
            handle(Kind.STATIC_GETTER, "Target", name, "I");
        }
        handle(Kind.CONSTRUCTOR, "Target", "<init>", "()V");
        handle(Kind.INTERFACE_VIRTUAL, "Face", "m", getter);
        handle(Kind.INTERFACE_VIRTUAL, "Target", "m", getter);
        handle(Kind.VIRTUAL, "Face", "m", getter);
        handle(Kind.VIRTUAL, "java.lang.invoke.MethodHandle", "invokeExact", "(IJ)D");

        Forge forge = new Forge("forge");
        DynamicCallSiteDesc site = DynamicCallSiteDesc.of(ofCallsiteBootstrap(SELF, "counter", CD_CallSite), MethodTypeDesc.of(CD_int));
        forge.type("Sites").run(code -> code.invokedynamic(site).bipush(10).imul().invokedynamic(site).iadd()
                .invokestatic(CD_String, "valueOf", MethodTypeDesc.of(CD_String, CD_int)));
        links = 0;
        Forge.show("one entry, two sites", () -> forge.run("Sites") + " " + forge.run("Sites"));
    }
}
