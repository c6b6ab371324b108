// flags: -Djdk.reflect.useNativeAccessorOnly=true
/** Reflection by way of the VM. */
public class NativeCalls {
    public static void main(String[] args) throws ReflectiveOperationException {
        ReflectiveCalls.run();
    }
}
