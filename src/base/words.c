#include "base/words.h"

#include <ctype.h>

char *next_word(char **cursor, bool *unclosed)
{
    char *in = *cursor;
    while (isspace((u8)*in))
        in++;
    if (!*in)
        return NULL;
    char *word = in, *out = in, quote = '\0';
    for (; *in && (quote || !isspace((u8)*in)); in++) {
        if (*in == quote)
            quote = '\0';
        else if (!quote && (*in == '"' || *in == '\''))
            quote = *in;
        else
            *out++ = *in;
    }
    *cursor = in + (*in != '\0');
    *out = '\0';
    if (unclosed)
        *unclosed = quote != '\0';
    return word;
}
