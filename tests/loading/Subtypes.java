import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;

/** Assignability among classes too deep for a display, interfaces, primitives and arrays of them all. */
public class Subtypes {
    public static void main(String[] args) throws ClassNotFoundException {
        Forge forge = new Forge("deep");
        forge.iface("Top");
        forge.iface("Sub").implement("Top");
        List<Class<?>> elements = new ArrayList<>(List.of(Object.class, Cloneable.class, Serializable.class, int.class,
                long.class, forge.loadClass("Top"), forge.loadClass("Sub")));
        for (int depth = 1; depth <= 10; depth++) {
            Forge.Type type = forge.type("C" + depth).extend(depth == 1 ? "java.lang.Object" : "C" + (depth - 1));
            if (depth == 6) {
                type.implement("Sub");
            }
            elements.add(forge.loadClass("C" + depth));
        }
        forge.type("Side").extend("C8");
        elements.add(forge.loadClass("Side"));

        List<Class<?>> types = new ArrayList<>();
        for (Class<?> type : elements.reversed()) {
            for (int dimensions = 0; dimensions <= 9; dimensions++, type = type.arrayType()) {
                if (dimensions <= 2 || dimensions >= 7) {
                    types.add(type);
                }
            }
        }
        for (Class<?> type : types) {
            StringBuilder line = new StringBuilder();
            for (Class<?> supertype : types) {
                line.append(supertype.isAssignableFrom(type) ? '1' : '.');
            }
            System.out.println(line.append(' ').append(type.getName()));
        }
    }
}
