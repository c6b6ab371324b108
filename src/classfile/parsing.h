/* parsing.h: what the parts of the parser share.
 *
 * The parser reads the file once, front to back, and reports the first fault in that order by a long jump.
 * It records where things are rather than copying them, and interns only the names of the class's members.
 * Of a trusted file it reads just what it must record: it steps over every method's code. */
#ifndef WEFT_PARSING_H
#define WEFT_PARSING_H
#include "classfile/attributes.h"
#include "classfile/parser.h"

#include <setjmp.h>
#include <string.h>

typedef struct Parser {
    const u8 *next, *end;
    ClassFile *file;
    const ParseRequest *request;
    bool checking;         /* the file is not trusted */
    u8 module_tag;         /* one that only a module's pool may have, or 0 */
    u32 bootstraps_needed; /* by the pool */
    const char *name;      /* of the class, for messages */
    u64 *scratch;          /* on the C heap, for the few sets that are too large for the stack */
    ParseError *error;
    jmp_buf failure;
} Parser;

/* The second appends " in class file NAME". */
_Noreturn COLD void parse_fail(Parser *parser, const char *format, ...) PRINTF_LIKE(2);
_Noreturn COLD void parse_fail_in_file(Parser *parser, const char *format, ...) PRINTF_LIKE(2);

#define REQUIRE(condition, ...) (LIKELY(condition) ? (void)0 : parse_fail_in_file(parser, __VA_ARGS__))

/* The arguments of "%.*s". */
#define TEXT_OF(bytes) (int)(bytes).length, (const char *)(bytes).start
#define BYTES_ARE(bytes, literal) \
    ((bytes).length == sizeof(literal) - 1 && memcmp((bytes).start, literal, sizeof(literal) - 1) == 0)

static inline const u8 *take(Parser *parser, size_t length)
{
    if (UNLIKELY(length > (size_t)(parser->end - parser->next)))
        parse_fail(parser, "Truncated class file");
    parser->next += length;
    return parser->next - length;
}

static inline u16 take_u16(Parser *parser)
{
    return read_u16(take(parser, 2));
}

static inline u32 position(const Parser *parser)
{
    return (u32)(parser->next - parser->file->bytes);
}

static inline bool since(const Parser *parser, u32 major_version)
{
    return parser->file->major_version >= major_version;
}

static inline bool has_tag(const Parser *parser, u32 index, PoolTag tag)
{
    return pool_tag(parser->file, index) == tag;
}

static inline Bytes class_name_at(const Parser *parser, u32 index)
{
    return pool_bytes(parser->file, read_u16(pool_entry(parser->file, index)));
}

static inline bool starts_with(Bytes text, char first)
{
    return text.length > 0 && text.start[0] == first;
}

/* parse_pool.c */
void parse_pool(Parser *parser);

/* parse_names.c: JVMS 4.2, 4.3 and the rules for access flags. */
bool is_modified_utf8(Bytes text, bool allow_overlong);
void check_class_name(Parser *parser, Bytes name);
void check_field_name(Parser *parser, Bytes name);
void check_method_name(Parser *parser, Bytes name);
void check_field_descriptor(Parser *parser, Bytes name, Bytes descriptor);
/* Returns the slots of the parameters. */
u32 check_method_descriptor(Parser *parser, Bytes name, Bytes descriptor);
_Noreturn void fail_descriptor(Parser *parser, const char *subject, Bytes name, Bytes descriptor);
void check_class_flags(Parser *parser, u32 access);
void check_field_access(Parser *parser, u32 access);
void check_method_access(Parser *parser, u32 access, Bytes name);

/* parse_attributes.c. Each returns the offset of the attributes' count, or 0 if there are none. */
u32 parse_class_attributes(Parser *parser);
u32 parse_field_attributes(Parser *parser, Field *field);
u32 parse_method_attributes(Parser *parser, Method *method);

/* parse_annotations.c. Both may be NULL, for the class itself. */
void apply_annotations(ClassFile *file, Bytes annotations, Field *field, Method *method);

/* A set of 64-bit keys, for finding duplicates. It has room for a number that is fixed at the start, and
 * only one exists at a time. */
typedef struct KeySet {
    u64 *keys;
    u32 mask;
    u64 nearby[128];
} KeySet;

void key_set_init(Parser *parser, KeySet *set, size_t most);
/* No key is 0. False if it was there already. */
bool key_set_add(KeySet *set, u64 key);
bool key_set_has(const KeySet *set, u64 key);
#endif
