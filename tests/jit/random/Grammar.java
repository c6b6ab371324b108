import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The rules of java.grammar, whose first lines explain the notation. */
final class Grammar {
    enum Form { TEXT, RULE, VARIABLE, CHOICE, RANGE, BOUND, DIRECTIVE, OPEN, CLOSE }

    /** What it produces is also given the name `binding`, unless that is null. */
    record Token(Form form, String[] words, String binding) {}

    record Alternative(int index, int weight, boolean leaf, List<Token> tokens) {}

    private static final Pattern ALTERNATIVE = Pattern.compile(" +(\\d+)(\\.?) +(.*)");
    private static final Pattern TOKEN = Pattern.compile("(?:\\$(?<binding>[A-Z])=)?(?:"
            + "\\$(?<BOUND>[A-Z])|\\$(?<RULE>(?:[a-z]|<[A-Z]>)(?:\\w|<[A-Z]>)*)|@(?<VARIABLE>(?:\\w|<[A-Z]>)+)"
            + "|`(?<CHOICE>[^`]*)`|\\$\\[(?<RANGE>[^]]*)]|%\\[(?<DIRECTIVE>[^]]*)]|(?<OPEN>\\{)|(?<CLOSE>})"
            + "|(?<TEXT>.[^$@`%{}]*))");

    final Map<String, List<Alternative>> rules = new HashMap<>();
    int alternativeCount;

    Grammar(Path file) throws IOException {
        List<Alternative> rule = null;
        for (String line : Files.readString(file).replaceAll("\n {8,}", " ").split("\n")) {
            Matcher alternative = ALTERNATIVE.matcher(line);
            if (alternative.matches()) {
                rule.add(new Alternative(alternativeCount++, Integer.parseInt(alternative.group(1)),
                        !alternative.group(2).isEmpty(), tokens(alternative.group(3))));
            } else if (line.matches("\\w+:")) {
                rules.put(line.replace(":", ""), rule = new ArrayList<>());
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                throw new IOException("neither a rule nor an alternative: " + line);
            }
        }
    }

    private static List<Token> tokens(String text) {
        List<Token> tokens = new ArrayList<>();
        for (Matcher token = TOKEN.matcher(text); token.find();) {
            for (Form form : Form.values()) {
                String content = token.group(form.name());
                if (content != null) {
                    String[] words = form == Form.TEXT ? new String[] {content} : content.split(" ");
                    tokens.add(new Token(form, words, token.group("binding")));
                }
            }
        }
        return tokens;
    }
}
