#include "jfr/encode.h"

#include "jfr/constants.h"
#include "link/strings.h"

enum { VARINT_BITS = 7, VARINT_MORE = 0x80, PADDED_SIZE = 4 };
enum { STRING_NULL, STRING_EMPTY, STRING_POOLED, STRING_UTF8, STRING_CHARS, STRING_LATIN1 };

/* The low bits come first, and a ninth byte holds eight. */
void put_varint(ByteVector *out, u64 value)
{
    for (u32 i = 0; i < 8 && value >= VARINT_MORE; i++, value >>= VARINT_BITS)
        put_u8(out, (u8)value | VARINT_MORE);
    put_u8(out, (u8)value);
}

void put_java_string(ByteVector *out, const Object *string)
{
    StringData data = string_data(string);
    i32 length = string_length(string);
    put_u8(out, data.coder == CODER_LATIN1 ? STRING_LATIN1 : STRING_CHARS);
    put_varint(out, (u32)length);
    if (data.coder == CODER_LATIN1)
        put_bytes(out, data.bytes, (u32)length);
    else
        for (i32 i = 0; i < length; i++)
            put_varint(out, string_char_at(string, i));
}

static bool is_continuation(u8 byte)
{
    return (byte & 0xC0) == 0x80;
}

/* Readers know only standard UTF-8, which spells zeros and surrogates otherwise. */
static void put_modified_utf8(ByteVector *out, const u8 *text)
{
    u32 count = 0;
    for (u32 i = 0; text[i]; i++)
        count += !i || !is_continuation(text[i]);
    put_u8(out, STRING_CHARS);
    put_varint(out, count);
    while (*text) {
        u32 unit = *text & (*text < 0x80 ? 0x7F : *text < 0xE0 ? 0x1F : 0x0F);
        while (is_continuation(*++text))
            unit = unit << 6 | (*text & 0x3F);
        put_varint(out, (u16)unit);
    }
}

static void put_text(ByteVector *out, const char *text)
{
    if (!text || !*text) {
        put_u8(out, text ? STRING_EMPTY : STRING_NULL);
    } else if (strpbrk(text, "\xC0\xED")) {
        put_modified_utf8(out, (const u8 *)text);
    } else {
        put_u8(out, STRING_UTF8);
        put_varint(out, strlen(text));
        put_bytes(out, text, (u32)strlen(text));
    }
}

static const Datum *find(const Datum *data, const char *name)
{
    for (; data && data->name; data++)
        if (*data->name == *name && !strcmp(data->name, name))
            return data;
    return NULL;
}

void put_fields(ByteVector *out, const JfrType *type, const Datum *data, const Datum *more)
{
    static const Datum absent;
    for (const JfrField *field = type->fields; field < type->fields + type->field_count; field++) {
        const Datum *datum = find(data, field->name) ?: find(more, field->name) ?: &absent;
        if (field->is_array || field->is_key) {
            put_varint(out, datum->text ? text_key(field->type, datum->text) : (u64)datum->number);
            if (datum->items)
                put_bytes(out, datum->items->items, datum->items->count);
            continue;
        }
        switch (field->type->encoding) {
        case ENCODING_FIELDS: put_fields(out, field->type, data, more); break;
        case ENCODING_BYTE: put_u8(out, (u8)datum->number); break;
        case ENCODING_SHORT: put_varint(out, (u16)datum->number); break;
        case ENCODING_INT: put_varint(out, (u32)datum->number); break;
        case ENCODING_LONG: put_varint(out, (u64)datum->number); break;
        case ENCODING_FLOAT: put_u32(out, (u32)float_slot((float)datum->fraction)); break;
        case ENCODING_DOUBLE: put_u64(out, double_slot(datum->fraction)); break;
        case ENCODING_STRING: put_text(out, datum->text); break;
        }
    }
}

u32 record_begin(ByteVector *out, u32 type_id)
{
    u32 start = out->count;
    put_u32(out, 0);
    put_varint(out, type_id);
    return start;
}

void record_end_padded(ByteVector *out, u32 start)
{
    u32 size = out->count - start;
    VM_CHECK(!(size >> VARINT_BITS * PADDED_SIZE), "a record of %u bytes", size);
    for (u32 i = 0; i < PADDED_SIZE; i++, size >>= VARINT_BITS)
        out->items[start + i] = size % VARINT_MORE | (i < PADDED_SIZE - 1 ? VARINT_MORE : 0);
}

void record_end(ByteVector *out, u32 start)
{
    u32 content = out->count - start - PADDED_SIZE;
    if (content + 1 >= VARINT_MORE) {
        record_end_padded(out, start);
        return;
    }
    out->items[start] = (u8)(content + 1);
    memmove(out->items + start + 1, out->items + start + PADDED_SIZE, content);
    out->count -= PADDED_SIZE - 1;
}
