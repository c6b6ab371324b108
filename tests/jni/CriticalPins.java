// weft-only
// flags: --enable-native-access=ALL-UNNAMED
/** A critical section keeps its array in place without holding up a collection, which HotSpot's may. */
@SuppressWarnings("restricted")
public class CriticalPins {
    static native void fillAcrossCollections(int[] array);

    public static void main(String[] arguments) {
        System.loadLibrary("CriticalPins");
        int[] array = new int[3];
        fillAcrossCollections(array);
        if (array[0] != 1 || array[1] != 2 || array[2] != 3) {
            throw new AssertionError("the array moved");
        }
    }
}
