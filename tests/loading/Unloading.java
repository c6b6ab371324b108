import static java.lang.classfile.ClassFile.*;

import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodHandles.Lookup.ClassOption;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.util.concurrent.Callable;

/** What keeps a class alive, and that the survivors forget the dead. */
public class Unloading {
    static final MethodTypeDesc TAKES = MethodTypeDesc.ofDescriptor("(LData;)Ljava/lang/Object;");
    static Object kept;

    /** On a thread of its own, so that no frame is left holding anything. */
    static boolean dies(Callable<Object> make) throws InterruptedException {
        Reference<?>[] weak = new Reference<?>[1];
        Thread.ofPlatform().start(() -> {
            try {
                weak[0] = new WeakReference<>(make.call());
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        }).join();
        for (int attempt = 0; attempt < 3 && !weak[0].refersTo(null); attempt++) {
            System.gc();
        }
        return weak[0].refersTo(null);
    }

    static Forge withThing() {
        Forge forge = new Forge("mortal");
        forge.type("Thing").extend("java.util.ArrayList").implement("java.lang.Runnable");
        return forge;
    }

    interface Holder {
        Object hold(Class<?> thing) throws ReflectiveOperationException;
    }

    static void holding(String label, Holder holder) throws InterruptedException {
        System.out.println("dies with " + label + ": " + dies(() -> {
            Forge forge = withThing();
            kept = holder.hold(forge.initialize("Thing"));
            return forge;
        }));
    }

    static Class<?> hide(ClassOption... options) throws IllegalAccessException {
        return MethodHandles.lookup().defineHiddenClass(new Forge.Type("Ghost").bytes(), true, options).lookupClass();
    }

    public static void main(String[] args) throws Exception {
        holding("nothing held", _ -> null);
        holding("its class held", thing -> thing);
        holding("an array class held", Class::arrayType);
        holding("an instance held", thing -> thing.getConstructor().newInstance());
        holding("an empty array held", thing -> java.lang.reflect.Array.newInstance(thing, 0));
        holding("an initiating loader held", thing -> {
            Forge user = new Forge("user");
            user.borrow(thing.getClassLoader(), "Thing").initialize("Thing");
            user.borrow(ClassLoader.getSystemClassLoader(), "Thing");
            return user;
        });
        System.out.println("weak hidden class dies: " + dies(() -> hide()));
        System.out.println("strong hidden class dies: " + dies(() -> hide(ClassOption.STRONG)));
        System.out.println("hidden host dies before its nestmate: " + dies(() -> {
            var host = MethodHandles.lookup().defineHiddenClass(new Forge.Type("Host").bytes(), true);
            kept = host.defineHiddenClass(new Forge.Type("Guest").bytes(), true, ClassOption.NESTMATE).lookupClass();
            return host.lookupClass();
        }));

        // Each client leaves a constraint, a subclass and a cached answer behind, where the next one will lie.
        Forge service = new Forge("service");
        service.type("Service").method("take", TAKES, ACC_PUBLIC | ACC_STATIC);
        service.type("Data");
        Object survivor = service.initialize("Service").getConstructor().newInstance();
        for (int round = 0; round < 5; round++) {
            System.out.println("client dies: " + dies(() -> {
                Forge client = new Forge("client").borrow(service, "Service");
                client.type("Data");
                client.iface("Face");
                client.type("Client").extend("Service").implement("Face")
                        .run(code -> code.aconst_null().invokestatic(Forge.desc("Service"), "take", TAKES));
                client.initialize("Data");
                System.out.println(client.run("Client") + " " + client.loadClass("Face").isInstance(survivor));
                return client;
            }));
        }
        System.out.println(service.initialize("Data"));
    }
}
