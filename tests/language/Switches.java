import java.util.concurrent.TimeUnit;

/** Table and lookup switches at the ends of the int range, and all that javac builds on them. */
public class Switches {
    sealed interface Shape {}

    record Dot() implements Shape {}

    record Pair(Shape left, Shape right) implements Shape {}

    static int lowest(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case Integer.MIN_VALUE + 1 -> 2;
            case Integer.MIN_VALUE + 2 -> 3;
            default -> 0;
        };
    }

    static int highest(int key) {
        return switch (key) {
            case Integer.MAX_VALUE - 3 -> 1;
            case Integer.MAX_VALUE - 1 -> 2;
            case Integer.MAX_VALUE -> 3;
            default -> 0;
        };
    }

    static int sparse(int key) {
        return switch (key) {
            case Integer.MIN_VALUE -> 1;
            case -1000, 1000 -> 2;
            case -1 -> 3;
            case 0 -> 4;
            case 65536 -> 5;
            case Integer.MAX_VALUE -> 6;
            default -> 0;
        };
    }

    @SuppressWarnings("fallthrough")
    static int falling(int key) {
        int sum = 0;
        switch (key) {
            case -1: sum += 1;
            case 0: sum += 2;
            default: sum += 4;
            case 1: sum += 8; break;
            case 2: sum += 16;
        }
        switch (key) {
            default: return sum;
        }
    }

    static String describe(Object value) {
        return switch (value) {
            case null -> "null";
            case String s -> switch (s) {
                case "Aa" -> "first of a collision";
                case "BB" -> "second of a collision";
                default -> "string";
            };
            case TimeUnit unit when unit.compareTo(TimeUnit.SECONDS) > 0 -> "long unit";
            case TimeUnit.SECONDS -> "seconds";
            case Pair(Dot _, Pair(var left, var _)) -> "nested " + left;
            case Shape shape -> shape.toString();
            case int[] ints -> "ints " + ints.length;
            default -> "other";
        };
    }

    public static void main(String[] args) {
        for (int centre : new int[] {Integer.MIN_VALUE, -1000, 0, 1000, 65536}) {
            StringBuilder line = new StringBuilder();
            for (int offset = -5; offset <= 5; offset++) {
                int key = centre + offset;
                line.append(lowest(key)).append(highest(key)).append(sparse(key)).append(falling(key)).append(' ');
            }
            System.out.println(line);
        }
        Object[] values = {
            null, "Aa", "BB", "C#", TimeUnit.DAYS, TimeUnit.SECONDS, TimeUnit.NANOSECONDS, new Dot(),
            new Pair(new Dot(), new Pair(new Dot(), null)), new Pair(null, null), new int[2], 1
        };
        for (Object value : values) {
            System.out.println(describe(value));
        }
    }
}
