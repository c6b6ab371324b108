import com.sun.jdi.*;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.concurrent.locks.LockSupport;

// javac: -g
/** A debugger follows a virtual thread across its unmounting, and sees threads wait at monitors. */
public class DebuggedThreads {
    static class Program {
        static final Object LOCK = new Object();
        static volatile boolean released, contentionSeen;

        static int nap(int depth) throws InterruptedException {
            int before = depth;
            Thread.sleep(5);
            return before + 1;
        }

        static void wander() {
            try {
                int result = nap(1);
                while (!released) {
                    LockSupport.park();
                }
                System.out.println("wandered " + result);
            } catch (InterruptedException e) {
                throw new AssertionError(e);
            }
        }

        static void contend() {
            synchronized (LOCK) {
                LOCK.notify();
            }
        }

        static void checkpoint() {}

        static void await(Thread thread, Thread.State state) {
            while (thread.getState() != state) {
                Thread.onSpinWait();
            }
        }

        public static void main(String[] args) throws InterruptedException {
            Thread wanderer = Thread.ofVirtual().name("wanderer").start(Program::wander);
            await(wanderer, Thread.State.WAITING);
            checkpoint();
            released = true;
            LockSupport.unpark(wanderer);
            wanderer.join();
            synchronized (LOCK) {
                Thread rival = Thread.ofPlatform().name("rival").start(Program::contend);
                while (!contentionSeen) {
                    Thread.sleep(1);
                }
                await(rival, Thread.State.BLOCKED);
                checkpoint();
                LOCK.wait();
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Session session = new Session(Program.class);
        ClassType program = session.awaitClass(Program.class);
        session.runTo(program, "nap", 0);
        ThreadReference wanderer = session.thread;
        System.out.println(wanderer.isVirtual() + " " + wanderer.threadGroup().name() + " " + wanderer.isSuspended());
        session.step(StepRequest.STEP_OVER);
        session.step(StepRequest.STEP_OVER);
        session.step(StepRequest.STEP_OUT);

        session.runTo(program, "checkpoint", 0);
        session.thread = wanderer;
        session.show("parked with status " + wanderer.status());
        session.runTo(program, "wander", 4);

        MonitorContendedEnterRequest contention = session.requests.createMonitorContendedEnterRequest();
        contention.addClassFilter(program);
        ObjectReference lock = (ObjectReference) program.getValue(program.fieldByName("LOCK"));
        contention.enable();
        while (!session.next(MonitorContendedEnterEvent.class).monitor().equals(lock)) {}
        contention.disable();
        program.setValue(program.fieldByName("contentionSeen"), session.vm.mirrorOf(true));
        ThreadReference rival = session.thread;
        System.out.println(rival.name() + " contends");
        session.runTo(program, "checkpoint", 0);
        System.out.println(lock.equals(rival.currentContendedMonitor()) + " " + lock.owningThread().name()
                + " " + session.thread.ownedMonitorsAndFrames().get(0).stackDepth());
        MonitorWaitedRequest waited = session.requests.createMonitorWaitedRequest();
        waited.addThreadFilter(session.thread);
        System.out.println("timed out: " + session.once(waited, MonitorWaitedEvent.class).timedout());
        System.out.println(session.vm.topLevelThreadGroups().get(0).name() + " " + session.vm.allModules().contains(program.module()));
        session.finish();
    }
}
