// flags: -Djdk.reflect.useNativeAccessorOnly=true
/** Reflection by way of native methods. */
public class NativeCalls {
    public static void main(String[] args) throws ReflectiveOperationException {
        ReflectiveCalls.run();
    }
}
