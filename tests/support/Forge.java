import static java.lang.classfile.ClassFile.ACC_ABSTRACT;
import static java.lang.classfile.ClassFile.ACC_INTERFACE;
import static java.lang.classfile.ClassFile.ACC_PUBLIC;
import static java.lang.classfile.ClassFile.ACC_STATIC;
import static java.lang.constant.ConstantDescs.CD_Object;
import static java.lang.constant.ConstantDescs.INIT_NAME;
import static java.lang.constant.ConstantDescs.MTD_void;

import java.lang.classfile.ClassBuilder;
import java.lang.classfile.ClassFile;
import java.lang.classfile.ClassElement;
import java.lang.classfile.CodeBuilder;
import java.lang.constant.ClassDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;

/** A class loader for classes that a test describes, so that it can make what javac refuses to. */
public class Forge extends ClassLoader {
    /** The type of most forged methods. */
    public static final MethodTypeDesc GETTER = MethodTypeDesc.of(CD_Object);

    private final Map<String, Type> types = new ConcurrentHashMap<>();
    private final Map<String, ClassLoader> imports = new ConcurrentHashMap<>();

    public Forge(String name) {
        super(name, Forge.class.getClassLoader());
    }

    public static ClassDesc desc(String name) {
        return ClassDesc.of(name);
    }

    /** Prints what the action gives or throws, without the hash codes and addresses that differ between runs. */
    public static void show(String label, Callable<?> action) {
        StringBuilder text = new StringBuilder();
        try {
            text.append(action.call());
        } catch (Throwable thrown) {
            Throwable cause = thrown instanceof InvocationTargetException ? thrown.getCause() : thrown;
            for (; cause != null; cause = cause.getCause()) {
                text.append(text.isEmpty() ? "" : "\n    caused by ").append(cause);
            }
        }
        System.out.println(label + ": " + text.toString().replaceAll("(@|0x)+\\p{XDigit}{4,}", "@"));
    }

    /** A public class that this loader defines on demand. */
    public Type type(String name) {
        Type type = new Type(name);
        types.put(name, type);
        return type;
    }

    public Type iface(String name) {
        return type(name).flags(ACC_PUBLIC | ACC_INTERFACE | ACC_ABSTRACT);
    }

    /** Leaves these names to another loader. */
    public Forge borrow(ClassLoader owner, String... names) {
        for (String name : names) {
            imports.put(name, owner);
        }
        return this;
    }

    public Class<?> define(String name, byte[] bytes) {
        return defineClass(name, bytes, 0, bytes.length);
    }

    public Class<?> loaded(String name) {
        return findLoadedClass(name);
    }

    public Class<?> initialize(String name) throws ClassNotFoundException {
        return Class.forName(name, true, this);
    }

    /** Calls the method that {@link Type#run} added. */
    public Object run(String name) throws ReflectiveOperationException {
        return initialize(name).getMethod("run").invoke(null);
    }

    @Override
    protected Class<?> findClass(String name) throws ClassNotFoundException {
        if (imports.containsKey(name)) {
            return imports.get(name).loadClass(name);
        }
        if (!types.containsKey(name)) {
            throw new ClassNotFoundException(name);
        }
        return define(name, types.get(name).bytes());
    }

    /** A class under construction. Unless it is an interface, it gets a public constructor. */
    public static final class Type {
        private final String name;
        private final List<Consumer<ClassBuilder>> parts = new ArrayList<>();
        private ClassDesc superclass = CD_Object;
        private int flags = ACC_PUBLIC;

        public Type(String name) {
            this.name = name;
        }

        public Type flags(int flags) {
            this.flags = flags;
            return this;
        }

        public Type extend(String name) {
            superclass = desc(name);
            return this;
        }

        public Type implement(String... names) {
            return with(builder -> builder.withInterfaceSymbols(Arrays.stream(names).map(Forge::desc).toList()));
        }

        public Type with(Consumer<ClassBuilder> part) {
            parts.add(part);
            return this;
        }

        public Type attribute(ClassElement attribute) {
            return with(builder -> builder.with(attribute));
        }

        /** A method that returns its own name and its class's. */
        public Type method(String method, int access) {
            return method(method, GETTER, access);
        }

        public Type method(String method, MethodTypeDesc type, int access) {
            if ((access & ACC_ABSTRACT) != 0) {
                return with(builder -> builder.withMethod(method, type, access, _ -> {}));
            }
            return with(builder -> builder.withMethodBody(method, type, access,
                    code -> code.ldc(name + "." + method).areturn()));
        }

        /** A static method that returns the object which the code leaves on the stack. */
        public Type run(Consumer<CodeBuilder> body) {
            return with(builder -> builder.withMethodBody("run", GETTER, ACC_PUBLIC | ACC_STATIC,
                    body.andThen(CodeBuilder::areturn)));
        }

        public byte[] bytes() {
            return ClassFile.of().build(desc(name), builder -> {
                builder.withFlags(flags).withSuperclass(superclass);
                if ((flags & ACC_INTERFACE) == 0) {
                    builder.withMethodBody(INIT_NAME, MTD_void, ACC_PUBLIC,
                            code -> code.aload(0).invokespecial(superclass, INIT_NAME, MTD_void).return_());
                }
                parts.forEach(part -> part.accept(builder));
            });
        }
    }

    /** Leaves a new instance on the stack. */
    public static CodeBuilder construct(CodeBuilder code, String name) {
        return code.new_(desc(name)).dup().invokespecial(desc(name), INIT_NAME, MTD_void);
    }
}
