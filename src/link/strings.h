/* strings.h: java.lang.String for C code. Text in C is modified UTF-8. */
#ifndef WEFT_STRINGS_H
#define WEFT_STRINGS_H
#include "thread/thread.h"

/* Also accepts standard UTF-8; a byte that is neither stands for itself. NULL gives NULL. */
Object *string_new(Thread *self, const char *text);
Object *string_from_utf8(Thread *self, const char *text, size_t length);
Object *string_from_utf16(Thread *self, const u16 *chars, i32 length);
Object *string_intern(Thread *self, Object *string);
/* Interned. */
Object *string_of_symbol(Thread *self, const Symbol *symbol);

/* The rest are leaves. */

/* A string's chars where they lie. */
typedef struct StringData {
    u8 *bytes;
    size_t size;
    u8 coder;
} StringData;

static inline StringData string_data(const Object *string)
{
    const Object *bytes = get_object(string, offsets.String_value);
    if (UNLIKELY(!bytes)) /* a debugger can see a String before its constructor has run */
        return (StringData){(u8 *)"", 0, CODER_LATIN1};
    return (StringData){ARRAY_DATA(u8, bytes), (size_t)array_length(bytes),
                        FIELD_AT(u8, string, offsets.String_coder)};
}

bool text_is_ascii(const char *text, size_t length);
i32 string_length(const Object *string);
u16 string_char_at(const Object *string, i32 index);
/* Bytes that chars [start, start + count) take, and writing them with a terminating zero. */
size_t string_utf8_length(const Object *string, i32 start, i32 count);
void string_write_utf8(const Object *string, i32 start, i32 count, char *text);
/* For free(). NULL gives NULL. */
char *string_to_utf8(const Object *string);
/* The same for the name of a java.lang.Thread, which has none while it is being constructed. */
static inline char *thread_name_text(const Object *thread)
{
    return thread ? string_to_utf8(get_object(thread, offsets.Thread_name)) : NULL;
}
Symbol *string_to_symbol(const Object *string);
#endif
