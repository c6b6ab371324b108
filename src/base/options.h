/* options.h: the values of the options in options.def. */
#ifndef WEFT_OPTIONS_H
#define WEFT_OPTIONS_H
#include "base/base.h"

#include <stdio.h>

typedef bool OptionFLAG;
typedef i64 OptionNUMBER;
typedef u64 OptionSIZE;
typedef double OptionPERCENT;
typedef const char *OptionTEXT, *OptionLINES;

typedef struct Options {
#define OPTION(type, name, initial, help) Option##type name;
#include "base/options.def"
#undef OPTION
} Options;

extern Options options;

typedef enum OptionType {
    OPTION_TYPE_FLAG,
    OPTION_TYPE_NUMBER,
    OPTION_TYPE_SIZE,
    OPTION_TYPE_PERCENT,
    OPTION_TYPE_TEXT,
    OPTION_TYPE_LINES,
} OptionType;

/* Numbered as the management library does. */
typedef enum OptionOrigin { ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE, ORIGIN_MANAGEMENT } OptionOrigin;

enum { MAX_OPTION_NAME = 64 };

typedef struct OptionInfo {
    const char *name, *help;
    OptionType type;
    u32 offset; /* in Options */
} OptionInfo;

enum {
#define OPTION(type, name, initial, help) OPTION_INDEX_##name,
#include "base/options.def"
#undef OPTION
    OPTION_COUNT
};

extern const OptionInfo option_infos[OPTION_COUNT];

/* NULL unless options.def has it. */
const OptionInfo *option_find(const char *name);
/* Whether the launch options gave it a value. */
bool option_was_set(const OptionInfo *option);
OptionOrigin option_origin(const OptionInfo *option);
/* Whether it can be given another while the VM runs. */
bool option_is_writable(const OptionInfo *option);
/* Does that; a flag is true, false, 1 or 0. NULL, or a message for free(). */
char *option_change(const char *name, const char *value);
/* Its value, for free(). */
char *option_text(const OptionInfo *option);

/* Applies what follows "-XX:". NULL, or a message for free(). */
char *options_set(const char *setting);
/* Tells the user, on the standard error, that an option does not do what it would on HotSpot. */
void options_warn(const char *format, ...) PRINTF_LIKE(1);

/* Digits, with an optional K, M, G or T. */
bool parse_size(const char *text, u64 *size);
/* The same, with an optional minus sign. */
bool parse_integer(const char *text, i64 *number);
bool parse_fraction(const char *text, double *number);
#endif
