import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;

/**
 * Compiles many tests with one warm javac, but each by itself, so that their class names cannot clash and an
 * error in one fails no other. A line of input is an output folder and javac's arguments, separated by tabs.
 * If compiling fails, the folder gets a file named "errors".
 */
public class CompileEach {
    public static void main(String[] args) throws IOException {
        ToolProvider javac = ToolProvider.findFirst("javac").orElseThrow();
        for (String job : new BufferedReader(new InputStreamReader(System.in)).readAllLines()) {
            String[] arguments = ("-d\t" + job).split("\t");
            StringWriter messages = new StringWriter();
            PrintWriter writer = new PrintWriter(messages);
            if (javac.run(writer, writer, arguments) != 0) {
                Files.writeString(Path.of(arguments[1], "errors"), messages.toString());
            }
        }
    }
}
