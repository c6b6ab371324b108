/* text.h: building text on the C heap, beyond format_string. Running out of memory ends the process. */
#ifndef WEFT_TEXT_H
#define WEFT_TEXT_H
#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>

/* As format_string. */
char *format_arguments(const char *format, va_list arguments) __attribute__((returns_nonnull));
/* Once the stream is closed, `*text` is what was written to it, for free(). */
FILE *open_text_stream(char **text, size_t *length) __attribute__((returns_nonnull));

/* For free(); NULL with errno set if it cannot be read, or is not text. Without a byte order mark. */
char *read_text_file(const char *path);
#endif
