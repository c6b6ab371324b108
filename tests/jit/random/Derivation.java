import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Random;

/**
 * One random walk through the grammar. An alternative that turns out not to fit, for want of a variable or because it
 * would run too long, is taken back and another is tried.
 */
final class Derivation {
    /** The most runs of a statement for each of the program, as %[repeat] estimates them. */
    private static final int MAX_REPEATS = 600;
    private static final int[] EMPHASES = {0, 0, 1, 1, 1, 2, 6};

    /** Serves for the variables in scope, by kind, and for the bindings, by letter. */
    private record Names(String key, String text, Names outer) {}

    private record Scope(Names variables, int repeats, Scope outer) {}

    private final Grammar grammar;
    private final Random random;
    private final StringBuilder text = new StringBuilder();
    /** Each program neglects some alternatives and favours others, so that rare mixtures come up. */
    private final int[] emphasis;
    private Scope scope = new Scope(null, 1, null);
    private int freshNames;

    private Derivation(Grammar grammar, long seed) {
        this.grammar = grammar;
        random = new Random(new Random(seed).nextLong());
        emphasis = new int[grammar.alternativeCount];
        Arrays.setAll(emphasis, _ -> EMPHASES[random.nextInt(EMPHASES.length)]);
    }

    static String program(Grammar grammar, long seed) {
        Derivation derivation = new Derivation(grammar, seed);
        if (!derivation.expand("program", 1, new Names("P", "P" + seed, null))) {
            throw new IllegalStateException("no program for seed " + seed);
        }
        return layOut(derivation.text);
    }

    /** `room` is about how many more rules may be expanded within this one. */
    private boolean expand(String rule, int room, Names bindings) {
        List<Grammar.Alternative> untried = new ArrayList<>(grammar.rules.get(rule));
        if (room <= 0 && untried.stream().anyMatch(Grammar.Alternative::leaf)) {
            untried.removeIf(alternative -> !alternative.leaf());
        }
        int start = text.length();
        Scope before = scope;
        while (!untried.isEmpty()) {
            if (follow(draw(untried, room), room, bindings)) {
                return true;
            }
            text.setLength(start);
            scope = before;
        }
        return false;
    }

    private Grammar.Alternative draw(List<Grammar.Alternative> untried, int room) {
        int[] weights = untried.stream()
                .mapToInt(each -> 1 + each.weight() * emphasis[each.index()] * (each.leaf() && room > 3 ? 8 : 32))
                .toArray();
        int index = 0;
        for (int rest = random.nextInt(Arrays.stream(weights).sum()); rest >= weights[index]; index++) {
            rest -= weights[index];
        }
        return untried.remove(index);
    }

    private boolean follow(Grammar.Alternative alternative, int room, Names bindings) {
        long parts = alternative.tokens().stream().filter(token -> token.form() == Grammar.Form.RULE && !token.words()[0].equals("fresh")).count();
        int share = (room - 1) / (int) Math.max(1, parts);
        for (Grammar.Token token : alternative.tokens()) {
            String[] words = token.words();
            int start = text.length();
            switch (token.form()) {
                case TEXT -> text.append(words[0]);
                case BOUND -> text.append(substitute("<" + words[0] + ">", bindings));
                case CHOICE -> text.append(words[random.nextInt(words.length)]);
                case RANGE -> text.append(random.nextInt(Integer.parseInt(words[0]), Integer.parseInt(words[1]) + 1));
                case OPEN -> {
                    text.append('{');
                    scope = new Scope(scope.variables, scope.repeats, scope);
                }
                case CLOSE -> {
                    text.append('}');
                    scope = scope.outer;
                }
                case RULE -> {
                    if (words[0].equals("fresh")) {
                        text.append('v').append(freshNames++);
                    } else if (!expand(substitute(words[0], bindings), share, bindings)) {
                        return false;
                    }
                }
                case VARIABLE -> {
                    if (!useVariable(substitute(words[0], bindings))) {
                        return false;
                    }
                }
                case DIRECTIVE -> {
                    switch (words[0]) {
                        case "room" -> share = Integer.parseInt(words[1]);
                        case "let" -> bindings = new Names(words[1], words[2 + random.nextInt(words.length - 2)], bindings);
                        default -> scope = changeScope(words, bindings);
                    }
                    if (scope.repeats > MAX_REPEATS) {
                        return false;
                    }
                }
            }
            if (token.binding() != null) {
                bindings = new Names(token.binding(), text.substring(start), bindings);
            }
        }
        return true;
    }

    private Scope changeScope(String[] words, Names bindings) {
        Names variables = scope.variables;
        int repeats = scope.repeats;
        switch (words[0]) {
            case "declare" -> variables = new Names(substitute(words[1], bindings), substitute(words[2], bindings), variables);
            case "hide" -> variables = without(variables, List.of(words).subList(1, words.length));
            case "repeat" -> repeats *= Integer.parseInt(words[1]);
            default -> throw new IllegalArgumentException("no directive " + words[0]);
        }
        return new Scope(variables, repeats, scope.outer);
    }

    private static Names without(Names variables, List<String> kinds) {
        if (variables == null || kinds.isEmpty()) {
            return null;
        }
        Names rest = without(variables.outer, kinds);
        return kinds.contains(variables.key) ? rest : new Names(variables.key, variables.text, rest);
    }

    /** Prefers the newest. */
    private boolean useVariable(String kind) {
        String chosen = null;
        for (Names variable = scope.variables; variable != null; variable = variable.outer) {
            if (variable.key.equals(kind)) {
                chosen = variable.text;
                if (random.nextInt(5) < 2) {
                    break;
                }
            }
        }
        text.append(chosen);
        return chosen != null;
    }

    private static String substitute(String name, Names bindings) {
        for (; name.contains("<") && bindings != null; bindings = bindings.outer) {
            String placeholder = "<" + bindings.key + ">";
            if (name.equals(placeholder)) {
                return bindings.text;
            }
            name = name.replace(placeholder, bindings.text);
        }
        return name;
    }

    /** A line for each statement, so that line numbers tell them apart and lines can be cut out. */
    private static String layOut(CharSequence flat) {
        StringBuilder lines = new StringBuilder();
        Deque<Character> open = new ArrayDeque<>();
        boolean lineEnded = true;
        int depth = 0;
        for (int i = 0; i < flat.length(); i++) {
            char c = flat.charAt(i);
            if (c == '(' || c == '{') {
                open.push(c);
            } else if (c == ')' || c == '}') {
                open.pop();
            }
            depth -= c == '}' ? 1 : 0;
            if (lineEnded && c == ' ') {
                continue;
            }
            lines.append(lineEnded ? "  ".repeat(depth) : "").append(c);
            depth += c == '{' ? 1 : 0;
            lineEnded = c == '{' || c == '}' || c == ';' && (open.isEmpty() || open.peek() == '{');
            lines.append(lineEnded ? "\n" : "");
        }
        return lines.toString();
    }
}
