#include "base/base.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 0))) static void print_last_words(const char *prefix, const char *format,
                                                                   va_list arguments)
{
    fputs(prefix, stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void fatal(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_last_words("Weft: internal error: ", format, arguments);
    va_end(arguments);
    abort();
}

/* Any lock may be held, so nothing runs at exit. */
void cannot_go_on(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_last_words("Weft cannot go on: ", format, arguments);
    va_end(arguments);
    _Exit(EXIT_FAILURE);
}

void *allocate(size_t size)
{
    void *block = calloc(1, MAX(size, 1));
    VM_REQUIRE(block, "out of native memory for %zu bytes", size);
    return block;
}

void *reallocate(void *block, size_t size)
{
    block = realloc(block, MAX(size, 1));
    VM_REQUIRE(block, "out of native memory for %zu bytes", size);
    return block;
}
