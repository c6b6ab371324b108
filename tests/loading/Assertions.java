// flags: -ea:a... -da:a.b... -ea:a.b.Chosen -ea:... -da:Quiet -ea:c.Twice -disableassertions:c.Twice -ea:java.util.zip...

/** The most specific option decides, for the VM and for a loader that has copied the options. */
public class Assertions {
    public static void main(String[] args) throws ClassNotFoundException {
        for (boolean copied : new boolean[] {false, true}) {
            Forge forge = new Forge("assertions");
            if (copied) {
                forge.setClassAssertionStatus("Unrelated", true);
            }
            for (String name : "a.T a.deep.er.T a.b.T a.b.c.T a.b.Chosen ab.T Loud Quiet c.Twice c.T".split(" ")) {
                forge.type(name);
                System.out.println(name + " " + forge.loadClass(name).desiredAssertionStatus());
            }
        }
        for (Class<?> c : new Class<?>[] {String.class, java.util.zip.CRC32.class, int.class, Assertions[].class}) {
            System.out.println(c + " " + c.desiredAssertionStatus());
        }
    }
}
