import static java.lang.classfile.ClassFile.*;

import java.lang.classfile.attribute.NestHostAttribute;
import java.lang.classfile.attribute.NestMembersAttribute;

/** A claim to a nest counts only if its host agrees; otherwise the class is its own host. */
public class Nests {
    static void member(Forge forge, String name, String host) {
        forge.type(name).attribute(NestHostAttribute.of(Forge.desc(host)))
                .run(code -> code.invokestatic(Forge.desc("p.Host"), "secret", Forge.GETTER));
        Forge.show(name, () -> forge.run(name));
        Forge.show("  host", () -> forge.loadClass(name).getNestHost());
    }

    public static void main(String[] args) {
        Forge forge = new Forge("nests");
        forge.type("p.Host").method("secret", ACC_PRIVATE | ACC_STATIC).attribute(NestMembersAttribute.ofSymbols(
                Forge.desc("p.Member"), Forge.desc("q.Abroad"), Forge.desc("p.Foreign"), Forge.desc("p.Gone")));
        member(forge, "p.Member", "p.Host");
        member(forge, "p.Unlisted", "p.Host");
        member(forge, "q.Abroad", "p.Host");
        member(forge, "p.Orphan", "p.Missing");
        member(forge, "p.Selfish", "p.Selfish");
        member(new Forge("other").borrow(forge, "p.Host"), "p.Foreign", "p.Host");
        Forge.show("members", () -> java.util.List.of(forge.loadClass("p.Host").getNestMembers()));
        Forge.show("array", () -> forge.loadClass("p.Member").arrayType().getNestHost());
        Forge.show("primitive", int.class::getNestHost);
    }
}
