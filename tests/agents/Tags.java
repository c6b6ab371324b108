import java.util.ArrayList;
import java.util.List;

// flags: --enable-native-access=ALL-UNNAMED
/** A native library makes a JVMTI environment: it tags objects, walks the heap and reads stacks. */
public class Tags {
    interface Constants {
        int FIRST = 1;
    }

    static class Base {
        int number;
        Object left;
    }

    static final class Node extends Base implements Constants {
        Object[] right;
    }

    static native void start();

    static native void tag(Object object, long tag);

    static native long tagOf(Object object);

    static native int countTagged(Class<?> type);

    static native void printReferences(Object start);

    static native long freedSum();

    static native void printStack();

    static void leaveGarbage() {
        for (int i = 1; i <= 100; i++) {
            tag(new Node(), 1000 + i);
        }
    }

    @SuppressWarnings("restricted")
    public static void main(String[] args) throws InterruptedException {
        System.loadLibrary("Tags");
        start();
        List<Node> nodes = new ArrayList<>();
        for (int i = 1; i <= 3; i++) {
            nodes.add(new Node());
            tag(nodes.getLast(), i);
        }
        nodes.get(0).left = nodes.get(1);
        nodes.get(0).right = new Object[] {null, nodes.get(2)};

        Thread litterer = new Thread(Tags::leaveGarbage);
        litterer.start();
        litterer.join();
        while (freedSum() != 105_050) {
            System.gc();
            Thread.sleep(5);
        }
        System.out.println(tagOf(nodes.get(2)) + " " + tagOf(nodes) + " " + countTagged(Node.class));
        printReferences(nodes.get(0));
        tag(nodes.get(1), 0);
        System.out.println(countTagged(Node.class) + " of " + nodes.size());
        printStack();
    }
}
