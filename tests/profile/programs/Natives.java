/** Native code that a profiler must see, and must not disturb. */
public class Natives {
    /** How many of its short sleeps, between spells of work, were interrupted. */
    static native int workAndSleep(int rounds);

    /** Whether the program's own SIGPROF timer and handler work. */
    static native boolean profileItself();

    /** Each new OS thread attaches, calls `visit`, detaches and goes on working. */
    static native void sendVisitors(int count);

    static void visit() {
        Work.burn(3);
    }

    public static void main(String[] arguments) {
        System.loadLibrary("Natives");
        System.out.println("interrupted " + workAndSleep(400));
        System.out.println("own profile " + profileItself());
        sendVisitors(60);
    }
}
