import java.lang.reflect.Modifier;

/** Names that Class.forName takes or refuses, and loaders that answer oddly. */
public class ForName {
    protected static final class Nested {}

    private interface Face {}

    public static void main(String[] args) {
        String[] names = {"java.lang.String", "java/lang/String", "", ".", "a..b", ".a", "a.", "int", "I", "a;b", "a[",
            "Ljava.lang.String;", "[I", "[[Z", "[V", "[", "[Q", "[II", "[L;", "[Ljava.lang.String;",
            "[Ljava.lang.String", "[Ljava.lang.String;;", "[L[I;", "[[La.Missing;", "a.Missing", "java.lang.Missing",
            "java.sql.Date", "ForName", "caf\u00e9", null};
        for (String name : names) {
            Forge.show("app " + name, () -> Class.forName(name));
            Forge.show("boot " + name, () -> Class.forName(name, false, null));
        }
        Forge.show("255 dimensions", () -> Class.forName("[".repeat(255) + "I").getName().length());
        Forge.show("256 dimensions", () -> Class.forName("[".repeat(256) + "I"));

        for (Class<?> answer : new Class<?>[] {null, String.class, int.class}) {
            Forge.show("loader answers " + answer, () -> Class.forName("int", false, new ClassLoader() {
                @Override
                public Class<?> loadClass(String name) {
                    return answer;
                }
            }));
        }

        Forge forge = new Forge("initiator");
        Forge.show("before", () -> forge.loaded("ForName"));
        Forge.show("array", () -> Class.forName("[LForName;", false, forge));
        Forge.show("initiated", () -> forge.loaded("ForName"));

        for (Class<?> c : new Class<?>[] {Nested.class, Nested[][].class, Face.class, Face[].class, int.class,
                int[].class, void.class, ForName[].class, Thread.State.class, Deprecated.class}) {
            System.out.println(c + ": " + Integer.toHexString(c.getModifiers()) + " " + Modifier.toString(c.getModifiers())
                    + " " + c.getModule().getName() + " " + c.getSuperclass() + " " + c.getInterfaces().length + " "
                    + (c.getClassLoader() == null) + " " + (c.getProtectionDomain().getCodeSource() == null));
        }
    }
}
