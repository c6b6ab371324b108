import static java.lang.classfile.ClassFile.*;

import java.lang.classfile.attribute.PermittedSubclassesAttribute;

/** The checks that defining a class makes of its name and supertypes. */
public class Supertypes {
    static void load(Forge forge, String... names) {
        for (String name : names) {
            Forge.show(name, () -> forge.initialize(name));
        }
    }

    static void kinds() {
        Forge forge = new Forge("kinds");
        forge.type("Final").flags(ACC_PUBLIC | ACC_FINAL);
        forge.iface("Face");
        forge.type("OfFinal").extend("Final");
        forge.type("OfFace").extend("Face");
        forge.type("WithClass").implement("Final");
        forge.type("OfMissing").extend("a.Missing");
        forge.type("WithMissing").extend("a.Missing").implement("a.Absent");
        load(forge, "OfFinal", "OfFace", "WithClass", "OfMissing", "WithMissing", "OfMissing");
    }

    static void circles() {
        Forge forge = new Forge("circles");
        forge.type("p.Self").extend("p.Self");
        forge.type("p.A").extend("p.B");
        forge.type("p.B").extend("p.C");
        forge.type("p.C").extend("p.A");
        forge.iface("I").implement("J");
        forge.iface("J").implement("I");
        load(forge, "p.Self", "p.A", "p.B", "I");
    }

    static void access() {
        Forge forge = new Forge("access"), other = new Forge("other").borrow(forge, "p.Plain");
        forge.type("p.Plain").flags(0);
        forge.type("p.Abstract").flags(ACC_ABSTRACT);
        forge.type("p.Face").flags(ACC_INTERFACE | ACC_ABSTRACT);
        forge.type("p.Near").extend("p.Plain").implement("p.Face");
        forge.type("q.OfPlain").extend("p.Plain");
        forge.type("q.OfAbstract").extend("p.Abstract");
        forge.type("q.WithFace").implement("p.Face");
        forge.type("q.OfInternal").extend("sun.nio.cs.Unicode").flags(ACC_PUBLIC | ACC_ABSTRACT);
        forge.type("q.OfConcealed").extend("sun.net.www.URLConnection");
        forge.type("q.WithConcealed").implement("sun.nio.ch.Interruptible");
        other.type("p.Split").extend("p.Plain");
        load(forge, "p.Near", "q.OfPlain", "q.OfAbstract", "q.WithFace", "q.OfInternal", "q.OfConcealed",
                "q.WithConcealed");
        load(other, "p.Split");
    }

    static void sealed() {
        Forge forge = new Forge("sealed"), other = new Forge("other").borrow(forge, "p.Shape");
        var permits = PermittedSubclassesAttribute.ofSymbols(Forge.desc("p.Listed"), Forge.desc("q.Public"),
                Forge.desc("q.Shy"), Forge.desc("p.Foreign"), Forge.desc("Shy"));
        forge.type("p.Shape").attribute(permits);
        forge.iface("p.Face").attribute(permits);
        forge.type("p.Listed").flags(0).extend("p.Shape").implement("p.Face");
        forge.type("q.Public").extend("p.Shape");
        forge.type("q.Shy").flags(0).extend("p.Shape");
        forge.type("Shy").flags(0).extend("p.Shape");
        forge.type("p.Unlisted").extend("p.Shape");
        forge.iface("p.UnlistedFace").implement("p.Face");
        forge.type("p.OfLibrary").implement("java.lang.constant.ConstantDesc");
        other.type("p.Foreign").extend("p.Shape");
        load(forge, "p.Listed", "q.Public", "q.Shy", "Shy", "p.Unlisted", "p.UnlistedFace", "p.OfLibrary");
        load(other, "p.Foreign");
    }

    static void finalMethods() {
        Forge forge = new Forge("finals");
        forge.type("p.Base").method("open", ACC_PUBLIC | ACC_FINAL).method("local", ACC_FINAL)
                .method("own", ACC_PRIVATE | ACC_FINAL).method("shared", ACC_PUBLIC | ACC_STATIC | ACC_FINAL);
        forge.type("p.Middle").extend("p.Base");
        forge.type("p.Open").extend("p.Middle").method("open", ACC_PUBLIC);
        forge.type("p.Local").extend("p.Base").method("local", 0);
        forge.type("q.Local").extend("p.Base").method("local", 0);
        forge.type("p.Back").extend("q.Local").method("local", 0);
        forge.type("p.Harmless").extend("p.Base").method("open", ACC_PRIVATE).method("local", ACC_STATIC)
                .method("own", ACC_PUBLIC).method("shared", ACC_PUBLIC);
        forge.iface("p.Face").method("notify", java.lang.constant.ConstantDescs.MTD_void, ACC_PUBLIC | ACC_ABSTRACT);
        load(forge, "p.Open", "p.Local", "q.Local", "p.Back", "p.Harmless", "p.Face");
    }

    static void names() {
        Forge forge = new Forge("names");
        byte[] bytes = new Forge.Type("p.Real").bytes();
        Forge.show("wrong name", () -> forge.define("p.Other", bytes));
        Forge.show("no name", () -> forge.define(null, bytes));
        Forge.show("twice", () -> forge.define("p.Real", bytes));
        Forge.show("twice with no name", () -> forge.define(null, bytes));
        Forge.show("prohibited", () -> forge.define(null, new Forge.Type("java.evil.Thing").bytes()));
        Forge.show("javax", () -> forge.define(null, new Forge.Type("javax.fine.Thing").bytes()));
        Forge.show("empty", () -> forge.define("Empty", new byte[0]));
    }

    public static void main(String[] args) {
        kinds();
        circles();
        access();
        sealed();
        finalMethods();
        names();
    }
}
