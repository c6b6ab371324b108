import com.sun.jdi.*;
import java.lang.classfile.ClassTransform;
import java.lang.classfile.instruction.ConstantInstruction;
import java.util.Map;

// javac: -g
/** A debugger pops frames, forces results, replaces code and stops a thread that spins. */
public class Meddling {
    static class Program {
        static final Object LOCK = new Object();
        static final Throwable STOP = new IllegalStateException("stopped");
        static int calls;

        static synchronized String label(String prefix, long number) {
            calls++;
            synchronized (LOCK) {
                return prefix + number + "old".toUpperCase();
            }
        }

        static long answer() {
            return 1;
        }

        static void spin() {
            calls += 100;
            while (true) {}
        }

        public static void main(String[] args) {
            System.out.println(label("a", 1) + " " + calls + " " + Thread.holdsLock(LOCK) + Thread.holdsLock(Program.class));
            System.out.println(label("b", 2) + " " + answer() + " " + Thread.holdsLock(LOCK));
            System.out.println(label("c", 3) + label("d", 4));
            try {
                spin();
            } catch (IllegalStateException e) {
                System.out.println(e.getMessage() + " " + calls);
            }
        }
    }

    static byte[] newVersion() throws java.io.IOException {
        var files = java.lang.classfile.ClassFile.of();
        return files.transformClass(files.parse(Meddling.class.getResourceAsStream("Meddling$Program.class").readAllBytes()),
                ClassTransform.transformingMethodBodies((code, element) -> {
                    if (element instanceof ConstantInstruction constant && "old".equals(constant.constantValue())) {
                        code.ldc("new");
                    } else {
                        code.with(element);
                    }
                }));
    }

    public static void main(String[] args) throws Exception {
        Session session = new Session(Program.class);
        ClassType program = session.awaitClass(Program.class);
        session.runTo(program, "label", 2);
        session.set("prefix", session.vm.mirrorOf("changed"));
        session.thread.popFrames(session.thread.frame(0));
        session.show("popped");
        session.runTo(program, "label", 1);

        session.runTo(program, "main", 1);
        session.runTo(program, "label", 2);
        session.thread.forceEarlyReturn(session.vm.mirrorOf("forced"));
        session.runTo(program, "answer", 0);
        session.thread.forceEarlyReturn(session.vm.mirrorOf(1L << 50));

        session.runTo(program, "label", 1);
        session.vm.redefineClasses(Map.of(program, newVersion()));
        System.out.println(session.thread.frame(0).location().method().isObsolete() + " " + session.thread.frame(1).location());

        ReferenceType string = session.vm.classesByName("java.lang.String").get(0);
        session.once(session.requests.createBreakpointRequest(string.methodsByName("<init>", "([BB)V").get(0).location()),
                com.sun.jdi.event.BreakpointEvent.class);
        System.out.println("unconstructed: " + session.thread.frame(0).thisObject());

        session.runTo(program, "spin", 1);
        session.vm.resume();
        Thread.sleep(50);
        session.vm.suspend();
        session.show("suspended");
        session.thread.stop((ObjectReference) program.getValue(program.fieldByName("STOP")));
        session.finish();
    }
}
