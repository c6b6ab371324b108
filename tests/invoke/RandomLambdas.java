import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

import java.lang.classfile.TypeKind;
import java.lang.constant.ClassDesc;
import java.lang.constant.DirectMethodHandleDesc;
import java.lang.constant.DynamicCallSiteDesc;
import java.lang.constant.MethodHandleDesc;
import java.lang.constant.MethodTypeDesc;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Random;

/** A lambda links, and converts its argument and result, as LambdaMetafactory has it, whatever the types. */
public class RandomLambdas {
    record Sample(Class<?> type, Object value) {
        ClassDesc desc() {
            return type.describeConstable().orElseThrow();
        }
    }

    static final List<Sample> SAMPLES = List.of(new Sample(boolean.class, true), new Sample(char.class, 'c'),
            new Sample(byte.class, (byte) -1), new Sample(short.class, (short) -2), new Sample(int.class, -3),
            new Sample(long.class, -4L), new Sample(float.class, 5.5f), new Sample(double.class, 6.5),
            new Sample(Character.class, 'd'), new Sample(Integer.class, 7), new Sample(Long.class, 8L),
            new Sample(Boolean.class, false), new Sample(Number.class, 9.5), new Sample(Comparable.class, "text"),
            new Sample(Object.class, 'e'), new Sample(Object.class, 10));

    static final DirectMethodHandleDesc METAFACTORY = ofCallsiteBootstrap(Forge.desc("java.lang.invoke.LambdaMetafactory"),
            "metafactory", CD_CallSite, CD_MethodType, CD_MethodHandle, CD_MethodType);

    /** Half of the time it repeats an earlier choice, or few combinations would link. */
    static Sample pick(Random random, Sample likely) {
        return random.nextBoolean() ? likely : SAMPLES.get(random.nextInt(SAMPLES.size()));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Random random = new Random(25);
        for (int round = 0; round < 150; round++) {
            Sample actual = SAMPLES.get(round % SAMPLES.size());
            Sample argument = pick(random, actual), result = pick(random, actual);
            boolean erased = random.nextBoolean();
            MethodTypeDesc enforced = MethodTypeDesc.of(result.desc(), argument.desc());
            MethodTypeDesc declared = MethodTypeDesc.of(erased && !result.type.isPrimitive() ? CD_Object : result.desc(),
                    erased && !argument.type.isPrimitive() ? CD_Object : argument.desc());
            MethodTypeDesc identity = MethodTypeDesc.of(actual.desc(), actual.desc());
            TypeKind kind = TypeKind.from(actual.type);

            Forge forge = new Forge("forge");
            forge.iface("Face").method("call", declared, ACC_PUBLIC | ACC_ABSTRACT);
            forge.type("User")
                    .with(c -> c.withMethodBody("identity", identity, ACC_PRIVATE | ACC_STATIC, code -> code.loadLocal(kind, 0).return_(kind)))
                    .run(code -> code.invokedynamic(DynamicCallSiteDesc.of(METAFACTORY, "call", MethodTypeDesc.of(Forge.desc("Face")), declared,
                            MethodHandleDesc.ofMethod(DirectMethodHandleDesc.Kind.STATIC, Forge.desc("User"), "identity", identity), enforced)));
            Object outcome;
            try {
                outcome = forge.loadClass("Face").getMethods()[0].invoke(forge.run("User"), argument.value);
                outcome = outcome + " " + outcome.getClass().getSimpleName();
            } catch (InvocationTargetException e) {
                outcome = e.getCause() instanceof BootstrapMethodError error ? error.getCause() : e.getCause();
            }
            System.out.println(declared.displayDescriptor() + " " + enforced.displayDescriptor() + " " + actual.type + ": " + outcome);
        }
    }
}
