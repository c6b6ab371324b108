/* option_list.h: Weft's -XX options and HotSpot's as one list, for tools. */
#ifndef WEFT_OPTION_LIST_H
#define WEFT_OPTION_LIST_H
#include "base/options.h"
#include "base/vector.h"

typedef struct OptionView {
    char name[MAX_OPTION_NAME], type_name[sizeof "ccstrlist"];
    OptionType type;
    OptionOrigin origin;
    bool is_writable, is_ignored;
    char *value; /* for free() */
} OptionView;

/* False if there is no such option. */
bool option_view(const char *name, OptionView *view);
/* Shows each in the order of their names. Returns how many there are; `visit` may be NULL. */
u32 options_for_each(void (*visit)(const OptionView *view, void *context), void *context);
/* The launch option that would give it that value, for free(). */
char *option_setting(const OptionView *view);

/* In the columns of HotSpot's PrintFlagsFinal, which scripts parse. */
void options_print(FILE *out);
/* Those that were given, on one line. */
void options_print_given(FILE *out);
void options_print_help(FILE *out);
#endif
