// flags: --enable-native-access=ALL-UNNAMED -Xmx32m -Xlog:disable
// modes: default gc
import java.io.File;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.List;

/** What the specification of JVMTI asks for, but the JDK's own agents do not use. */
public class Obligations {
    static class Base {
        short small = -3;
    }

    static final class Sample extends Base {
        static double ratio = 0.5;
        final String text = new String("t\u00e9xt");
        final long[] numbers = {7, 1L << 40};
    }

    static final class Program {
        static native void misuse();

        static native void walk(Object sample, Class<?> base);

        static native void readLocals();

        static native void runAgentThread(Thread thread);

        static native void awaitInterrupt(Thread thread);

        static native void bindByPrefix();

        static native void replaceJniFunction();

        static native int wrapped_answer();

        static int answer() {
            return wrapped_answer() + 1;
        }

        static void withLocals(long number, String text) {
            readLocals();
            System.out.println(number + text);
        }

        public static void main(String[] args) {
            misuse();
            walk(new Sample(), Base.class);
            withLocals(5, "");
            bindByPrefix();
            System.out.println(answer());
            replaceJniFunction();

            int before = ManagementFactory.getThreadMXBean().getThreadCount();
            Thread agent = new Thread("agent");
            runAgentThread(agent);
            System.out.println(agent.isAlive() + " " + Thread.getAllStackTraces().containsKey(agent) + " "
                    + (ManagementFactory.getThreadMXBean().getThreadCount() - before));
            awaitInterrupt(agent);
            try {
                System.out.println(new long[1 << 24].length);
            } catch (OutOfMemoryError e) {
                System.out.println(e.getMessage());
            }
        }
    }

    public static void main(String[] args) throws Exception {
        File library = new File(System.getProperty("java.library.path").split(":")[0], "libObligations.so");
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-agentpath:" + library));
        command.addAll(Agents.ownFlags());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Program.class.getName()));
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
