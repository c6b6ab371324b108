import java.util.stream.Stream;

/** The boot loader's packages, and what the built-in loaders record of the JDK's classes. */
public class Packages {
    static boolean isListed(String name) {
        return Stream.of(Package.getPackages()).anyMatch(each -> each.getName().equals(name));
    }

    public static void main(String[] args) throws ClassNotFoundException {
        System.out.println(Object.class.getPackage() + " " + Object.class.getModule() + " " + int[].class.getModule());
        for (String name : new String[] {"javax.naming.ldap.Rdn", "javax.naming.ldap.Control", "java.sql.Date",
                "java.sql.Blob", "jdk.jshell.spi.ExecutionEnv", "jdk.jshell.spi.ExecutionControl"}) {
            String packageName = name.substring(0, name.lastIndexOf('.'));
            boolean before = isListed(packageName);
            Class<?> c = Class.forName(name);
            var source = c.getProtectionDomain().getCodeSource();
            System.out.println(name + " " + before + " " + isListed(packageName) + " " + c.getModule() + " "
                    + (c.getClassLoader() == null ? null : c.getClassLoader().getName()) + " "
                    + (source == null ? null : source.getLocation()) + " " + c.getPackage().isSealed());
        }
        Forge.show("missing", () -> Class.forName("java.sql.Missing"));
        Forge.show("missing", () -> Class.forName("com.sun.source.tree.Missing"));
    }
}
