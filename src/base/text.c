#include "base/text.h"

char *format_arguments(const char *format, va_list arguments)
{
    char *string;
    VM_REQUIRE(vasprintf(&string, format, arguments) >= 0, "out of native memory for a string");
    return string;
}

char *format_string(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *string = format_arguments(format, arguments);
    va_end(arguments);
    return string;
}

FILE *open_text_stream(char **text, size_t *length)
{
    FILE *stream = open_memstream(text, length);
    VM_REQUIRE(stream, "out of native memory for a text");
    return stream;
}
