import java.util.Arrays;
import java.util.List;

/** Switches that SwitchBootstraps links: types, guards, strings, numbers and enums. */
public class PatternSwitches {
    sealed interface Shape {}

    enum Colour implements Shape { RED, GREEN, BLUE }

    record Circle(int radius) implements Shape {}

    record Group(Shape first, Shape second) implements Shape {}

    static String byType(Object value) {
        return switch (value) {
            case null -> "null";
            case String s when s.isEmpty() -> "empty";
            case String s when s.length() == 1 -> "letter";
            case Integer i when i < 0 -> "negative";
            case CharSequence s -> "text " + s.length();
            case Number n -> "number " + n;
            case int[] ints -> "ints " + ints.length;
            case Object[] objects -> "objects " + objects.length;
            case Group(Circle(int r), Circle _) when r > 1 -> "large pair";
            case Group(Circle _, Shape other) -> "circle and " + other;
            default -> "other";
        };
    }

    static String byText(String value) {
        return switch (value) {
            case "a", "b" -> "early";
            case String s when s.startsWith("z") -> "late";
            case String s -> s;
        };
    }

    static String byNumber(Integer value) {
        return switch (value) {
            case 1, 2 -> "few";
            case Integer i when i > 99 -> "many";
            default -> "some";
        };
    }

    static String byShape(Shape value) {
        return switch (value) {
            case Colour.RED -> "red";
            case Colour c -> switch (c) {
                case GREEN -> "green";
                case Colour other -> other.name();
            };
            case Circle _, Group _ -> "figure";
        };
    }

    public static void main(String[] args) {
        Circle circle = new Circle(2);
        for (Object value : Arrays.asList(null, "", "x", "xy", new StringBuilder(), -1, 1, 2.5, new int[1], new String[2], new long[0],
                new Group(circle, circle), new Group(new Circle(0), circle), new Group(circle, null), new Group(null, null))) {
            System.out.println(byType(value));
        }
        for (String value : Arrays.asList("a", "b", "zed", "other", null)) {
            Show.value("text", () -> byText(value));
        }
        for (int value : List.of(1, 2, 3, 100)) {
            System.out.println(byNumber(value));
        }
        for (Shape value : List.<Shape>of(Colour.RED, Colour.GREEN, Colour.BLUE, circle)) {
            System.out.println(byShape(value));
        }
    }
}
