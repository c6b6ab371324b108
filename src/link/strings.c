/* strings.c: converting between Java strings and C text.
 *
 * The library assumes that a string whose chars all fit a byte has the Latin-1 coder, so every string made
 * here is as narrow as it can be. */
#include "link/strings.h"

enum { SURROGATE_HIGH = 0xD800, SURROGATE_LOW = 0xDC00, SUPPLEMENTARY = 0x10000, MAX_CODE_POINT = 0x10FFFF };

/* A string of zeros, whose chars the caller fills in. */
static Object *allocate_string(Thread *self, size_t length, u8 coder)
{
    Object *bytes = new_array(self, array_classes[TYPE_BYTE], (i32)MIN(length << coder, INT32_MAX));
    Object *string = bytes ? new_instance(self, known_classes[KNOWN_String]) : NULL;
    if (string) {
        FIELD_AT(u8, string, offsets.String_coder) = coder;
        set_object(string, offsets.String_value, bytes);
    }
    return string;
}

static inline void put_char(StringData data, size_t index, u32 c)
{
    if (data.coder == CODER_LATIN1)
        data.bytes[index] = (u8)c;
    else
        ((u16 *)data.bytes)[index] = (u16)c;
}

static inline u16 get_char(StringData data, i32 index)
{
    return data.coder == CODER_LATIN1 ? data.bytes[index] : ((const u16 *)data.bytes)[index];
}

bool text_is_ascii(const char *text, size_t length)
{
    u64 seen = 0;
    size_t i = 0;
    for (u64 word; i + sizeof word <= length; i += sizeof word) {
        memcpy(&word, text + i, sizeof word);
        seen |= word;
    }
    for (; i < length; i++)
        seen |= (u8)text[i];
    return !(seen & 0x8080808080808080);
}

/* Reads one code point, or one byte that starts none. */
static u32 next_code_point(const u8 **cursor, const u8 *end)
{
    const u8 *rest = *cursor + 1;
    u32 first = *(*cursor)++;
    if (first < 0xC0 || first >= 0xF8)
        return first;
    int trailing = 1 + (first >= 0xE0) + (first >= 0xF0);
    if (end - rest < trailing)
        return first;
    u32 point = first & 0x3Fu >> trailing;
    for (int i = 0; i < trailing; i++) {
        if ((rest[i] & 0xC0) != 0x80)
            return first;
        point = point << 6 | (rest[i] & 0x3F);
    }
    if (point > MAX_CODE_POINT)
        return first;
    *cursor += trailing;
    return point;
}

static Object *string_from_wide_utf8(Thread *self, const u8 *start, const u8 *end)
{
    size_t length = 0;
    u32 seen = 0;
    for (const u8 *cursor = start; cursor < end;) {
        u32 point = next_code_point(&cursor, end);
        length += 1 + (point >= SUPPLEMENTARY);
        seen |= point;
    }
    Object *string = allocate_string(self, length, seen > UINT8_MAX ? CODER_UTF16 : CODER_LATIN1);
    if (!string)
        return NULL;
    StringData data = string_data(string);
    for (size_t index = 0; start < end;) {
        u32 point = next_code_point(&start, end);
        if (point >= SUPPLEMENTARY) {
            put_char(data, index++, SURROGATE_HIGH + ((point - SUPPLEMENTARY) >> 10));
            point = SURROGATE_LOW + (point & 0x3FF);
        }
        put_char(data, index++, point);
    }
    return string;
}

Object *string_from_utf8(Thread *self, const char *text, size_t length)
{
    if (!text_is_ascii(text, length))
        return string_from_wide_utf8(self, (const u8 *)text, (const u8 *)text + length);
    Object *string = allocate_string(self, length, CODER_LATIN1);
    if (string)
        memcpy(string_data(string).bytes, text, length);
    return string;
}

Object *string_new(Thread *self, const char *text)
{
    return text ? string_from_utf8(self, text, strlen(text)) : NULL;
}

Object *string_from_utf16(Thread *self, const u16 *chars, i32 length)
{
    u32 seen = 0;
    for (i32 i = 0; i < length; i++)
        seen |= chars[i];
    Object *string = allocate_string(self, (size_t)length, seen > UINT8_MAX ? CODER_UTF16 : CODER_LATIN1);
    if (!string)
        return NULL;
    StringData data = string_data(string);
    for (i32 i = 0; i < length; i++)
        put_char(data, (size_t)i, chars[i]);
    return string;
}

i32 string_length(const Object *string)
{
    StringData data = string_data(string);
    return (i32)(data.size >> data.coder);
}

u16 string_char_at(const Object *string, i32 index)
{
    return get_char(string_data(string), index);
}

static inline u32 encoded_size(u16 c)
{
    return c && c < 0x80 ? 1 : c < 0x800 ? 2 : 3;
}

size_t string_utf8_length(const Object *string, i32 start, i32 count)
{
    StringData data = string_data(string);
    size_t size = 0;
    for (i32 i = 0; i < count; i++)
        size += encoded_size(get_char(data, start + i));
    return size;
}

void string_write_utf8(const Object *string, i32 start, i32 count, char *text)
{
    StringData data = string_data(string);
    for (i32 i = 0; i < count; i++) {
        u16 c = get_char(data, start + i);
        u32 size = encoded_size(c);
        if (size == 1) {
            *text++ = (char)c;
            continue;
        }
        if (size == 2) {
            *text++ = (char)(0xC0 | c >> 6);
        } else {
            *text++ = (char)(0xE0 | c >> 12);
            *text++ = (char)(0x80 | (c >> 6 & 0x3F));
        }
        *text++ = (char)(0x80 | (c & 0x3F));
    }
    *text = '\0';
}

char *string_to_utf8(const Object *string)
{
    if (!string)
        return NULL;
    i32 length = string_length(string);
    char *text = allocate(string_utf8_length(string, 0, length) + 1);
    string_write_utf8(string, 0, length, text);
    return text;
}

Symbol *string_to_symbol(const Object *string)
{
    StringData data = string_data(string);
    const char *bytes = (const char *)data.bytes;
    if (data.coder == CODER_LATIN1 && text_is_ascii(bytes, data.size) && !memchr(bytes, 0, data.size))
        return symbol_intern(bytes, data.size);
    char *text = string_to_utf8(string);
    Symbol *symbol = symbol_of(text);
    free(text);
    return symbol;
}
