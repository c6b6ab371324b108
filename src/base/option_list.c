#include "base/option_list.h"

#include "base/hotspot_options.h"

#include <stdlib.h>
#include <string.h>

static OptionView view_of_own(const OptionInfo *option)
{
    static const char type_names[][sizeof "ccstrlist"] = {
        [OPTION_TYPE_FLAG] = "bool",      [OPTION_TYPE_NUMBER] = "intx", [OPTION_TYPE_SIZE] = "size_t",
        [OPTION_TYPE_PERCENT] = "double", [OPTION_TYPE_TEXT] = "ccstr",  [OPTION_TYPE_LINES] = "ccstrlist"};
    OptionView view = {.type = option->type,
                       .origin = option_origin(option),
                       .is_writable = option_is_writable(option),
                       .value = option_text(option)};
    strcpy(view.name, option->name);
    strcpy(view.type_name, type_names[option->type]);
    return view;
}

static OptionView view_of_hotspots(const HotspotOption *option)
{
    OptionView view = {.type = option->type, .is_writable = option->is_writable, .is_ignored = true};
    view.value = hotspot_option_text(option, &view.origin);
    strcpy(view.name, option->name);
    strcpy(view.type_name, option->type_name);
    return view;
}

bool option_view(const char *name, OptionView *view)
{
    HotspotOption other;
    if (option_find(name))
        *view = view_of_own(option_find(name));
    else if (hotspot_option_find(name, &other))
        *view = view_of_hotspots(&other);
    else
        return false;
    return true;
}

static int compare_names(const void *a, const void *b)
{
    return strcmp(((const OptionView *)a)->name, ((const OptionView *)b)->name);
}

u32 options_for_each(void (*visit)(const OptionView *view, void *context), void *context)
{
    VECTOR(OptionView) views = {0};
    for (const OptionInfo *option = option_infos; option < option_infos + OPTION_COUNT; option++)
        vector_push(&views, view_of_own(option));
    HotspotOption other;
    for (const char *cursor = NULL; hotspot_option_next(&cursor, &other);)
        vector_push(&views, view_of_hotspots(&other));
    qsort(views.items, views.count, sizeof(OptionView), compare_names);
    VECTOR_FOR_EACH (view, &views) {
        if (visit)
            visit(view, context);
        free(view->value);
    }
    u32 count = views.count;
    vector_free(&views);
    return count;
}

char *option_setting(const OptionView *view)
{
    return view->type == OPTION_TYPE_FLAG
               ? format_string("-XX:%c%s", strcmp(view->value, "true") ? '-' : '+', view->name)
               : format_string("-XX:%s=%s", view->name, view->value);
}

static void print_row(const OptionView *view, void *out)
{
    static const char *const origins[] = {[ORIGIN_DEFAULT] = "default",
                                          [ORIGIN_COMMAND_LINE] = "command line",
                                          [ORIGIN_MANAGEMENT] = "management"};
    for (char *at = view->value; (at = strchr(at, '\n'));)
        *at = ';';
    fprintf(out, "%9s %-40s = %-30s {%s} {%s}\n", view->type_name, view->name, view->value,
            view->is_ignored    ? "ignored"
            : view->is_writable ? "manageable"
                                : "product",
            origins[view->origin]);
}

void options_print(FILE *out)
{
    fputs("[Global flags]\n", out);
    options_for_each(print_row, out);
    fflush(out);
}

static void print_if_given(const OptionView *view, void *out)
{
    AUTO_FREE char *setting = option_setting(view);
    if (view->origin != ORIGIN_DEFAULT)
        fprintf(out, "%s ", setting);
}

void options_print_given(FILE *out)
{
    options_for_each(print_if_given, out);
    fputc('\n', out);
    fflush(out);
}

void options_print_help(FILE *out)
{
    for (const OptionInfo *option = option_infos; option < option_infos + OPTION_COUNT; option++)
        fprintf(out, "%-36s %s\n", option->name, option->help);
    fflush(out);
}
