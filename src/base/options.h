/* options.h: the values of the options in options.def. */
#ifndef WEFT_OPTIONS_H
#define WEFT_OPTIONS_H
#include "base/base.h"

typedef bool OptionFLAG;
typedef i64 OptionNUMBER;
typedef u64 OptionSIZE;
typedef const char *OptionTEXT;

typedef struct Options {
#define OPTION(type, name, initial, help) Option##type name;
#include "base/options.def"
#undef OPTION
} Options;

extern Options options;
#endif
