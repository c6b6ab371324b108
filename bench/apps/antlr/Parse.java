import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Random;
import org.antlr.v4.Tool;
import org.antlr.v4.runtime.CharStreams;
import org.antlr.v4.runtime.CommonTokenStream;
import org.antlr.v4.runtime.ParserInterpreter;
import org.antlr.v4.tool.Grammar;

public class Parse {
    private static final String GRAMMAR = """
            grammar Small;
            file: statement* EOF;
            statement: type NAME ('=' value)? ';' | value '=' value ';' | value ';' | '{' statement* '}'
                | 'if' '(' value ')' statement ('else' statement)? | 'while' '(' value ')' statement;
            type: NAME ('<' type (',' type)* '>')? ('[' ']')*;
            value: value '.' NAME | value '[' value ']' | value '(' (value (',' value)*)? ')' | '(' type ')' value
                | '!' value | value ('*' | '/') value | value ('+' | '-') value | value ('<' | '>' | '==') value
                | <assoc=right> value '?' value ':' value | '(' value ')' | NAME | NUMBER;
            NAME: [a-zA-Z] [a-zA-Z0-9]*;
            NUMBER: [0-9]+;
            SPACE: [ \\n]+ -> skip;
            """;
    private static final String[] STATEMENTS = {"V;", "n = V;", "Map<K, List<T>>[] n = V;", "if (V) S else S", "while (V) S", "{ S S }"};
    private static final String[] VALUES = {"n", "42", "V + V", "V * V", "(V < V)", "n.m(V, V)", "n[V]", "(T) n", "V ? V : V"};
    private static final Random RANDOM = new Random(3);

    private static void write(StringBuilder text, String[] shapes, int depth) {
        for (char c : shapes[RANDOM.nextInt(depth == 0 ? 2 : shapes.length)].toCharArray()) {
            switch (c) {
                case 'S' -> write(text, STATEMENTS, depth - 1);
                case 'V' -> write(text, VALUES, shapes == VALUES ? depth - 1 : 2);
                default -> text.append(c);
            }
        }
    }

    public static void main(String[] args) throws Exception {
        Files.writeString(Path.of("Small.g4"), GRAMMAR);
        new Tool(new String[] {"-visitor", "Small.g4"}).processGrammarsOnCommandLine();
        System.out.println(Files.readAllLines(Path.of("SmallParser.java")).size() + " lines generated");

        StringBuilder text = new StringBuilder();
        for (int i = 0; i < 1500; i++) {
            write(text, STATEMENTS, 2);
        }
        Grammar grammar = new Grammar(GRAMMAR);
        ParserInterpreter parser = grammar.createParserInterpreter(
                new CommonTokenStream(grammar.createLexerInterpreter(CharStreams.fromString(text.toString()))));
        String tree = parser.parse(grammar.getRule("file").index).toStringTree(parser);
        System.out.println(parser.getNumberOfSyntaxErrors() + " errors, tree " + tree.length() + " " + tree.hashCode());
    }
}
