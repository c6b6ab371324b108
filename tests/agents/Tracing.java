import java.io.File;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntUnaryOperator;

/** A native agent traces every bytecode, call and exception of a program's own methods. */
public class Tracing {
    static class Program {
        static int counter;
        static int[] table = {3, 1, 2};

        static synchronized int tracedLocked(int n) {
            if (n == 0) {
                throw new IllegalArgumentException();
            }
            return 10 / (n - 1);
        }

        static int tracedLoop(int n) {
            while (n > 0) {
                switch (n--) {
                    case 1 -> counter += table[0];
                    case 2 -> counter *= 2;
                    default -> counter += Lazy.tracedValue();
                }
            }
            return counter;
        }

        static void tracedHandlers(int n) {
            try {
                synchronized (table) {
                    counter += tracedLocked(n);
                }
            } catch (ArithmeticException e) {
                counter--;
            } finally {
                counter++;
            }
        }

        static void tracedAll() {
            IntUnaryOperator loop = Program::tracedLoop;
            loop.applyAsInt(4);
            for (int n = 2; n >= 0; n--) {
                try {
                    tracedHandlers(n);
                } catch (IllegalArgumentException e) {
                    counter = -counter;
                }
            }
        }

        public static void main(String[] args) {
            tracedAll();
            System.out.println(counter);
        }
    }

    static class Lazy {
        static final int VALUE = initial();

        static int initial() {
            return 7;
        }

        static int tracedValue() {
            return VALUE;
        }
    }

    public static void main(String[] args) throws Exception {
        File library = new File(System.getProperty("java.library.path").split(":")[0], "libTracing.so");
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java", "-agentpath:" + library + "=traced"));
        command.addAll(Agents.ownFlags());
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), Program.class.getName()));
        System.exit(new ProcessBuilder(command).inheritIO().start().waitFor());
    }
}
