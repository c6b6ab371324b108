// modes: default
// flags: -Djdk.attach.allowAttachSelf -Djava.rmi.server.hostname=127.0.0.1
import com.sun.tools.attach.VirtualMachine;
import java.util.Arrays;
import javax.management.MBeanOperationInfo;
import javax.management.MBeanServerConnection;
import javax.management.ObjectName;
import javax.management.RuntimeMBeanException;
import javax.management.remote.JMXConnector;
import javax.management.remote.JMXConnectorFactory;
import javax.management.remote.JMXServiceURL;

/** As jconsole does: attaches, starts the JMX agent, connects over loopback, and runs diagnostic commands. */
public class RemoteCommands {
    static String run(MBeanServerConnection server, ObjectName bean, String operation, String... arguments)
            throws Exception {
        return (String) server.invoke(bean, operation, new Object[] {arguments}, new String[] {"[Ljava.lang.String;"});
    }

    public static void main(String[] arguments) throws Exception {
        VirtualMachine vm = VirtualMachine.attach(Long.toString(ProcessHandle.current().pid()));
        System.out.println(vm.getSystemProperties().getProperty("java.rmi.server.hostname"));
        System.out.println(vm.getAgentProperties().getProperty("sun.java.command"));
        try (JMXConnector connector = JMXConnectorFactory.connect(new JMXServiceURL(vm.startLocalManagementAgent()))) {
            MBeanServerConnection server = connector.getMBeanServerConnection();
            ObjectName bean = new ObjectName("com.sun.management:type=DiagnosticCommand");
            System.out.println(Arrays.stream(server.getMBeanInfo(bean).getOperations()).map(MBeanOperationInfo::getName)
                    .filter(name -> name.matches("gcRun|gcHeapInfo|threadPrint|vmVersion")).toList());
            System.out.println(run(server, bean, "threadPrint", "-l").contains("at RemoteCommands.main("));
            System.out.println(run(server, bean, "gcClassHistogram", "-all").contains("java.lang.String (java.base@"));
            try {
                run(server, bean, "threadPrint", "-nonsense");
            } catch (RuntimeMBeanException e) {
                System.out.println(e.getCause());
            }
        }
        vm.detach();
    }
}
