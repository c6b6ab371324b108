/* suppress.c: the file that -Xrace:suppress names. Each line is a kind, a colon and a pattern. */
#include "check/report.h"

#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <fnmatch.h>

typedef enum SuppressionKind {
    SUPPRESS_CLASS,
    SUPPRESS_FIELD,
    SUPPRESS_METHOD,
    SUPPRESSION_KINDS
} SuppressionKind;

static const char *const kind_names[SUPPRESSION_KINDS] = {"class", "field", "method"};
static VECTOR(char *) patterns[SUPPRESSION_KINDS];

static char *trim(char *text)
{
    while (isspace((u8)*text))
        text++;
    for (char *end = text + strlen(text); end > text && isspace((u8)end[-1]);)
        *--end = '\0';
    return text;
}

static bool add_line(char *line)
{
    char *pattern = trim(strsep(&line, "#"));
    if (!*pattern)
        return true;
    const char *kind_name = trim(strsep(&pattern, ":"));
    for (u32 kind = 0; pattern && *(pattern = trim(pattern)) && kind < SUPPRESSION_KINDS; kind++) {
        if (strcmp(kind_name, kind_names[kind]) == 0) {
            vector_push(&patterns[kind], format_string("%s", pattern));
            return true;
        }
    }
    return false;
}

/* A line ends in LF, CRLF or CR. */
static char *add_lines(char *text, const char *path)
{
    for (u32 number = 1; text; number++) {
        bool ends_in_pair = !strncmp(text + strcspn(text, "\r\n"), "\r\n", 2);
        if (!add_line(strsep(&text, "\r\n")))
            return format_string(
                "-Xrace: %s, line %u: expected class:PATTERN, field:PATTERN or method:PATTERN", path, number);
        if (ends_in_pair)
            text++;
    }
    return NULL;
}

const char *suppressions_read(const char *path)
{
    AUTO_FREE char *text = read_text_file(path);
    if (text)
        return add_lines(text, path);
    return errno == EILSEQ ? format_string("-Xrace: %s is in UTF-16; save it as UTF-8", path)
                           : format_string("-Xrace: cannot read %s: %s", path, strerror(errno));
}

/* Frees the name. */
static bool is_listed(SuppressionKind kind, char *name)
{
    bool found = false;
    VECTOR_FOR_EACH (pattern, &patterns[kind])
        found = found || fnmatch(*pattern, name, FNM_NOESCAPE) == 0;
    free(name);
    return found;
}

static bool is_stack_listed(const ReportedStack *stack)
{
    for (u32 index = 0; index < stack->count; index++) {
        const Site *frame = stack->frames[index];
        if (is_listed(SUPPRESS_METHOD, frame_method_name(frame)) ||
            (index <= stack->caller && is_listed(SUPPRESS_CLASS, name_with_dots(frame->source->class_name))))
            return true;
    }
    return false;
}

bool report_is_suppressed(const Report *report)
{
    const Field *field = report->field;
    if (field && (is_listed(SUPPRESS_CLASS, name_with_dots(field->holder->name)) ||
                  is_listed(SUPPRESS_FIELD,
                            format_string("%s.%s", class_external_name(field->holder), field->name->text))))
        return true;
    return is_stack_listed(&report->parties[0].stack) || is_stack_listed(&report->parties[1].stack);
}
