/* options.c: setting the -XX options. */
#include "base/options.h"

#include "base/hotspot_options.h"
#include "base/text.h"

#include <errno.h>
#include <inttypes.h>
#include <locale.h>
#include <stdarg.h>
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

OptionOrigin option_origin(const OptionInfo *option)
{
    return was_changed[option - option_infos] ? ORIGIN_MANAGEMENT
           : option_was_set(option)           ? ORIGIN_COMMAND_LINE
                                              : ORIGIN_DEFAULT;
}

char *option_text(const OptionInfo *option)
{
    const void *value = address_of(option);
    switch (option->type) {
    case OPTION_TYPE_FLAG: return format_string("%s", *(const bool *)value ? "true" : "false");
    case OPTION_TYPE_NUMBER: return format_string("%" PRId64, *(const i64 *)value);
    case OPTION_TYPE_SIZE: return format_string("%" PRIu64, *(const u64 *)value);
    case OPTION_TYPE_PERCENT: { /* with a point, whatever the locale */
        i64 millionths = (i64)(*(const double *)value * 1e6 + 0.5);
        return format_string("%" PRId64 ".%06" PRId64, millionths / 1000000, millionths % 1000000);
    }
    default: return format_string("%s", *(const char *const *)value ?: "");
    }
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

bool parse_fraction(const char *text, double *number)
{
    char *end;
    locale_t plain = newlocale(LC_NUMERIC_MASK, "C", NULL);
    *number = strtod_l(text, &end, plain);
    freelocale(plain);
    return end != text && !*end;
}

static bool parse_percentage(const char *text, double *percent)
{
    double number;
    if (!parse_fraction(text, &number) || !(number >= 0 && number <= 100))
        return false;
    *percent = number;
    return true;
}

static bool assign(const OptionInfo *option, const char *value)
{
    void *address = address_of(option);
    switch (option->type) {
    case OPTION_TYPE_FLAG: return false;
    case OPTION_TYPE_NUMBER: return parse_integer(value, address);
    case OPTION_TYPE_PERCENT: return parse_percentage(value, address);
    case OPTION_TYPE_LINES: {
        const char **lines = address;
        *lines = format_string("%s%s%s", *lines ?: "", *lines ? "\n" : "", value);
        return true;
    }
    case OPTION_TYPE_SIZE: return parse_size(value, address);
    default: store_release((const char **)address, format_string("%s", value)); return true;
    }
}

char *option_change(const char *name, const char *value)
{
    const OptionInfo *option = option_find(name);
    bool is_true = !strcmp(value, "true") || !strcmp(value, "1");
    HotspotOption other;
    if (!option && hotspot_option_find(name, &other) && other.is_writable) {
        hotspot_option_set(&other,
                           other.type != OPTION_TYPE_FLAG ? value
                           : is_true                      ? "true"
                                                          : "false",
                           ORIGIN_MANAGEMENT);
        return NULL;
    }
    if (!option || !option_is_writable(option))
        return format_string("flag '%s' cannot be changed", name);
    if (option->type == OPTION_TYPE_FLAG && (is_true || !strcmp(value, "false") || !strcmp(value, "0")))
        store_relaxed((bool *)address_of(option), is_true);
    else if (!assign(option, value))
        return format_string("flag '%s' cannot be '%s'", name, value);
    was_set[option - option_infos] = was_changed[option - option_infos] = true;
    return NULL;
}

/* Levenshtein's, blind to case. `known` is shorter than MAX_OPTION_NAME. */
static size_t edit_distance(const char *given, const char *known)
{
    size_t row[MAX_OPTION_NAME], length = strlen(known);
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
static void find_nearest(const char *name, char nearest[MAX_OPTION_NAME])
{
    size_t best = strlen(name) / 3 + 1;
    const char *cursor = NULL;
    *nearest = '\0';
    for (size_t i = 0;; i++) {
        HotspotOption other;
        if (i >= OPTION_COUNT && !hotspot_option_next(&cursor, &other))
            return;
        const char *candidate = i < OPTION_COUNT ? option_infos[i].name : other.name;
        size_t distance = edit_distance(name, candidate);
        if (distance < best) {
            best = distance;
            strcpy(nearest, candidate);
        }
    }
}

static char *unrecognized(const char *name, const char *text, bool has_sign)
{
    char nearest[MAX_OPTION_NAME];
    find_nearest(name, nearest);
    if (!*nearest)
        return format_string("Unrecognized VM option '%s'", text);
    const OptionInfo *option = option_find(nearest);
    bool flag = option ? option->type == OPTION_TYPE_FLAG : has_sign;
    return format_string("Unrecognized VM option '%s'\nDid you mean '%s%s%s'?", text, flag ? "(+/-)" : "",
                         nearest, flag ? "" : "=<value>");
}

void options_warn(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    AUTO_FREE char *message = format_arguments(format, arguments);
    va_end(arguments);
    if (options.PrintWarnings)
        fprintf(stderr, "Weft warning: %s\n", message);
}

/* Its value is not checked. */
static void set_hotspots(const HotspotOption *option, const char *setting, const char *equals)
{
    OptionOrigin origin;
    AUTO_FREE char *before = hotspot_option_text(option, &origin);
    const char *value = *equals ? equals + 1 : *setting == '-' ? "false" : "true";
    if (option->is_missed && strcmp(value, before) && !strcmp(before, option->initial))
        options_warn("-XX:%s has no effect.", setting);
    hotspot_option_set(option, value, ORIGIN_COMMAND_LINE);
}

char *options_set(const char *setting)
{
    bool has_sign = *setting == '+' || *setting == '-';
    const char *text = setting + has_sign, *equals = strchrnul(text, '=');
    char name[MAX_OPTION_NAME];
    snprintf(name, sizeof name, "%.*s", (int)(equals - text), text);

    const OptionInfo *option = option_find(name);
    HotspotOption other;
    if (!option && hotspot_option_find(name, &other)) {
        set_hotspots(&other, setting, equals);
        return NULL;
    }
    if (!option)
        return options.IgnoreUnrecognizedVMOptions ? NULL : unrecognized(name, text, has_sign);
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
