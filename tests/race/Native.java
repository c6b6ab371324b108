// weft-only
// weft-flags: --enable-native-access=ALL-UNNAMED -Xrace
import java.util.List;

/** The monitors and volatile fields that native code uses through JNI order Java's accesses. */
@SuppressWarnings("restricted")
public class Native {
    volatile boolean ready;
    int value;

    native void setReady();

    native boolean isReady();

    native void callLocked(Runnable action);

    public static void main(String[] arguments) {
        System.loadLibrary("Native");
        for (boolean locks : List.of(false, true)) {
            var shared = new Native();
            var turns = new RaceLog.Turns();
            Runnable increment = () -> shared.value++;
            Thread.ofPlatform().start(() -> {
                if (locks) {
                    shared.callLocked(increment);
                } else {
                    increment.run();
                    shared.setReady();
                }
                turns.pass();
            });
            turns.await(1);
            if (locks) {
                shared.callLocked(increment);
            } else if (shared.isReady()) {
                increment.run();
            }
            RaceLog.require(shared.value == 2, "lost an increment", List.of());
        }
        RaceLog.conclude();
    }
}
