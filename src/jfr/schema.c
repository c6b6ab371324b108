/* schema.c: reading metadata.bin, in the format of the library's MetadataLoader. */
#include "jfr/schema.h"

#include "link/module_image.h"

#include <string.h>

enum { IMPLICIT_FIELD_COUNT = 4 };

/* Immutable after schema_load, but for the settings. */
static Arena arena;
static JfrType **by_id;
static JfrType *by_name[JFR_TYPE_NAME_COUNT];

typedef struct Reader {
    const u8 *next, *end;
    bool failed;
} Reader;

static const u8 *take(Reader *reader, u32 size)
{
    reader->failed |= reader->end - reader->next < size;
    return reader->failed ? NULL : (reader->next += size) - size;
}

/* After a failure, everything reads as zero or as empty. */
static u64 read_number(Reader *reader, u32 size)
{
    const u8 *bytes = take(reader, size);
    u64 number = 0;
    for (u32 i = 0; bytes && i < size; i++)
        number = number << 8 | bytes[i];
    return number;
}

static bool read_flag(Reader *reader)
{
    return read_number(reader, 1);
}

static const char *read_text(Reader *reader)
{
    u32 length = (u32)read_number(reader, 2);
    const u8 *bytes = take(reader, length);
    return bytes ? memcpy(arena_allocate(&arena, length + 1), bytes, length) : "";
}

static void skip_texts(Reader *reader, u32 count)
{
    while (count--)
        take(reader, (u32)read_number(reader, 2));
}

static void read_field(Reader *reader, JfrField *field)
{
    field->name = read_text(reader);
    field->type_name = read_text(reader);
    skip_texts(reader, 2); /* label and description */
    field->is_key = read_flag(reader);
    field->is_array = read_flag(reader);
    read_flag(reader);     /* unsigned */
    skip_texts(reader, 3); /* annotations, transition and relation */
    read_flag(reader);     /* experimental */
}

static void prepend_field(JfrType *type, const char *name)
{
    *--type->fields = (JfrField){.name = name, .type_name = "long"};
    type->field_count++;
}

static Encoding encoding_of(const char *name)
{
    static const struct {
        char name[17];
        u8 encoding;
    } primitives[] = {
        {"boolean", ENCODING_BYTE}, {"byte", ENCODING_BYTE},     {"char", ENCODING_SHORT},
        {"short", ENCODING_SHORT},  {"int", ENCODING_INT},       {"long", ENCODING_LONG},
        {"float", ENCODING_FLOAT},  {"double", ENCODING_DOUBLE}, {"java.lang.String", ENCODING_STRING},
    };
    for (u32 i = 0; i < COUNT_OF(primitives); i++)
        if (!strcmp(name, primitives[i].name))
            return primitives[i].encoding;
    return ENCODING_FIELDS;
}

static void read_type(Reader *reader)
{
    JfrType *type = ARENA_NEW(&arena, JfrType);
    type->field_count = (u16)read_number(reader, 4);
    type->fields =
        ARENA_ARRAY(&arena, JfrField, IMPLICIT_FIELD_COUNT + type->field_count) + IMPLICIT_FIELD_COUNT;
    for (u32 i = 0; i < type->field_count; i++)
        read_field(reader, &type->fields[i]);
    type->name = read_text(reader);
    type->encoding = encoding_of(type->name);
    skip_texts(reader, 3); /* label, description and category */
    bool has_thread = read_flag(reader);
    bool has_stack = read_flag(reader);
    bool has_start = read_flag(reader);
    bool is_periodic = *read_text(reader);
    bool has_cutoff = read_flag(reader);
    read_flag(reader);     /* throttle */
    skip_texts(reader, 1); /* level */
    take(reader, 2);       /* experimental and internal */
    u64 id = read_number(reader, 8);
    bool is_event = read_flag(reader);
    read_flag(reader); /* relation */

    if (is_event) {
        if (has_stack && !is_periodic)
            prepend_field(type, "stackTrace");
        if (has_thread)
            prepend_field(type, "eventThread");
        if ((has_start && !is_periodic) || has_cutoff)
            prepend_field(type, "duration");
        prepend_field(type, "startTime");
    }
    type->settings = (JfrSettings){.with_stack = true, .rate = -1};
    reader->failed |= id >= JFR_ID_LIMIT;
    if (!reader->failed)
        by_id[type->id = (u32)id] = type;
}

static bool resolve_fields(JfrType *type)
{
    for (JfrField *field = type->fields; field < type->fields + type->field_count; field++)
        if (!(field->type = jfr_type_named(field->type_name)))
            return false;
    return true;
}

bool schema_load(void)
{
    Bytes bytes = module_image_find(SYMBOL("jdk.jfr"), SYMBOL("jdk/jfr/internal/types/metadata"), "bin");
    if (!bytes.start)
        return false;
    by_id = ARENA_ARRAY(&arena, JfrType *, JFR_ID_LIMIT);
    Reader reader = {bytes.start, bytes.start + bytes.length, false};
    for (u64 count = read_number(&reader, 4); count && !reader.failed; count--)
        read_type(&reader);
    bool is_sound = !reader.failed && reader.next == reader.end;
    free((void *)bytes.start);
    for (u32 id = 0; id < JFR_ID_LIMIT; id++)
        is_sound &= !by_id[id] || resolve_fields(by_id[id]);
#define TYPE(id, name) by_name[JFR_##id] = jfr_type_named(name) ?: ARENA_NEW(&arena, JfrType);
#include "jfr/types.def"
#undef TYPE
    return is_sound;
}

JfrType *jfr_type(JfrTypeName name)
{
    return by_name[name];
}

JfrType *jfr_type_named(const char *name)
{
    for (u32 id = 0; id < JFR_ID_LIMIT; id++)
        if (by_id[id] && !strcmp(by_id[id]->name, name))
            return by_id[id];
    return NULL;
}

JfrType *jfr_type_with_id(u64 id)
{
    return by_id && id < JFR_ID_LIMIT ? by_id[id] : NULL;
}
