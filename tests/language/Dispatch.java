import java.util.List;
import java.util.function.IntSupplier;
import java.util.function.Supplier;

/** Each kind of call reaches the right method, as a site goes from one receiver class to many. */
public class Dispatch {
    interface Named {
        default String name() {
            return secret();
        }

        private String secret() {
            return "named";
        }
    }

    interface Titled extends Named {
        @Override
        default String name() {
            return "titled " + Named.super.name();
        }
    }

    abstract static class Base implements Named, Supplier<Object> {
        final int early = number();

        abstract int number();

        @Override
        public Object get() {
            return 0;
        }
    }

    static class First extends Base {
        int field = 1;

        @Override
        int number() {
            return field;
        }
    }

    static class Second extends First implements Titled {
        @Override
        public Integer get() {
            return super.number() + 10;
        }
    }

    static final class Third extends Second {
        @Override
        int number() {
            return super.number() + 2;
        }

        @Override
        public String name() {
            return super.name().toUpperCase();
        }
    }

    enum Operation implements IntSupplier {
        ONE {
            @Override
            public int getAsInt() {
                return 1;
            }
        },
        TWO;

        @Override
        public int getAsInt() {
            return ordinal() + 1;
        }
    }

    static long callAll(List<? extends Base> receivers) {
        long sum = 0;
        for (int i = 0; i < 6_000; i++) {
            Base receiver = receivers.get(i % receivers.size());
            Named named = receiver;
            Supplier<Object> supplier = receiver;
            sum += receiver.number() + receiver.early + named.name().hashCode() + supplier.get().hashCode();
        }
        return sum;
    }

    public static void main(String[] args) {
        System.out.println(callAll(List.of(new First())));
        System.out.println(callAll(List.of(new First(), new Second())));
        System.out.println(callAll(List.of(new First(), new Second(), new Third(), new Base() {
            @Override
            int number() {
                return args.length - 5;
            }
        })));
        for (IntSupplier supplier : List.<IntSupplier>of(Operation.ONE, Operation.TWO, new Third()::number, "four"::length)) {
            System.out.println(supplier.getAsInt());
        }
    }
}
