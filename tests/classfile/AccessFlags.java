import java.util.Random;

/** Random flags on classes, fields and methods, in each version that changed the rules. */
public class AccessFlags {
    public static void main(String[] args) {
        var random = new Random(1);
        int[] versions = {45, 48, 49, 50, 51, 52, 53, 60, 61};
        for (int round = args.length > 0 ? Integer.parseInt(args[0]) : 1500; round > 0; round--) {
            int version = versions[random.nextInt(versions.length)];
            int flags = random.nextInt(1 << 16) & random.nextInt(1 << 16) & random.nextInt(1 << 16);
            var type = new RawClass("T").version(version, 0);
            boolean isInterface = random.nextBoolean();
            if (isInterface)
                type.access(RawClass.INTERFACE | RawClass.ABSTRACT);
            switch (round % 4) {
                case 0 -> type.access(flags);
                case 1 -> type.field(flags ^ (isInterface ? 0x19 : 0), "f", "I");
                default -> {
                    flags ^= isInterface ? RawClass.PUBLIC | RawClass.ABSTRACT * random.nextInt(2) : 0;
                    String name = new String[] {"m", "m", "<init>", "<clinit>"}[random.nextInt(4)];
                    if ((flags & (RawClass.NATIVE | RawClass.ABSTRACT)) != 0)
                        type.method(flags, name, "()V");
                    else
                        type.method(flags, name, "()V", RawClass.code(1, 1, "aconst_null athrow", ""));
                }
            }
            System.out.println(version + " " + Verdict.of(type.bytes()));
        }
    }
}
