// javac: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED
// javac: --add-exports java.base/jdk.internal.vm.annotation=ALL-UNNAMED
// flags: --add-exports java.base/jdk.internal.misc=ALL-UNNAMED -XX:-RestrictContended
// modes: default gc
import java.lang.reflect.Field;
import jdk.internal.misc.Unsafe;
import jdk.internal.vm.annotation.Contended;

/** Which fields may share a cache line, once a program's own {@code @Contended} counts. */
public class ContendedFields {
    static class Groups {
        Object plain = "plain";
        @Contended long alone;
        @Contended Object aloneToo = new StringBuilder("alone");
        @Contended("") byte unnamed;
        @Contended("head") Object first = new StringBuilder("first");
        @Contended("tail") int last;
        @Contended("head") short second;
        int plainToo;
    }

    @Contended
    static class Whole extends Groups {
        int one, other;
    }

    static class Heir extends Whole {
        byte late;
    }

    public static void main(String[] args) {
        Field[] fields = java.util.stream.Stream.of(Groups.class, Whole.class, Heir.class)
                .flatMap(c -> java.util.Arrays.stream(c.getDeclaredFields())).toArray(Field[]::new);
        Unsafe unsafe = Unsafe.getUnsafe();
        for (Field field : fields) {
            System.out.print(field.getName() + " is near");
            for (Field other : fields) {
                if (Math.abs(unsafe.objectFieldOffset(field) - unsafe.objectFieldOffset(other)) < 128) {
                    System.out.print(" " + other.getName());
                }
            }
            System.out.println();
        }
        Heir heir = new Heir();
        System.gc();
        System.out.println(heir.plain + " " + heir.aloneToo + " " + heir.first);
    }
}
