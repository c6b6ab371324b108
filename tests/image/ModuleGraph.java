// flags: --add-opens java.base/java.util=ALL-UNNAMED --add-exports java.base/sun.nio.ch=java.sql
// flags: --add-reads java.logging=java.sql --add-modules ALL-DEFAULT --enable-native-access=ALL-UNNAMED
import java.lang.module.ModuleDescriptor;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.spi.ToolProvider;

/** The module graph and loaders of the image are those of a cold boot, and take the command line's additions. */
public class ModuleGraph {
    static Module module(String name) {
        return ModuleLayer.boot().findModule(name).orElseThrow();
    }

    public static void main(String[] args) throws Exception {
        for (Module module : ModuleLayer.boot().modules().stream().sorted(Comparator.comparing(Module::getName)).toList()) {
            ClassLoader loader = module.getClassLoader();
            System.out.println(module + " " + (loader == null ? null : loader.getName()) + " " + module.getPackages().size()
                    + " " + ModuleLayer.boot().modules().stream().filter(module::canRead).count() + " "
                    + module.isNativeAccessEnabled());
        }
        System.out.println(ClassLoader.getSystemClassLoader().isRegisteredAsParallelCapable() + " "
                + ClassLoader.getPlatformClassLoader().isRegisteredAsParallelCapable());
        Module self = ModuleGraph.class.getModule(), base = module("java.base");
        System.out.println(List.of(base.isOpen("java.util", self), base.isOpen("java.io", self),
                base.isExported("sun.nio.ch", module("java.sql")), base.isExported("sun.nio.ch", self),
                self.isNativeAccessEnabled(), self == ClassLoader.getSystemClassLoader().getUnnamedModule()));
        System.out.println(System.getProperties().stringPropertyNames().stream().filter(key -> key.startsWith("jdk.module."))
                .toList());
        System.out.println(ServiceLoader.load(ToolProvider.class).stream().map(each -> each.type().getName()).sorted().toList());

        // What the library takes to exist once.
        ModuleDescriptor.Requires mandated = module("java.sql").getDescriptor().requires().stream()
                .filter(requires -> requires.name().equals("java.base")).findAny().orElseThrow();
        System.out.println(List.of(mandated.modifiers().contains(ModuleDescriptor.Requires.Modifier.MANDATED),
                ModuleLayer.boot().parents().getFirst() == ModuleLayer.empty(), base.getDescriptor().mainClass() == Optional.<String>empty(),
                (Object) Set.of() == Set.copyOf(List.of()), (Object) Map.of() == Map.copyOf(new java.util.HashMap<>()),
                base.getName().intern() == "java.base", Boolean.TRUE.toString() == "true"));

        Class<?> preloaded = Class.forName("com.sun.tools.javac.Main"), other = Class.forName("com.sun.tools.doclint.DocLint");
        System.out.println(preloaded.getProtectionDomain().getCodeSource().getLocation() + " "
                + (preloaded.getProtectionDomain() == other.getProtectionDomain()) + " " + preloaded.getPackage() + " "
                + preloaded.getResource("Main.class").openStream().read());
    }
}
