// flags: -XX:+UnlockDiagnosticVMOptions -XX:+BytecodeVerificationLocal --add-modules=ALL-SYSTEM
// modes: default
import java.io.IOException;
import java.net.URI;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;

/**
 * Checks the format of sound classes and verifies them, the boot loader's too, and prints those that fail. The
 * arguments are jars, or folders of the JDK's image such as /modules.
 */
public class LinkEverything {
    static int linked;

    static void link(String file, ClassLoader loader) {
        if (!file.endsWith(".class") || file.endsWith("module-info.class"))
            return;
        String name = file.substring(0, file.length() - ".class".length()).replace('/', '.');
        try {
            Verdict.link(Class.forName(name, false, loader));
            linked++;
        } catch (ClassNotFoundException | LinkageError | SecurityException error) {
            System.out.println(name + " " + Verdict.describe(error));
        }
    }

    static void linkJar(String path) throws IOException {
        URL[] urls = {Path.of(path).toUri().toURL()};
        try (var jar = new ZipFile(path); var loader = new URLClassLoader(urls, ClassLoader.getPlatformClassLoader())) {
            for (ZipEntry entry : Collections.list(jar.entries()))
                link(entry.getName(), loader);
        }
    }

    static void linkImage(String folder) throws IOException {
        try (var files = Files.walk(FileSystems.getFileSystem(URI.create("jrt:/")).getPath(folder))) {
            for (Path file : files.filter(Files::isRegularFile).sorted().toList())
                link(file.subpath(2, file.getNameCount()).toString(), ClassLoader.getSystemClassLoader());
        }
    }

    public static void main(String[] args) throws IOException {
        for (String source : args.length > 0 ? args : new String[] {"/modules/java.base/java/util"}) {
            if (source.endsWith(".jar"))
                linkJar(source);
            else
                linkImage(source);
        }
        System.out.println(linked + " linked");
    }
}
