import static java.lang.classfile.ClassFile.*;

import java.lang.reflect.InvocationTargetException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Calls one signature through every supertype of every class, in hierarchies that mix packages and defaults. */
public class RandomHierarchies {
    static final int CLASSES = 5, INTERFACES = 4, ABSENT = -1;

    static int pick(Random random, int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    static String[] someInterfaces(Random random, int limit) {
        return IntStream.range(0, limit).filter(_ -> random.nextInt(3) == 0).mapToObj(i -> "I" + i)
                .toArray(String[]::new);
    }

    /** Each type gets a static method that calls m through it, and so has access even if m is not public. */
    static void declare(Forge.Type type, String name, boolean isInterface, int access) {
        if (access != ABSENT) {
            type.method("m", access);
        }
        var callType = Forge.GETTER.insertParameterTypes(0, Forge.desc(name));
        type.with(builder -> builder.withMethodBody("call", callType, ACC_PUBLIC | ACC_STATIC, code -> {
            code.aload(0);
            if (isInterface) {
                code.invokeinterface(Forge.desc(name), "m", Forge.GETTER);
            } else {
                code.invokevirtual(Forge.desc(name), "m", Forge.GETTER);
            }
            code.areturn();
        }));
    }

    static Object call(Class<?> through, Object receiver) throws ReflectiveOperationException {
        try {
            return through.getDeclaredMethod("call", through).invoke(null, receiver);
        } catch (InvocationTargetException e) {
            // HotSpot reports conflicting defaults as either, depending on the kind of call.
            Class<?> error = e.getCause().getClass();
            return error == AbstractMethodError.class || error == IncompatibleClassChangeError.class ? "none"
                    : error.getSimpleName();
        }
    }

    static void round(int seed, int[] classAccess, boolean withInterfaces) throws ReflectiveOperationException {
        Random random = new Random(seed * 7919L);
        Forge forge = new Forge("round");
        List<String> names = new ArrayList<>();
        for (int i = 0; withInterfaces && i < INTERFACES; i++) {
            declare(forge.iface("I" + i).implement(someInterfaces(random, i)), "I" + i, true,
                    pick(random, ABSENT, ACC_PUBLIC, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT));
            names.add("I" + i);
        }
        String superclass = "java.lang.Object";
        for (int i = 0; i < CLASSES; i++) {
            String name = (random.nextBoolean() ? "p.C" : "q.C") + i;
            Forge.Type type = forge.type(name).extend(superclass);
            declare(withInterfaces ? type.implement(someInterfaces(random, INTERFACES)) : type, name, false,
                    pick(random, classAccess));
            names.add(superclass = name);
        }
        for (String name : names.subList(names.size() - CLASSES, names.size())) {
            Object receiver = forge.initialize(name).getConstructor().newInstance();
            StringBuilder line = new StringBuilder().append(seed).append(' ').append(name);
            for (String through : names) {
                if (forge.loadClass(through).isInstance(receiver)) {
                    line.append(' ').append(through).append('=').append(call(forge.loadClass(through), receiver));
                }
            }
            System.out.println(line);
        }
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        int rounds = args.length > 0 ? Integer.parseInt(args[0]) : 20;
        for (int seed = 0; seed < rounds; seed++) {
            round(seed, new int[] {ABSENT, 0, 0, 0, ACC_PROTECTED, ACC_PUBLIC, ACC_PRIVATE, ACC_ABSTRACT}, false);
            round(seed, new int[] {ABSENT, ABSENT, ABSENT, ABSENT, ACC_PUBLIC, ACC_PUBLIC | ACC_ABSTRACT}, true);
        }
    }
}
