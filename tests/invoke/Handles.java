import static java.lang.invoke.MethodHandles.*;
import static java.lang.invoke.MethodType.methodType;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandleProxies;
import java.lang.invoke.VarHandle;
import java.util.Collections;
import java.util.List;
import java.util.function.IntBinaryOperator;

// flags: -esa
/** Finding, calling, cracking and combining method handles, with the library's own assertions on. */
public class Handles {
    static final Lookup LOOKUP = lookup();

    interface Face {
        String required();

        default String optional() {
            return "default";
        }

        private String secret() {
            return "secret";
        }

        static String fixed() {
            return "fixed";
        }
    }

    abstract static class Base implements Face {
        static long total = 5;
        byte small = -3;

        @Override
        public abstract String toString();

        String who() {
            return "base";
        }

        final String last() {
            return "final";
        }
    }

    static class Derived extends Base {
        static final Lookup INSIDE = lookup();

        @Override
        public String required() {
            return "required";
        }

        @Override
        String who() {
            return "derived";
        }

        @Override
        public String toString() {
            return "a Derived";
        }
    }

    static class Lazy {
        static int value = 3;

        static {
            System.out.println("Lazy initialised");
        }
    }

    static String wide(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object o) {
        return List.of(z, b, c, s, i, j, f, d, o).toString();
    }

    static void crack(String label, Show.Expression finder, Object... arguments) {
        Show.value(label, () -> {
            MethodHandle handle = (MethodHandle) finder.evaluate();
            return handle + " " + LOOKUP.revealDirect(handle) + " " + handle.invokeWithArguments(arguments);
        });
    }

    static void direct() throws Throwable {
        Derived derived = new Derived();
        var text = methodType(String.class);
        for (Class<?> named : List.of(Face.class, Base.class, Derived.class, int.class)) {
            for (String name : List.of("required", "optional", "secret", "fixed", "who", "last", "toString")) {
                crack(named + " " + name, () -> LOOKUP.findVirtual(named, name, text), derived);
            }
        }
        crack("static", () -> LOOKUP.findStatic(Face.class, "fixed", text));
        crack("constructor", () -> LOOKUP.findConstructor(Derived.class, methodType(void.class)));
        crack("abstract class", () -> LOOKUP.findConstructor(Base.class, methodType(void.class)));
        crack("getter", () -> LOOKUP.findGetter(Derived.class, "small", byte.class), derived);
        crack("setter", () -> LOOKUP.findStaticSetter(Derived.class, "total", long.class), 9);
        Forge.show("wrong kind of field", () -> LOOKUP.findGetter(Base.class, "total", long.class));
        crack("no field", () -> LOOKUP.findGetter(Base.class, "total", int.class), derived);
        crack("unreflected field", () -> LOOKUP.unreflectGetter(Base.class.getDeclaredField("total")));
        crack("unreflected method", () -> LOOKUP.unreflect(Face.class.getMethod("optional")), derived);
        Show.value("super", () -> Derived.INSIDE.findSpecial(Base.class, "who", text, Derived.class).invoke(derived));
        Show.value("abstract super", () -> Derived.INSIDE.findSpecial(Base.class, "toString", text, Derived.class));
        Show.value("array clone", () -> LOOKUP.findVirtual(int[].class, "clone", methodType(Object.class)).invoke(new int[] {1}));
        Show.value("null receiver", () -> LOOKUP.findVirtual(Base.class, "last", text).invoke(null));
        Show.value("inaccessible", () -> LOOKUP.findVirtual(String.class, "isLatin1", methodType(boolean.class)));
        Show.value("caller", () -> LOOKUP.findStatic(Class.class, "forName", methodType(Class.class, String.class)).invoke("Handles"));
        MethodHandle lazy = LOOKUP.findStaticGetter(Lazy.class, "value", int.class);
        System.out.println("found");
        System.out.println((int) lazy.invokeExact());
    }

    static void combined() throws Throwable {
        MethodHandle wide = LOOKUP.findStatic(Handles.class, "wide", methodType(String.class, boolean.class, byte.class,
                char.class, short.class, int.class, long.class, float.class, double.class, Object.class));
        System.out.println((String) wide.invokeExact(true, (byte) -1, 'c', (short) -2, -3, -4L, 5f, 6d, (Object) "o"));
        System.out.println(insertArguments(wide, 4, 1, 2L, 3f, 4d).invoke(false, (byte) 1, 'd', (byte) 2, 7));
        Show.value("inexact", () -> wide.invokeExact(1));

        MethodHandle add = LOOKUP.findStatic(Math.class, "addExact", methodType(int.class, int.class, int.class));
        Show.value("fold", () -> foldArguments(add, permuteArguments(add, methodType(int.class, int.class), 0, 0)).invoke(5));
        Show.value("loop", () -> countedLoop(constant(int.class, 300), constant(int.class, 0), add).invoke());
        Show.value("catch", () -> catchException(add, ArithmeticException.class, empty(methodType(int.class, Exception.class))).invoke(Integer.MAX_VALUE, 1));
        Show.value("cast", () -> explicitCastArguments(identity(int.class), methodType(byte.class, double.class)).invoke(200.7));
        Show.value("proxy", () -> MethodHandleProxies.asInterfaceInstance(IntBinaryOperator.class, add).applyAsInt(1, 2));
        Show.value("widest", () -> ((Object[]) identity(Object[].class).asCollector(Object[].class, 253).invokeWithArguments(Collections.nCopies(253, 1))).length);
        Show.value("invoker", () -> LOOKUP.findVirtual(MethodHandle.class, "invokeExact", add.type()).invoke(add, 3, 4));

        Forge.show("reflective invoke", () -> MethodHandle.class.getMethod("invoke", Object[].class).invoke(add, (Object) null));
        Forge.show("reflective invokeExact", () -> MethodHandle.class.getMethod("invokeExact", Object[].class).invoke(add, (Object) null));
        Forge.show("reflective get", () -> VarHandle.class.getMethod("get", Object[].class).invoke(arrayElementVarHandle(int[].class), (Object) null));
    }

    public static void main(String[] args) throws Throwable {
        direct();
        combined();
    }
}
