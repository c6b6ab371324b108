// flags: -Dplain=1 -Dplain=2 -Dempty -Dsign=a=b -Xss2m -ea:LaunchProperties -XX:+UseSerialGC
// flags: -XX:ActiveProcessorCount=3 -XX:AutoBoxCacheMax=1000 -XX:MaxDirectMemorySize=1m -XX:MaxRAMPercentage=12.5
// flags: --add-opens java.base/java.util=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED
// flags: --limit-modules java.management --add-modules java.logging
import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** What launch options do, as a program sees it. */
public class LaunchProperties {
    public static void main(String[] arguments) {
        for (String key : List.of("plain", "empty", "sign", "java.vm.specification.version", "java.library.path",
                "sun.java.command", "jdk.module.addopens.0")) {
            System.out.println(key + "=" + System.getProperty(key));
        }
        System.out.println(Runtime.Version.parse(System.getProperty("java.vm.version")).feature());
        System.out.println(Files.exists(Path.of(System.getProperty("java.home"), "bin", "java")));
        List<String> given = ManagementFactory.getRuntimeMXBean().getInputArguments();
        System.out.println(given.subList(given.indexOf("-Dplain=1"), given.size()));

        System.out.println(Runtime.getRuntime().availableProcessors());
        System.out.println(Integer.valueOf(1000) == Integer.valueOf(1000));
        System.out.println(LaunchProperties.class.desiredAssertionStatus());
        for (String name : List.of("java.util", "java.io", "java.net")) {
            System.out.println(Object.class.getModule().isOpen(name, LaunchProperties.class.getModule()));
        }
        System.out.println(ModuleLayer.boot().modules().stream().map(Module::getName).sorted().toList());
        try {
            ByteBuffer.allocateDirect(2 << 20);
        } catch (OutOfMemoryError e) {
            System.out.println(e.getMessage().replaceAll("allocated: \\d+", ""));
        }
    }
}
