/* Reads a file of suppressions for -Xrace, and matches a name against each kind. */
#include "harness.h"

#include "check/suppress.c" /* NOLINT(bugprone-suspicious-include): for its static functions */

void fuzz(Thread *self, Bytes input)
{
    file_contents = input;
    free((char *)suppressions_read("suppressions"));
    for (SuppressionKind kind = 0; kind < SUPPRESSION_KINDS; kind++) {
        is_listed(kind, format_string("com.example.Account$Entry.balance"));
        VECTOR_FOR_EACH (pattern, &patterns[kind]) {
            VM_CHECK(**pattern && !strchr(*pattern, '#'), "a pattern is neither empty nor a comment");
            free(*pattern);
        }
        vector_free(&patterns[kind]);
    }
}
