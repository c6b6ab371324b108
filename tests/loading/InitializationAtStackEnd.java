import static java.lang.classfile.ClassFile.*;
import static java.lang.constant.ConstantDescs.*;

/** However little stack is left, an initialisation ends one way or the other: no other thread waits for ever. */
public class InitializationAtStackEnd {
    static final int CLASSES = 60;
    static final Forge forge = new Forge("deep");
    static final String[] names = new String[CLASSES];
    static int next;

    /** Each frame on the way back tries the next class. */
    static void descend() {
        try {
            descend();
        } catch (StackOverflowError e) {
            // The way back starts here.
        }
        if (next < CLASSES) {
            try {
                Class.forName(names[next++], true, forge);
            } catch (ClassNotFoundException | StackOverflowError | LinkageError e) {
                // Any outcome will do.
            }
        }
    }

    public static void main(String[] args) throws Exception {
        for (int i = 0; i < CLASSES; i++) {
            names[i] = "C" + i;
            forge.type(names[i]).with(type -> type.withMethodBody(CLASS_INIT_NAME, MTD_void, ACC_STATIC,
                    code -> Forge.construct(code, "java.lang.Object").return_()));
            forge.loadClass(names[i]).getDeclaredMethods();
        }
        Class.forName("java.lang.Object", true, forge);
        Thread deep = new Thread(null, InitializationAtStackEnd::descend, "deep", 256 << 10);
        deep.start();
        deep.join();
        int settled = 0;
        for (String name : names) {
            try {
                forge.initialize(name);
                settled++;
            } catch (NoClassDefFoundError e) {
                settled++;
            }
        }
        System.out.println(settled + " settled");
    }
}
