import com.sun.tools.attach.VirtualMachine;
import java.io.File;
import java.io.FileOutputStream;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;

/** For tests that are their own Java agent, or start a second VM like their own. */
final class Agents {
    private Agents() {}

    /** A jar with nothing but a manifest, since the agent is on the class path. */
    static String jarFor(Class<?> agent) throws IOException {
        Manifest manifest = new Manifest();
        Attributes attributes = manifest.getMainAttributes();
        attributes.put(Attributes.Name.MANIFEST_VERSION, "1.0");
        attributes.putValue("Premain-Class", agent.getName());
        attributes.putValue("Agent-Class", agent.getName());
        for (String ability : List.of("Redefine-Classes", "Retransform-Classes", "Set-Native-Method-Prefix")) {
            attributes.putValue("Can-" + ability, "true");
        }
        File file = File.createTempFile("agent", ".jar");
        file.deleteOnExit();
        new JarOutputStream(new FileOutputStream(file), manifest).close();
        return file.getPath();
    }

    /** Needs -Djdk.attach.allowAttachSelf. */
    static void attach(Class<?> agent, String options) throws Exception {
        VirtualMachine self = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        self.loadAgent(jarFor(agent), options);
        self.detach();
    }

    static List<String> ownFlags() {
        return ManagementFactory.getRuntimeMXBean().getInputArguments();
    }
}
