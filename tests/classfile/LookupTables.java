import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/** Subtype tests in a random hierarchy, and member lookup in a huge class, against answers known by construction. */
public class LookupTables extends ClassLoader {
    static final int TYPES = 150, INTERFACES = 110, MEMBERS = 3000;

    Class<?> define(RawClass type) {
        byte[] bytes = type.bytes();
        return defineClass(null, bytes, 0, bytes.length);
    }

    static void subtypes(Random random) {
        var loader = new LookupTables();
        List<Class<?>> types = new ArrayList<>();
        boolean[][] inherits = new boolean[TYPES][TYPES];
        for (int number = 0; number < TYPES; number++) {
            var type = new RawClass("T" + number);
            if (number < INTERFACES)
                type.access(RawClass.INTERFACE | RawClass.ABSTRACT);
            inherits[number][number] = true;
            int superclass = number > INTERFACES ? Math.max(INTERFACES, number - 1 - random.nextInt(3)) : -1;
            for (int parent = 0; parent < number; parent++) {
                if (parent == superclass)
                    type.extending("C:T" + parent);
                else if (parent < INTERFACES && random.nextInt(40) == 0)
                    type.implementing("C:T" + parent);
                else
                    continue;
                for (int ancestor = 0; ancestor <= parent; ancestor++)
                    inherits[number][ancestor] |= inherits[parent][ancestor];
            }
            types.add(loader.define(type));
        }
        int subtypes = 0;
        for (int round = 0; round < 30000; round++) {
            int a = random.nextInt(TYPES), b = random.nextInt(TYPES);
            Class<?> sub = types.get(a), parent = types.get(b);
            if (parent.isAssignableFrom(sub) != inherits[a][b]
                    || parent.arrayType().isInstance(Array.newInstance(sub, 0)) != inherits[a][b]
                    || parent.isAssignableFrom(sub.arrayType()) || parent.arrayType().isAssignableFrom(sub)
                    || !Cloneable[].class.isAssignableFrom(sub.arrayType().arrayType())
                    || parent.isAssignableFrom(String.class))
                throw new AssertionError(sub + " and " + parent);
            subtypes += inherits[a][b] ? 1 : 0;
        }
        System.out.println(subtypes + " subtypes");
    }

    static void members() throws ReflectiveOperationException {
        var type = new RawClass("Huge");
        var calls = new StringBuilder("iconst_0");
        for (int number = 0; number < MEMBERS; number++) {
            type.field(RawClass.STATIC, "m" + number, "I", "ConstantValue{ I:" + number + " }");
            type.method(RawClass.STATIC, "m" + number, "(I)I",
                    RawClass.code(2, 1, "iload_0 getstatic F:Huge:m" + number + ":I iadd ireturn", ""));
            calls.append(" invokestatic M:Huge:m").append(number).append(":(I)I");
        }
        type.method(RawClass.PUBLIC | RawClass.STATIC, "sum", "()I", RawClass.code(1, 0, calls + " ireturn", ""));
        System.out.println(new LookupTables().define(type).getMethod("sum").invoke(null));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        subtypes(new Random(1));
        System.gc();
        subtypes(new Random(2));
        members();
    }
}
