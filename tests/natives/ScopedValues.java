/** After a stack overflow the library has to find a thread's scoped values on its stack. */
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

    public static void main(String[] args) throws InterruptedException {
        // Links what the recursion uses while there is stack to spare.
        ScopedValue.where(NAME, "first").run(() -> ScopedValue.where(NAME, "second").run(NAME::get));
        Thread.ofPlatform().stackSize(200_000).start(ScopedValues::survive).join();
    }
}
