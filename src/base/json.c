#include "base/json.h"

#include "base/base.h"

#include <string.h>

/* Modified UTF-8 encodes UTF-16 units, which is what JSON's escapes are. */
void json_write_string(FILE *out, const char *text)
{
    fputc('"', out);
    for (const u8 *next = (const u8 *)text; *next;) {
        u32 unit = *next++;
        u32 following = unit >= 0xE0 ? 2 : unit >= 0xC0;
        if (following)
            unit &= 0x3Fu >> following;
        for (; following && (*next & 0xC0) == 0x80; following--)
            unit = unit << 6 | (*next++ & 0x3F);
        if (unit >= ' ' && unit < 0x7F && !strchr("\"\\<>&", (int)unit))
            fputc((int)unit, out);
        else
            fprintf(out, "\\u%04x", unit & 0xFFFF);
    }
    fputc('"', out);
}
