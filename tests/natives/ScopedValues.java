// flags: --add-opens java.base/java.lang=ALL-UNNAMED
import java.lang.reflect.Field;

/** After an error that may strike anywhere, the library has to find a thread's scoped values on its stack. */
public class ScopedValues {
    static final ScopedValue<String> NAME = ScopedValue.newInstance();

    static void overflow() {
        ScopedValue.where(NAME, "inner").run(ScopedValues::overflow);
    }

    static void survive() {
        ScopedValue.where(NAME, "outer").run(() -> {
            try {
                overflow();
            } catch (StackOverflowError expected) {
                System.out.println(NAME.get());
            }
        });
        System.out.println(NAME.isBound());
    }

    static int recurse() {
        return recurse() + 1;
    }

    /** Leaves an inner binding behind, as an error in the middle of unbinding would, and then has the error. */
    static String afterStaleBinding(Runnable failure) throws ReflectiveOperationException {
        Field bindings = Thread.class.getDeclaredField("scopedValueBindings");
        bindings.setAccessible(true);
        return ScopedValue.where(NAME, "outer").call(() -> {
            Thread self = Thread.currentThread();
            bindings.set(self, ScopedValue.where(NAME, "stale").call(() -> bindings.get(self)));
            String before = NAME.get();
            try {
                failure.run();
            } catch (VirtualMachineError expected) {
                return before + ", then " + NAME.get();
            }
            return "no error";
        });
    }

    public static void main(String[] args) throws Exception {
        // Links what the recursion uses while there is stack to spare.
        ScopedValue.where(NAME, "first").run(() -> ScopedValue.where(NAME, "second").run(NAME::get));
        Thread.ofPlatform().stackSize(200_000).start(ScopedValues::survive).join();
        System.out.println(afterStaleBinding(ScopedValues::recurse));
        System.out.println(afterStaleBinding(() -> System.out.println(new long[Integer.MAX_VALUE].length)));
    }
}
