// flags: -Djdk.internal.lambda.disableEagerInitialization=true
// modes: default
import java.util.Arrays;

/** A property that steers the library's lambda classes is not lost on the VM's shortcuts. */
public class LambdaProperties {
    public static void main(String[] args) {
        Runnable lambda = () -> {};
        System.out.println(Arrays.stream(lambda.getClass().getDeclaredFields()).map(f -> f.getName()).toList());
    }
}
