// flags: -XX:-OmitStackTraceInFastThrow
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.util.List;

/** What a Throwable's trace holds, however the frames below it were called or compiled. */
public class StackTraces {
    static class Custom extends RuntimeException {
        private static final long serialVersionUID = 1;

        Custom() {
            this("custom");
        }

        Custom(String message) {
            super(message);
        }

        @Override
        public Throwable fillInStackTrace() {
            return super.fillInStackTrace();
        }
    }

    static class FailsToConstruct {
        FailsToConstruct() {
            fail();
        }
    }

    static class FailsToInitialise {
        static int value = fail();
    }

    static int fail() {
        throw new Custom();
    }

    static Throwable at(int depth) {
        return depth == 0 ? new Throwable() : at(depth - 1);
    }

    static int divide(int[] values, int index) {
        return 100 / values[index];
    }

    static void trace(Show.Statement statement) {
        try {
            statement.execute();
        } catch (Throwable thrown) {
            thrown.printStackTrace(System.out);
        }
    }

    public static void main(String[] args) throws InterruptedException {
        trace(StackTraces::fail);
        trace(FailsToConstruct::new);
        trace(() -> FailsToInitialise.value++);
        trace(() -> List.of(1).forEach(item -> fail()));
        trace(() -> StackTraces.class.getDeclaredMethod("fail").invoke(null));
        trace(() -> MethodHandles.lookup().findStatic(StackTraces.class, "fail", MethodType.methodType(int.class)).invoke());
        trace(() -> System.arraycopy(args, 0, args, 0, 1));
        trace(() -> at(2).fillInStackTrace().printStackTrace(System.out));
        for (int depth : new int[] {0, 253, 254, 255, 1021, 1022, 1023, 3000}) {
            StackTraceElement[] elements = at(depth).getStackTrace();
            System.out.println(elements.length + " " + elements[elements.length - 1]);
        }

        int[] values = {1};
        for (int i = 0; i < 20_000; i++) {
            divide(values, 0);
        }
        trace(() -> divide(values, 1));
        trace(() -> divide(new int[1], 0));
        trace(() -> divide(null, 0));

        Thread.ofPlatform().start(() -> trace(StackTraces::fail)).join();
        Thread.ofVirtual().start(() -> trace(StackTraces::fail)).join();
        StackTraceElement own = at(0).getStackTrace()[0];
        System.out.println(own.getClassLoaderName() + " " + own.getModuleName() + " " + own.getFileName());
    }
}
