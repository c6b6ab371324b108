#include "classfile/compile_commands.h"

#include "base/options.h"
#include "base/text.h"

#include <errno.h>
#include <fnmatch.h>
#include <string.h>

typedef struct Rule {
    CompileCommand command;
    const char *holder, *name; /* patterns */
    const char *descriptor;    /* how it begins */
} Rule;

static VECTOR(Rule) rules;

#define SEPARATORS ", \t"

/* As in java.lang.String::indexOf, java/lang/String.indexOf(I) or "java/lang/String indexOf". */
static bool parse_pattern(char *text, Rule *rule)
{
    char *parenthesis = strchrnul(text, '(');
    rule->descriptor = strndup(parenthesis, strcspn(parenthesis, SEPARATORS));
    *parenthesis = '\0';
    char *colons = strstr(text, "::"), *end = colons ?: strrchr(text, '.') ?: strpbrk(text, SEPARATORS);
    if (!end)
        return false;
    *end = '\0';
    rule->holder = text;
    rule->name = strtok_r(end + (colons ? 2 : 1), SEPARATORS, &(char *){0});
    for (char *dot = text; (dot = strchr(dot, '.'));)
        *dot = '/';
    return *text && rule->name;
}

static void say_once_that_it_is_missing(const char *word)
{
    static bool has_said;
    if (!exchange(&has_said, true))
        options_warn("CompileCommand=%s has no effect; only dontinline, exclude and blackhole do.", word);
}

static const char *take_line(char *line)
{
    char *rest, *word = strtok_r(line, SEPARATORS, &rest);
    if (!word || *word == '#' || !strcasecmp(word, "quiet") || !strcasecmp(word, "inline"))
        return NULL;
    Rule rule = {.command = !strcasecmp(word, "dontinline")  ? COMMAND_DONT_INLINE
                            : !strcasecmp(word, "exclude")   ? COMMAND_EXCLUDE
                            : !strcasecmp(word, "blackhole") ? COMMAND_BLACKHOLE
                                                             : 0};
    if (!rule.command)
        say_once_that_it_is_missing(word);
    else if (parse_pattern(rest + strspn(rest, SEPARATORS), &rule))
        vector_push(&rules, rule);
    else
        return format_string("CompileCommand=%s needs a method, as in %s,java.lang.String::indexOf", word,
                             word);
    return NULL;
}

/* Keeps the text. */
static const char *take_lines(char *text)
{
    const char *error = NULL;
    while (text && !error)
        error = take_line(strsep(&text, "\r\n"));
    return error;
}

const char *compile_commands_init(void)
{
    char *from_file = options.CompileCommandFile ? read_text_file(options.CompileCommandFile) : NULL;
    if (options.CompileCommandFile && !from_file)
        options_warn("Cannot read %s: %s.", options.CompileCommandFile, strerror(errno));
    return take_lines(from_file)
               ?: take_lines(options.CompileCommand ? strdup(options.CompileCommand) : NULL);
}

bool method_is_commanded(const Method *method, u32 commands)
{
    VECTOR_FOR_EACH (rule, &rules)
        if (rule->command & commands && !fnmatch(rule->name, method->name->text, 0) &&
            !fnmatch(rule->holder, method->holder->name->text, 0) &&
            !strncmp(rule->descriptor, method->descriptor->text, strlen(rule->descriptor)))
            return true;
    return false;
}
