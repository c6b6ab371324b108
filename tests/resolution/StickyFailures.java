import static java.lang.constant.ConstantDescs.*;

import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.DynamicConstantDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.invoke.CallSite;
import java.lang.invoke.ConstantCallSite;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;

/** A reference that has failed with a LinkageError fails for good, even once its cause is gone. */
public class StickyFailures {
    static Throwable trouble;
    static int calls;

    public static Object constant(MethodHandles.Lookup lookup, String name, Class<?> type) throws Throwable {
        calls++;
        if (trouble != null) {
            throw trouble;
        }
        return "linked";
    }

    public static CallSite site(MethodHandles.Lookup lookup, String name, MethodType type) throws Throwable {
        return new ConstantCallSite(MethodHandles.constant(Object.class, constant(lookup, name, null)));
    }

    public static void main(String[] args) {
        ClassDesc self = Forge.desc("StickyFailures"), late = Forge.desc("Late");
        Throwable[] troubles = {new IllegalStateException("state"), new NoSuchFieldError("field"), new AssertionError("no linkage error")};
        for (Throwable thrown : troubles) {
            Forge forge = new Forge("forge");
            forge.type("Constant").run(code -> code.ldc(DynamicConstantDesc.of(ofConstantBootstrap(self, "constant", CD_Object))));
            forge.type("Site").run(code -> code.invokedynamic(
                    DynamicCallSiteDesc.of(ofCallsiteBootstrap(self, "site", CD_CallSite), Forge.GETTER)));
            for (String name : new String[] {"Constant", "Site"}) {
                calls = 0;
                trouble = thrown;
                Forge.show(name, () -> forge.run(name));
                trouble = null;
                Forge.show(name + " again", () -> forge.run(name));
                System.out.println("bootstrap calls: " + calls);
            }
        }

        Forge forge = new Forge("forge");
        forge.type("Class").run(code -> code.ldc(late));
        forge.type("Type").run(code -> code.ldc(MethodTypeDesc.of(late)));
        forge.type("Handle").run(code -> code.ldc(
                MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.VIRTUAL, late, "hashCode", MethodTypeDesc.of(CD_int))));
        forge.type("Fresh").run(code -> code.ldc(late));
        for (String name : new String[] {"Class", "Type", "Handle"}) {
            Forge.show(name, () -> forge.run(name));
        }
        forge.type("Late");
        for (String name : new String[] {"Fresh", "Class", "Type", "Handle"}) {
            Forge.show(name + " once it exists", () -> forge.run(name));
        }
    }
}
