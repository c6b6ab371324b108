#include "base/hotspot_options.h"

#include "base/mutex.h"
#include "base/vector.h"

#include <inttypes.h>
#include <string.h>

__asm__(".pushsection .rodata\n"
        "hotspot_options: .incbin \"src/base/hotspot_options.txt\"\n"
        ".byte 0\n"
        ".popsection");
extern const char hotspot_options[] __attribute__((visibility("hidden")));

typedef struct Setting {
    char *name, *value;
    OptionOrigin origin;
} Setting;

static Mutex lock = {.rank = RANK_LEAF};
static VECTOR(Setting) settings;

static void read_line(const char *line, HotspotOption *option)
{
    char treatment[sizeof "writable"];
    *option = (HotspotOption){0};
    sscanf(strndupa(line, strcspn(line, "\n")), "%63s %9s %8s %23s", option->name, option->type_name,
           treatment, option->initial);
    option->type = !strcmp(option->type_name, "bool")        ? OPTION_TYPE_FLAG
                   : !strcmp(option->type_name, "double")    ? OPTION_TYPE_PERCENT
                   : !strncmp(option->type_name, "ccstr", 5) ? OPTION_TYPE_TEXT
                                                             : OPTION_TYPE_NUMBER;
    option->is_writable = !strcmp(treatment, "writable");
    option->is_missed = !strcmp(treatment, "missing");
}

bool hotspot_option_find(const char *name, HotspotOption *option)
{
    AUTO_FREE char *start = format_string("\n%s ", name);
    const char *line = name[strcspn(name, "# \n")] ? NULL : strstr(hotspot_options, start);
    if (line)
        read_line(line + 1, option);
    return line;
}

bool hotspot_option_next(const char **cursor, HotspotOption *option)
{
    const char *line = *cursor ?: hotspot_options;
    while (*line == '#')
        line = strchr(line, '\n') + 1;
    if (!*line)
        return false;
    read_line(line, option);
    *cursor = strchr(line, '\n') + 1;
    return true;
}

static Setting *setting_of(const HotspotOption *option)
{
    VECTOR_FOR_EACH (setting, &settings)
        if (!strcmp(setting->name, option->name))
            return setting;
    return NULL;
}

void hotspot_option_set(const HotspotOption *option, const char *value, OptionOrigin origin)
{
    i64 number;
    char *text = option->type == OPTION_TYPE_NUMBER && parse_integer(value, &number)
                     ? format_string("%" PRId64, number)
                     : format_string("%s", value);
    mutex_lock(&lock);
    if (!setting_of(option))
        vector_push(&settings, (Setting){.name = format_string("%s", option->name)});
    Setting *setting = setting_of(option);
    free(setting->value);
    *setting = (Setting){setting->name, text, origin};
    mutex_unlock(&lock);
}

char *hotspot_option_text(const HotspotOption *option, OptionOrigin *origin)
{
    mutex_lock(&lock);
    const Setting *setting = setting_of(option);
    *origin = setting ? setting->origin : ORIGIN_DEFAULT;
    char *text = format_string("%s", setting ? setting->value : option->initial);
    mutex_unlock(&lock);
    return text;
}
