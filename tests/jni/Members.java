// flags: --enable-native-access=ALL-UNNAMED
/** JNI's typed families of field accessors and calls, in each of their forms. */
@SuppressWarnings("restricted")
public class Members {
    interface Greeter {
        default String greet() { return "hello"; }
        String name();
    }

    abstract static class Base implements Greeter {
        boolean aBoolean;
        static boolean theBoolean;
        byte aByte;
        static byte theByte;
        char aChar;
        static char theChar;
        short aShort;
        static short theShort;
        int aInt;
        static int theInt;
        long aLong;
        static long theLong;
        float aFloat;
        static float theFloat;
        double aDouble;
        static double theDouble;
        volatile Object anObject;
        static Object theObject;

        boolean pass(boolean value) { return value; }
        static boolean echo(boolean value) { return value; }
        byte pass(byte value) { return value; }
        static byte echo(byte value) { return value; }
        char pass(char value) { return value; }
        static char echo(char value) { return value; }
        short pass(short value) { return value; }
        static short echo(short value) { return value; }
        int pass(int value) { return value; }
        static int echo(int value) { return value; }
        long pass(long value) { return value; }
        static long echo(long value) { return value; }
        float pass(float value) { return value; }
        static float echo(float value) { return value; }
        double pass(double value) { return value; }
        static double echo(double value) { return value; }
        String kind() { return "base"; }
        private String secret() { return "base's secret"; }
        void fail() { throw new ArithmeticException("from Java"); }
    }

    static class Derived extends Base {
        final String text;

        Derived(boolean z, byte b, char c, short s, int i, long j, float f, double d, Object l) {
            text = z + " " + b + " " + c + " " + s + " " + i + " " + j + " " + f + " " + d + " " + l;
        }

        @Override String kind() { return "derived"; }
        String secret() { return "derived's secret"; }
        @Override public String name() { return "a name"; }
        @Override public String toString() { return "Derived " + text; }
    }

    static native void run(Class<?> greeter, Class<?> base, Class<?> derived);

    public static void main(String[] arguments) {
        System.loadLibrary("Members");
        run(Greeter.class, Base.class, Derived.class);
        System.out.println(Base.theByte + " " + Base.theLong + " " + Base.theFloat + " " + Base.theObject);
    }
}
