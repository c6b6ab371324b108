import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.invoke.MutableCallSite;
import java.lang.invoke.SwitchPoint;
import java.lang.invoke.VolatileCallSite;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CyclicBarrier;
import java.util.function.IntSupplier;

/** Call sites follow their targets, in hot code and other threads too, and racing links agree on one. */
public class CallSites {
    static final SwitchPoint POINT = new SwitchPoint();
    static final MethodHandle GUARDED = POINT.guardWithTest(number(1), number(2));
    static Callable<CallSite> source;

    static MethodHandle number(int value) {
        return MethodHandles.constant(int.class, value);
    }

    public static CallSite link(MethodHandles.Lookup lookup, String name, MethodType type) throws Exception {
        return source.call();
    }

    static IntSupplier caller(Callable<CallSite> sites) throws ReflectiveOperationException {
        source = sites;
        MethodTypeDesc type = MethodTypeDesc.of(CD_int);
        Forge forge = new Forge("forge");
        forge.type("Caller").implement(IntSupplier.class.getName()).with(c -> c.withMethodBody("getAsInt", type, ACC_PUBLIC,
                code -> code.invokedynamic(DynamicCallSiteDesc.of(ofCallsiteBootstrap(Forge.desc("CallSites"), "link", CD_CallSite), type)).ireturn()));
        return (IntSupplier) forge.loadClass("Caller").getConstructor().newInstance();
    }

    public static void main(String[] args) throws Throwable {
        MutableCallSite mutable = new MutableCallSite(number(0));
        IntSupplier hot = caller(() -> mutable);
        long sum = 0;
        for (int i = 1; i <= 100_000; i++) {
            sum += hot.getAsInt() + (int) GUARDED.invokeExact();
            if (i % 20_000 == 0) {
                mutable.setTarget(number(i));
            }
            if (i == 70_000) {
                SwitchPoint.invalidateAll(new SwitchPoint[] {POINT});
            }
        }
        System.out.println(sum);

        VolatileCallSite flag = new VolatileCallSite(number(0));
        IntSupplier poll = caller(() -> flag);
        Thread spinner = new Thread(() -> {
            while (poll.getAsInt() == 0) {}
        });
        spinner.start();
        Thread.sleep(50);
        flag.setTarget(number(1));
        spinner.join();
        System.out.println("the spinner saw the change");

        CyclicBarrier both = new CyclicBarrier(2);
        IntSupplier raced = caller(() -> new ConstantCallSite(number(both.await())));
        var other = CompletableFuture.supplyAsync(raced::getAsInt, task -> new Thread(task).start());
        System.out.println(raced.getAsInt() == other.get());
    }
}
