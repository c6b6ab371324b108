import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;

/** Names, nests, data and initialisation of hidden classes. */
public class HiddenClasses {
    static int initialized;

    private static Object secret() {
        return "secret";
    }

    static Class<?> hide(Forge.Type type, ClassOption... options) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(type.bytes(), false, options).lookupClass();
    }

    static Object run(Class<?> c) throws ReflectiveOperationException {
        return c.getMethod("run").invoke(null);
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Forge.Type self = new Forge.Type("Ghost").run(code -> Forge.construct(code, "Ghost"));
        Class<?> ghost = hide(self), twin = hide(self, ClassOption.STRONG);
        Forge.show("name", ghost::getName);
        Forge.show("array", () -> ghost.arrayType().getName() + " " + ghost.arrayType().getTypeName());
        Forge.show("descriptor", ghost::descriptorString);
        Forge.show("facts", () -> ghost.isHidden() + " " + ghost.arrayType().isHidden() + " "
                + ghost.getCanonicalName() + " " + ghost.getModifiers() + " " + ghost.getName().equals(twin.getName()));
        Forge.show("refers to itself", () -> run(ghost).getClass() == ghost && run(twin).getClass() == twin);
        Forge.show("by name", () -> Class.forName("Ghost"));
        Forge.show("by full name", () -> Class.forName(twin.getName().replace('/', '+')));
        Forge.show("domain", () -> ghost.getProtectionDomain() == HiddenClasses.class.getProtectionDomain());

        Forge.Type spy = new Forge.Type("Spy")
                .run(code -> code.invokestatic(Forge.desc("HiddenClasses"), "secret", Forge.GETTER));
        Forge.show("nestmate", () -> run(hide(spy, ClassOption.NESTMATE)));
        Forge.show("its host", () -> hide(spy, ClassOption.NESTMATE).getNestHost());
        Forge.show("outsider", () -> run(hide(spy)));

        Lookup withData = MethodHandles.lookup().defineHiddenClassWithClassData(self.bytes(), "data", true);
        Forge.show("data", () -> MethodHandles.classData(withData, DEFAULT_NAME, String.class));

        var here = Forge.desc("HiddenClasses");
        byte[] counting = new Forge.Type("Counting").with(builder -> builder.withMethodBody(CLASS_INIT_NAME, MTD_void,
                ACC_STATIC, code -> code.getstatic(here, "initialized", CD_int).iconst_1().iadd()
                        .putstatic(here, "initialized", CD_int).return_())).bytes();
        Lookup lazy = MethodHandles.lookup().defineHiddenClass(counting, false);
        System.out.println("initialised " + initialized);
        MethodHandles.lookup().defineHiddenClass(counting, true);
        System.out.println("initialised " + initialized);
        lazy.ensureInitialized(lazy.lookupClass());
        System.out.println("initialised " + initialized);
    }
}
