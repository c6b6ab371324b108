package jdk.internal.misc;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.util.Arrays;
import jdk.internal.util.StaticProperty;

/** Puts Weft and a start-up image into what jlink makes: see api/jlink.c. Its types are out of sight here. */
final class WeftLinker {
    private static final Path HOME = Path.of(StaticProperty.javaHome());
    private static final String VM = "lib/server/libjvm.so";
    /** As far as the machine's type. */
    private static final int ELF_IDENTITY_SIZE = 20;

    private WeftLinker() {}

    /** Without jmods, jlink copies the home's own files, and insists that they are as the JDK had them. */
    static int mayDiffer(Object archive, String file) {
        if (!Files.exists(HOME.resolve(file))) {
            throw new UncheckedIOException(new IOException(HOME.resolve(file) + " is not part of a Weft home"));
        }
        return file.equals(VM) ? 1 : -1;
    }

    /** All files have been written, and no plug-in has yet run the new runtime. */
    static Object completeRuntime(Object plugins) throws IOException, ReflectiveOperationException {
        Field builder = plugins.getClass().getDeclaredField("imageBuilder");
        builder.setAccessible(true);
        Object image = call(builder.get(plugins), "getExecutableImage");
        Path runtime = (Path) call(image, "getHome");
        if (Files.exists(runtime.resolve(VM)) && Arrays.equals(platformOf(runtime), platformOf(HOME))) {
            install(runtime);
            makeImage(runtime);
        }
        return image;
    }

    private static Object call(Object receiver, String name) throws ReflectiveOperationException {
        Method method = receiver.getClass().getMethod(name);
        method.setAccessible(true);
        return method.invoke(receiver);
    }

    /** A runtime for another platform, linked from that platform's jmods, keeps its own VM. */
    private static byte[] platformOf(Path home) throws IOException {
        try (InputStream in = Files.newInputStream(home.resolve("lib/libjava.so"))) {
            return in.readNBytes(ELF_IDENTITY_SIZE);
        }
    }

    private static void install(Path runtime) throws IOException {
        for (String file : new String[] {VM, "lib/server/startup.record", "lib/server/library.path"}) {
            Files.copy(HOME.resolve(file), runtime.resolve(file), StandardCopyOption.REPLACE_EXISTING);
        }
        // The libraries that a home has gathered from beside its JDK, and no module lists.
        try (DirectoryStream<Path> libraries = Files.newDirectoryStream(HOME.resolve("lib"), "lib*.so.*")) {
            for (Path library : libraries) {
                Files.copy(library, runtime.resolve(HOME.relativize(library)), StandardCopyOption.REPLACE_EXISTING);
            }
        }
        // So that a build does not take it for a stock JDK.
        Files.writeString(runtime.resolve("release"), "JVM_VARIANT=\"Weft\"\n", StandardOpenOption.APPEND);
    }

    /** jpackage's runtimes have no launcher, so one is lent. It finds the runtime from its own path. */
    private static void makeImage(Path runtime) throws IOException {
        Path folder = Files.createTempDirectory(runtime, "bin");
        Path launcher = Files.copy(HOME.resolve("bin/java"), folder.resolve("java"));
        try {
            ProcessBuilder command = new ProcessBuilder(launcher.toAbsolutePath().toString(), "-Xshare:dump");
            command.environment().clear();
            Process dump = command.redirectErrorStream(true).start();
            String output = new String(dump.getInputStream().readAllBytes());
            if (dump.onExit().join().exitValue() != 0) {
                throw new IOException("Weft cannot make a start-up image for this runtime: " + output);
            }
        } finally {
            Files.delete(launcher);
            Files.delete(folder);
        }
    }
}
