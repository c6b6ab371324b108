package java.lang;

import jdk.internal.vm.annotation.Stable;

/** The fixed text of one string concatenation. The VM makes and reads it: see link/shortcuts/concatenation.c. */
final class WeftConcat {
    /** What comes before each value, and after the last. */
    @Stable
    String[] constants;

    /** The length of all but the last constant, and the coder of all, as {@link StringConcatHelper#mix} has them. */
    @Stable
    long measure;

    private WeftConcat() {}
}
