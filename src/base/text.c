#include "base/text.h"

#include <errno.h>
#include <string.h>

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

char *read_text_file(const char *path)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    FILE *file = fopen(path, "re");
    if (!file)
        return NULL;
    AUTO_FREE char *text = NULL;
    ssize_t length = getdelim(&text, &(size_t){0}, '\0', file);
    bool is_utf16 = length > 0 && ((u8)text[0] >= 0xFE || !text[length - 1]);
    int error = ferror(file) ? errno : is_utf16 ? EILSEQ : 0;
    fclose(file);
    errno = error;
    if (error)
        return NULL;
    return format_string("%s", length <= 0 ? "" : strncmp(text, byte_order_mark, 3) ? text : text + 3);
}
