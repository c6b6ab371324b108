/** Reflection as programs get it. */
public class Calls {
    public static void main(String[] args) throws ReflectiveOperationException {
        ReflectiveCalls.run();
    }
}
