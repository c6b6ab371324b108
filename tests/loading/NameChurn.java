// flags: -XX:MaxMetaspaceSize=12m
// modes: default
/** Names go with their classes: these add up to several times the room that there is for metadata. */
public class NameChurn {
    static byte[] classWithNames(int number) {
        var type = new RawClass("Named" + number);
        for (int length = 100; length < 1000; length += 15)
            type.field(RawClass.PUBLIC, (number + "_").repeat(length).substring(0, length), "I");
        return type.bytes();
    }

    public static void main(String[] args) throws NoSuchFieldException {
        Class<?> first = Verdict.define(classWithNames(0));
        for (int number = 1; number <= 600; number++)
            Verdict.define(classWithNames(number));
        System.out.println(first.getName() + " keeps " + first.getField("0_".repeat(50)).getType());
    }
}
