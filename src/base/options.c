/* options.c: setting and listing the -XX options. */
#include "base/options.h"

#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

Options options = {
#define OPTION(type, name, initial, help) .name = initial,
#include "base/options.def"
#undef OPTION
};

const OptionInfo option_infos[OPTION_COUNT] = {
#define OPTION(type, name, initial, help) {#name, help, OPTION_TYPE_##type, offsetof(Options, name)},
#include "base/options.def"
#undef OPTION
};

/* Each name is followed by a space. */
static const char ignored_names[] =
#define IGNORED(subject, names) names " "
#include "base/ignored_options.def"
#undef IGNORED
    ;

enum { MAX_NAME = 64 };

static const bool is_fixed[OPTION_COUNT] = {
#define OPTION(type, name, initial, help)
#define FIXED(type, name, initial, help) [OPTION_INDEX_##name] = true,
#include "base/options.def"
#undef OPTION
};

static const bool is_writable[OPTION_COUNT] = {
#define OPTION(type, name, initial, help)
#define WRITABLE(type, name, initial, help) [OPTION_INDEX_##name] = true,
#include "base/options.def"
#undef OPTION
};

static bool was_set[OPTION_COUNT], was_changed[OPTION_COUNT];

static void *address_of(const OptionInfo *option)
{
    return (u8 *)&options + option->offset;
}

const OptionInfo *option_find(const char *name)
{
    for (const OptionInfo *option = option_infos; option < option_infos + OPTION_COUNT; option++) {
        if (!strcmp(option->name, name))
            return option;
    }
    return NULL;
}

bool option_was_set(const OptionInfo *option)
{
    return was_set[option - option_infos];
}

bool option_is_writable(const OptionInfo *option)
{
    return is_writable[option - option_infos];
}

bool option_was_changed(const OptionInfo *option)
{
    return was_changed[option - option_infos];
}

char *option_text(const OptionInfo *option)
{
    const void *value = address_of(option);
    switch (option->type) {
    case OPTION_TYPE_FLAG: return format_string("%s", *(const bool *)value ? "true" : "false");
    case OPTION_TYPE_NUMBER: return format_string("%" PRId64, *(const i64 *)value);
    case OPTION_TYPE_SIZE: return format_string("%" PRIu64, *(const u64 *)value);
    default: return format_string("%s", *(const char *const *)value ?: "");
    }
}

char *option_setting(const OptionInfo *option)
{
    if (option->type == OPTION_TYPE_FLAG)
        return format_string("-XX:%c%s", *(const bool *)address_of(option) ? '+' : '-', option->name);
    AUTO_FREE char *value = option_text(option);
    return format_string("-XX:%s=%s", option->name, value);
}

bool parse_size(const char *text, u64 *size)
{
    static const char suffixes[] = "kKmMgGtT";
    if (*text < '0' || *text > '9')
        return false;
    char *end;
    errno = 0;
    u64 number = strtoull(text, &end, strncasecmp(text, "0x", 2) ? 10 : 16);
    const char *suffix = *end ? strchr(suffixes, *end) : NULL;
    int shift = suffix ? 10 * (int)((suffix - suffixes) / 2 + 1) : 0;
    if (errno || end[suffix != NULL] || number > (u64)INT64_MAX >> shift)
        return false;
    *size = number << shift;
    return true;
}

bool parse_integer(const char *text, i64 *number)
{
    u64 magnitude;
    if (!parse_size(text + (*text == '-'), &magnitude))
        return false;
    *number = *text == '-' ? -(i64)magnitude : (i64)magnitude;
    return true;
}

/* Scripts write these as 75.0. They are kept to the nearest whole percent, but never rounded to none. */
static bool parse_percentage(const char *text, i64 *number)
{
    char *end;
    i64 whole = strtoll(text, &end, 10);
    const char *fraction = end + (*end == '.');
    if (*text < '0' || *text > '9' || whole > 100 || fraction[strspn(fraction, "0123456789")])
        return false;
    *number = MIN(MAX(whole + (*fraction >= '5'), 1), 100);
    return true;
}

static bool assign(const OptionInfo *option, const char *value)
{
    void *address = address_of(option);
    switch (option->type) {
    case OPTION_TYPE_FLAG: return false;
    case OPTION_TYPE_NUMBER:
        return (strstr(option->name, "Percentage") ? parse_percentage : parse_integer)(value, address);
    case OPTION_TYPE_SIZE: return parse_size(value, address);
    default: store_release((const char **)address, format_string("%s", value)); return true;
    }
}

char *option_change(const char *name, const char *value)
{
    const OptionInfo *option = option_find(name);
    if (!option || !option_is_writable(option))
        return format_string("flag '%s' cannot be changed", name);
    bool is_true = !strcmp(value, "true") || !strcmp(value, "1");
    if (option->type == OPTION_TYPE_FLAG && (is_true || !strcmp(value, "false") || !strcmp(value, "0")))
        store_relaxed((bool *)address_of(option), is_true);
    else if (!assign(option, value))
        return format_string("flag '%s' cannot be '%s'", name, value);
    was_set[option - option_infos] = was_changed[option - option_infos] = true;
    return NULL;
}

/* Copies the ignored name at `cursor`, and returns where the next begins; NULL after the last. */
static const char *next_ignored(const char *cursor, char name[MAX_NAME])
{
    int length = (int)strcspn(cursor, " ");
    snprintf(name, MAX_NAME, "%.*s", length, cursor);
    return length ? cursor + length + 1 : NULL;
}

static bool is_ignored(const char *name)
{
    char pattern[MAX_NAME];
    for (const char *cursor = ignored_names; (cursor = next_ignored(cursor, pattern));) {
        if (fnmatch(pattern, name, 0) == 0)
            return true;
    }
    return false;
}

/* Levenshtein's, blind to case. `known` is shorter than MAX_NAME. */
static size_t edit_distance(const char *given, const char *known)
{
    size_t row[MAX_NAME], length = strlen(known);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (; *given; given++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t replaced = diagonal + (strncasecmp(given, known + j - 1, 1) != 0);
            diagonal = row[j];
            row[j] = MIN(replaced, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

/* Leaves `nearest` empty if every name differs in more than a third of its letters. */
static void find_nearest(const char *name, char nearest[MAX_NAME])
{
    size_t best = strlen(name) / 3 + 1;
    const char *cursor = ignored_names;
    *nearest = '\0';
    for (size_t i = 0;; i++) {
        char candidate[MAX_NAME];
        if (i < OPTION_COUNT)
            snprintf(candidate, sizeof candidate, "%s", option_infos[i].name);
        else if (!(cursor = next_ignored(cursor, candidate)))
            return;
        size_t distance = edit_distance(name, candidate);
        if (distance < best && !strchr(candidate, '*')) {
            best = distance;
            strcpy(nearest, candidate);
        }
    }
}

static char *unrecognized(const char *name, const char *text, bool has_sign)
{
    if (!strcmp(name, "StartFlightRecording"))
        return format_string(
            "Weft has no Flight Recorder; -Xtimeline:FILE records threads, locks and pauses");
    char nearest[MAX_NAME];
    find_nearest(name, nearest);
    if (!*nearest)
        return format_string("Unrecognized VM option '%s'", text);
    const OptionInfo *option = option_find(nearest);
    bool flag = option ? option->type == OPTION_TYPE_FLAG : has_sign;
    return format_string("Unrecognized VM option '%s'\nDid you mean '%s%s%s'?", text, flag ? "(+/-)" : "",
                         nearest, flag ? "" : "=<value>");
}

char *options_set(const char *setting)
{
    bool has_sign = *setting == '+' || *setting == '-';
    const char *text = setting + has_sign, *equals = strchrnul(text, '=');
    char name[MAX_NAME];
    snprintf(name, sizeof name, "%.*s", (int)(equals - text), text);

    const OptionInfo *option = option_find(name);
    if (!option)
        return is_ignored(name) || options.IgnoreUnrecognizedVMOptions ? NULL
                                                                       : unrecognized(name, text, has_sign);
    if (option->type == OPTION_TYPE_FLAG && !has_sign)
        return format_string("Missing +/- setting for VM option '%s'", text);
    if (option->type != OPTION_TYPE_FLAG && has_sign)
        return format_string("Unexpected +/- setting in VM option '%s'", text);
    if (is_fixed[option - option_infos])
        return NULL;
    if (has_sign && !*equals)
        *(bool *)address_of(option) = *setting == '+';
    else if (!*equals || !assign(option, equals + 1))
        return format_string("Improperly specified VM option '%s'", text);
    was_set[option - option_infos] = true;
    return NULL;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp((*(const OptionInfo *const *)a)->name, (*(const OptionInfo *const *)b)->name);
}

void options_print(FILE *out)
{
    static const char type_names[][8] = {[OPTION_TYPE_FLAG] = "bool",
                                         [OPTION_TYPE_NUMBER] = "intx",
                                         [OPTION_TYPE_SIZE] = "size_t",
                                         [OPTION_TYPE_TEXT] = "ccstr"};
    const OptionInfo *sorted[OPTION_COUNT];
    for (size_t i = 0; i < OPTION_COUNT; i++)
        sorted[i] = &option_infos[i];
    qsort(sorted, OPTION_COUNT, sizeof(const OptionInfo *), compare_names);

    fputs("[Global flags]\n", out);
    for (size_t i = 0; i < OPTION_COUNT; i++) {
        char *value = option_text(sorted[i]);
        fprintf(out, "%9s %-40s = %-12s {product} %-14s %s\n", type_names[sorted[i]->type], sorted[i]->name,
                value, option_was_set(sorted[i]) ? "{command line}" : "{default}", sorted[i]->help);
        free(value);
    }
    fflush(out);
}
