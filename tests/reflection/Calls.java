/** Reflection by way of method handles. */
public class Calls {
    public static void main(String[] args) throws ReflectiveOperationException {
        ReflectiveCalls.run();
    }
}
