// flags: --enable-native-access=ALL-UNNAMED
// modes: default
/** Loading a library does not change Java's arithmetic. */
@SuppressWarnings("restricted")
public class FastMath {
    static volatile double smallest = Double.MIN_VALUE;

    public static void main(String[] arguments) {
        System.loadLibrary("FastMath");
        System.out.println(Double.doubleToRawLongBits(smallest * 3));
    }
}
