import java.util.Arrays;

/** Stands for JUnit's console launcher. Debian 12's is too old to know the word "execute". */
public class Console {
    public static void main(String[] arguments) throws ReflectiveOperationException {
        Class.forName("org.junit.platform.console.ConsoleLauncher")
                .getMethod("main", String[].class)
                .invoke(null, (Object) Arrays.copyOfRange(arguments, 1, arguments.length));
    }
}
