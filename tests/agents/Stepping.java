import static com.sun.jdi.request.StepRequest.*;

import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.List;

// javac: -g
/** Breakpoints, steps, variables, calls, watched fields and exceptions, in code that is already compiled. */
public class Stepping {
    static class Late {
        static int value = 40 + Integer.parseInt("2");
    }

    static class Program {
        static long total;
        String name = "first";

        static int square(int n) {
            int result = n * n;
            return result;
        }

        synchronized double mix(long wide, float narrow, char letter) {
            double sum = wide + narrow;
            name = name + letter;
            return sum + square(3);
        }

        static void fail(String reason) {
            throw new IllegalStateException(reason);
        }

        static void warm() {
            for (int i = 0; i < 30_000; i++) {
                total += square(i & 7);
            }
        }

        static void work(Program program) {
            int late = Late.value;
            double mixed = program.mix(1L << 40, 0.5f, 'x');
            for (int i = 0; i < 2; i++) {
                late += square(i);
            }
            try {
                fail("expected");
            } catch (IllegalStateException e) {
                total = late;
            }
            Runnable lambda = () -> program.name = "last " + mixed;
            lambda.run();
        }

        public static void main(String[] args) {
            Program program = new Program();
            warm();
            work(program);
            System.out.println(total + " " + program.name + " " + square(5));
        }
    }

    public static void main(String[] args) throws Exception {
        Session session = new Session(Program.class);
        EventRequestManager requests = session.requests;
        System.out.println(session.vm.classesByName("java.lang.Exception").size());
        ClassType program = session.awaitClass(Program.class);
        session.runTo(program, "work", 0);
        for (int depth : new int[] {STEP_OVER, STEP_INTO, STEP_OVER}) {
            session.step(depth);
        }
        System.out.println(Session.describe(session.thread.ownedMonitors()) + Session.describe(session.thread.frame(0).thisObject()));
        session.set("sum", session.vm.mirrorOf(1.25));
        System.out.println(program.invokeMethod(session.thread, program.methodsByName("square").get(0), List.of(session.vm.mirrorOf(9)), 0));

        var write = session.once(requests.createModificationWatchpointRequest(program.fieldByName("name")), ModificationWatchpointEvent.class);
        System.out.println(write.valueCurrent() + " becomes " + write.valueToBe() + " at " + write.location());
        MethodExitRequest exits = requests.createMethodExitRequest();
        exits.addClassFilter(program);
        exits.enable();
        for (int i = 0; i < 2; i++) {
            MethodExitEvent exit = session.next(MethodExitEvent.class);
            System.out.println(exit.method().name() + " returns " + exit.returnValue());
        }
        exits.disable();
        for (int depth : new int[] {STEP_INTO, STEP_OVER, STEP_OVER, STEP_INTO, STEP_OUT, STEP_OVER, STEP_OVER}) {
            session.step(depth);
        }

        ExceptionRequest exceptions = requests.createExceptionRequest(null, true, true);
        exceptions.addClassFilter(program);
        ExceptionEvent thrown = session.once(exceptions, ExceptionEvent.class);
        System.out.println(thrown.exception().type().name() + " from " + thrown.location() + " to " + thrown.catchLocation());
        session.step(STEP_OVER);
        MethodEntryRequest entries = requests.createMethodEntryRequest();
        entries.addClassFilter(program);
        session.once(entries, MethodEntryEvent.class);
        session.show("entry");
        var read = session.once(requests.createAccessWatchpointRequest(program.fieldByName("total")), AccessWatchpointEvent.class);
        System.out.println(read.valueCurrent() + " read at " + read.location());
        System.out.println(program.instances(0).size() + " " + program.instances(0).get(0).referringObjects(0).size());
        session.runTo(program, "square", 1);
        session.finish();
    }
}
