import java.util.function.IntFunction;

/** For tests of optimised code, which ask for it with -XX:-BackgroundCompilation -XX:OptimizeThreshold=100. */
final class Hot {
    /** Calls after which a method has been optimised, and has been again after a trap. */
    static final int CALLS = 400;

    private Hot() {}

    /** Calls the action with 0 until it is hot, then prints what it gives or throws for each of the arguments. */
    static void show(String label, IntFunction<?> action, int... arguments) {
        StringBuilder line = new StringBuilder(label).append(':');
        for (int argument : arguments) {
            for (int i = 0; i < CALLS; i++) {
                action.apply(0);
            }
            try {
                line.append(' ').append(action.apply(argument));
            } catch (RuntimeException | LinkageError thrown) {
                line.append(' ').append(thrown.getClass().getSimpleName());
            }
        }
        System.out.println(line);
    }
}
