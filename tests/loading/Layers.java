import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.lang.module.ModuleReader;
import java.lang.module.ModuleReference;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Readability and exports, as they stand and as they are added at run time. */
public class Layers {
    static ModuleLayer.Controller define(Forge forge, ModuleDescriptor... descriptors) {
        Set<ModuleReference> all = Stream.of(descriptors).map(descriptor -> new ModuleReference(descriptor, null) {
            @Override
            public ModuleReader open() {
                throw new UnsupportedOperationException();
            }
        }).collect(Collectors.toSet());
        ModuleFinder finder = new ModuleFinder() {
            @Override
            public Optional<ModuleReference> find(String name) {
                return all.stream().filter(module -> module.descriptor().name().equals(name)).findAny();
            }

            @Override
            public Set<ModuleReference> findAll() {
                return all;
            }
        };
        var roots = Stream.of(descriptors).map(ModuleDescriptor::name).toList();
        var configuration = ModuleLayer.boot().configuration().resolve(finder, ModuleFinder.of(), roots);
        return ModuleLayer.defineModules(configuration, List.of(ModuleLayer.boot()), _ -> forge);
    }

    static int users;

    /** A failed resolution is remembered, so each attempt takes a new class. */
    static void use(Forge forge, String userPackage, String target) {
        String name = userPackage + ".User" + users++;
        forge.type(name).run(code -> code.ldc(target.startsWith("[") ? Forge.desc(target.substring(1)).arrayType()
                : Forge.desc(target)));
        Forge.show(userPackage + " uses " + target, () -> forge.run(name));
    }

    public static void main(String[] args) throws ReflectiveOperationException {
        Forge forge = new Forge("layer");
        ModuleLayer.Controller controller = define(forge,
                ModuleDescriptor.newModule("library").version("1.5").exports("lib.api")
                        .exports("lib.friendly", Set.of("friend")).packages(Set.of("lib.hidden")).build(),
                ModuleDescriptor.newOpenModule("wide").packages(Set.of("wide.inner")).build(),
                ModuleDescriptor.newModule("friend").requires("library").requires("wide").exports("friend").build(),
                ModuleDescriptor.newModule("stranger").exports("stranger").build());
        String[] targets = {"lib.api.T", "lib.friendly.T", "lib.hidden.T", "wide.inner.T", "loose.T"};
        for (String target : targets) {
            forge.type(target);
        }
        for (String user : List.of("friend", "stranger", "unnamed")) {
            for (String target : targets) {
                use(forge, user, target);
            }
        }
        use(forge, "friend", "[lib.hidden.T");
        use(forge, "stranger", "java.util.List");
        use(forge, "stranger", "java.sql.Date");
        use(forge, "stranger", "jdk.internal.misc.VM");

        Module library = controller.layer().findModule("library").orElseThrow();
        Module stranger = controller.layer().findModule("stranger").orElseThrow();
        controller.addReads(stranger, library).addReads(stranger, forge.getUnnamedModule());
        controller.addExports(library, "lib.hidden", stranger);
        controller.addExports(library, "lib.friendly", forge.getUnnamedModule());
        for (String target : targets) {
            use(forge, "stranger", target);
            use(forge, "unnamed", target);
        }

        Forge.show("module", () -> forge.loadClass("lib.api.T").arrayType().getModule());
        forge.type("friend.Cast").run(code -> Forge.construct(code, "lib.api.T").checkcast(Forge.desc("friend.Cast")));
        Forge.show("cast", () -> forge.run("friend.Cast"));
        Forge.show("same name", () -> define(forge, ModuleDescriptor.newModule("wide").build()));
        Forge.show("same package", () -> define(forge, ModuleDescriptor.newModule("b").exports("lib.api").build()));
        Forge.show("used package", () -> define(forge, ModuleDescriptor.newModule("c").exports("loose").build()));
        Forge.show("prohibited", () -> define(forge, ModuleDescriptor.newModule("d").exports("java.x").build()));
    }
}
