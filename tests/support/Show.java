/** Prints what an expression gives or throws. */
final class Show {
    interface Expression {
        Object evaluate() throws Throwable;
    }

    interface Statement {
        void execute() throws Throwable;
    }

    private Show() {}

    static void value(String label, Expression expression) {
        String text;
        try {
            text = java.util.Arrays.deepToString(new Object[] {expression.evaluate()});
        } catch (Throwable thrown) {
            text = "throws ".concat(thrown.toString());
        }
        System.out.println(label.concat(": ").concat(text));
    }

    static void effect(String label, Statement statement) {
        value(label, () -> {
            statement.execute();
            return "done";
        });
    }
}
