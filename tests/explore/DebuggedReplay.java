// weft-only
// modes: default
import com.sun.jdi.ClassType;
import com.sun.jdi.event.BreakpointEvent;
import com.sun.jdi.request.StepRequest;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A seed gives the same run while a debugger stops, steps, looks and calls. */
public class DebuggedReplay {
    static final class Program {
        static final StringBuffer log = new StringBuffer();

        static int peek() {
            return log.length();
        }

        static void work() {
            Object seen = new Object();
            for (int i = 0; i < 3; i++) {
                try {
                    throw new IllegalStateException();
                } catch (IllegalStateException e) {
                    log.append(Thread.currentThread().threadId() + " " + seen.hashCode() + " "
                            + ThreadLocalRandom.current().nextInt() + " " + System.nanoTime() + "\n");
                }
            }
        }

        public static void main(String[] args) throws InterruptedException {
            List<Thread> threads = List.of(Thread.ofPlatform().start(Program::work),
                    Thread.ofVirtual().start(Program::work), Thread.ofPlatform().start(Program::work));
            for (Thread thread : threads) {
                thread.join();
            }
            System.out.print(log);
        }
    }

    public static void main(String[] args) throws Exception {
        String schedule = "-Xschedule:7";
        String alone = new String(new ProcessBuilder(System.getProperty("java.home") + "/bin/java", schedule, "-cp",
                System.getProperty("java.class.path"), Program.class.getName()).start().getInputStream().readAllBytes());

        Session session = new Session(Program.class, schedule);
        ClassType program = session.awaitClass(Program.class);
        session.runTo(program, "work", 1);
        session.step(StepRequest.STEP_OVER);
        session.step(StepRequest.STEP_INTO);
        var catching = program.methodsByName("work").get(0).allLineLocations().get(4);
        for (int i = 0; i < 4; i++) {
            session.once(session.requests.createBreakpointRequest(catching), BreakpointEvent.class);
            session.show("again");
            program.invokeMethod(session.thread, program.methodsByName("peek").get(0), List.of(), 0);
        }
        String debugged = session.output();
        if (alone.lines().count() != 9 || !debugged.equals(alone)) {
            throw new AssertionError(alone + "under the debugger:\n" + debugged);
        }
    }
}
