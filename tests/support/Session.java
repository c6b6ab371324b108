import com.sun.jdi.*;
import com.sun.jdi.connect.Connector;
import com.sun.jdi.connect.ListeningConnector;
import com.sun.jdi.event.*;
import com.sun.jdi.request.*;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;

/** A debugger for a second VM like this one, which it starts and reaches through the loopback interface. */
final class Session {
    final VirtualMachine vm;
    final EventRequestManager requests;
    ThreadReference thread;

    private final Process process;
    private final Deque<Event> waiting = new ArrayDeque<>();

    Session(Class<?> main, String... flags) throws Exception {
        ListeningConnector connector = Bootstrap.virtualMachineManager().listeningConnectors().stream()
                .filter(each -> each.name().endsWith("SocketListen")).findFirst().orElseThrow();
        Map<String, Connector.Argument> arguments = connector.defaultArguments();
        arguments.get("localAddress").setValue("127.0.0.1");
        arguments.get("timeout").setValue("100000");
        String address = connector.startListening(arguments);
        List<String> command = new ArrayList<>(List.of(System.getProperty("java.home") + "/bin/java"));
        command.addAll(Agents.ownFlags());
        command.addAll(List.of(flags));
        command.addAll(List.of("-agentlib:jdwp=transport=dt_socket,address=127.0.0.1" + address.substring(address.lastIndexOf(':')),
                "-cp", System.getProperty("java.class.path"), main.getName()));
        process = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT).start();
        Runtime.getRuntime().addShutdownHook(new Thread(process::destroyForcibly));
        vm = connector.accept(arguments);
        connector.stopListening(arguments);
        requests = vm.eventRequestManager();
        vm.eventQueue().remove();
    }

    /** Runs to the next event of that kind, or takes one that came with the last. */
    <E extends Event> E next(Class<E> kind) throws InterruptedException {
        while (true) {
            if (waiting.isEmpty()) {
                vm.resume();
                waiting.addAll(vm.eventQueue().remove());
            }
            Event event = waiting.remove();
            if (kind.isInstance(event)) {
                thread = event instanceof LocatableEvent at ? at.thread() : thread;
                return kind.cast(event);
            }
        }
    }

    <E extends Event> E once(EventRequest request, Class<E> kind) throws InterruptedException {
        request.enable();
        E event = next(kind);
        requests.deleteEventRequest(request);
        return event;
    }

    ClassType awaitClass(Class<?> type) throws InterruptedException {
        ClassPrepareRequest request = requests.createClassPrepareRequest();
        request.addClassFilter(type.getName());
        return (ClassType) once(request, ClassPrepareEvent.class).referenceType();
    }

    /** Runs to the nth line of a method, from 0. */
    void runTo(ReferenceType type, String method, int line) throws Exception {
        once(requests.createBreakpointRequest(type.methodsByName(method).get(0).allLineLocations().get(line)), BreakpointEvent.class);
        show("breakpoint");
    }

    void step(int depth) throws Exception {
        StepRequest request = requests.createStepRequest(thread, StepRequest.STEP_LINE, depth);
        for (String library : List.of("java.*", "jdk.*", "sun.*")) {
            request.addClassExclusionFilter(library);
        }
        once(request, StepEvent.class);
        show("step " + depth);
    }

    static String describe(Object value) {
        return String.valueOf(value).replaceAll(", id=\\d+| ?\\(id=\\d+\\)|/0x\\w+", "");
    }

    /** The program's own frames, with their variables. */
    void show(String label) throws Exception {
        System.out.println(label + " in " + thread.name());
        for (StackFrame frame : thread.frames()) {
            Method method = frame.location().method();
            if (method.declaringType().classLoader() == null || method.declaringType().name().contains("$$")) {
                continue;
            }
            StringBuilder line = new StringBuilder("    " + (method.isObsolete() ? "obsolete" : method.name() + ":" + frame.location().lineNumber()));
            for (LocalVariable variable : method.isObsolete() ? List.<LocalVariable>of() : frame.visibleVariables()) {
                line.append(' ').append(variable.name()).append('=').append(describe(frame.getValue(variable)));
            }
            System.out.println(line);
        }
    }

    void set(String variable, Value value) throws Exception {
        StackFrame frame = thread.frame(0);
        frame.setValue(frame.visibleVariableByName(variable), value);
    }

    /** Lets the program end, and gives what it printed. */
    String output() throws Exception {
        next(VMDeathEvent.class);
        return new String(process.getInputStream().readAllBytes());
    }

    void finish() throws Exception {
        System.out.println(output() + "exit " + process.waitFor());
    }
}
