/* parse_names.c: which texts, names, descriptors and access flags a class file may have. */
#include "classfile/parsing.h"

static bool is_continuation(const u8 *byte, const u8 *end)
{
    return byte < end && (*byte & 0xC0) == 0x80;
}

/* The character at *cursor, which it passes; -1 if that is malformed. */
static i32 next_character(const u8 **cursor, const u8 *end)
{
    const u8 *at = *cursor;
    if (at[0] < 0x80) {
        *cursor += 1;
        return at[0] ? at[0] : -1;
    }
    if (at[0] >> 5 == 6 && is_continuation(at + 1, end)) {
        *cursor += 2;
        return (at[0] & 0x1F) << 6 | (at[1] & 0x3F);
    }
    if (at[0] >> 4 == 14 && is_continuation(at + 1, end) && is_continuation(at + 2, end)) {
        *cursor += 3;
        return (at[0] & 0xF) << 12 | (at[1] & 0x3F) << 6 | (at[2] & 0x3F);
    }
    return -1;
}

/* Whether every byte is from 1 to 127. A zero borrows, and so sets a high bit too. */
static bool is_plain_ascii(Bytes text)
{
    const u64 ones = 0x0101010101010101u;
    u64 seen = 0, word;
    if (text.length < sizeof word) {
        for (u32 at = 0; at < text.length; at++)
            seen |= text.start[at] | (text.start[at] - 1u);
    } else {
        for (u32 at = 0; at < text.length; at += sizeof word) {
            memcpy(&word, text.start + MIN(at, text.length - sizeof word), sizeof word);
            seen |= word | (word - ones);
        }
    }
    return !(seen & ones << 7);
}

bool is_modified_utf8(Bytes text, bool allow_overlong)
{
    if (LIKELY(is_plain_ascii(text)))
        return true;
    for (const u8 *at = text.start, *end = at + text.length; at < end;) {
        const u8 *start = at;
        i32 character = next_character(&at, end);
        i64 shortest = character >= 0x800 ? 3 : character >= 0x80 || character == 0 ? 2 : 1;
        if (character < 0 || (at - start != shortest && !allow_overlong))
            return false;
    }
    return true;
}

/* What ends a name since Java 5 (JVMS 4.2.2). */
enum { ENDS_ANY = 1, ENDS_METHOD = 2 };
static const u8 name_enders[256] = {['.'] = ENDS_ANY, [';'] = ENDS_ANY,    ['['] = ENDS_ANY,
                                    ['/'] = ENDS_ANY, ['<'] = ENDS_METHOD, ['>'] = ENDS_METHOD};

typedef enum NameKind { NAME_OF_CLASS, NAME_OF_FIELD, NAME_OF_METHOD } NameKind;

static bool is_identifier_character(const Parser *parser, i32 character, bool first)
{
    const ParseRequest *request = parser->request;
    return !request->is_identifier_character ||
           request->is_identifier_character(request->context, (u32)character, first);
}

/* Before Java 5, names were Java's identifiers. */
static NOINLINE const u8 *skip_identifier(const Parser *parser, const u8 *start, const u8 *end, NameKind kind)
{
    const u8 *at = start;
    for (const u8 *next = at; at < end; at = next) {
        i32 character = next_character(&next, end);
        if (*at >= 0x80) {
            const u8 *pair = next;
            i32 low = character >> 10 == 0x36 && pair < end ? next_character(&pair, end) : 0;
            if (low >> 10 == 0x37) {
                character = 0x10000 + ((character & 0x3FF) << 10 | (low & 0x3FF));
                next = pair;
            }
            if (!is_identifier_character(parser, character, at == start))
                break;
        } else if (character == '/' && kind == NAME_OF_CLASS) {
            if (at > start && at[-1] == '/')
                return NULL;
        } else if (!((character | 0x20) >= 'a' && (character | 0x20) <= 'z') && character != '_' &&
                   character != '$' && !(character >= '0' && character <= '9' && at > start)) {
            break;
        }
    }
    return at > start ? at : NULL;
}

/* The end of the longest name that starts there; NULL if it, or a part of it, is empty. */
static ALWAYS_INLINE const u8 *skip_name(const Parser *parser, const u8 *at, const u8 *end, NameKind kind)
{
    if (UNLIKELY(!since(parser, VERSION_5)))
        return skip_identifier(parser, at, end, kind);
    u32 enders = kind == NAME_OF_METHOD ? ENDS_ANY | ENDS_METHOD : ENDS_ANY;
    for (;; at++) {
        const u8 *part = at;
        while (at < end && !(name_enders[*at] & enders))
            at++;
        if (at == part)
            return NULL;
        if (kind != NAME_OF_CLASS || at == end || *at != '/')
            return at;
    }
}

static ALWAYS_INLINE bool is_name(const Parser *parser, Bytes name, NameKind kind)
{
    return skip_name(parser, name.start, name.start + name.length, kind) == name.start + name.length;
}

/* The end of the field descriptor that starts there; NULL if none does. */
static const u8 *skip_type(Parser *parser, const u8 *start, const u8 *end)
{
    const u8 *at = start;
    while (at < end && *at == '[')
        at++;
    REQUIRE(at - start <= MAX_ARRAY_DIMENSIONS, "Array type descriptor has more than %d dimensions",
            MAX_ARRAY_DIMENSIONS);
    if (at == end)
        return NULL;
    if (*at != 'L') {
        BasicType type = type_of_letter((char)*at);
        return type != TYPE_NONE && type != TYPE_VOID ? at + 1 : NULL;
    }
    const u8 *semicolon = skip_name(parser, at + 1, end, NAME_OF_CLASS);
    if (LIKELY(semicolon && semicolon < end && *semicolon == ';'))
        return semicolon + 1;
    REQUIRE(!since(parser, VERSION_5) || !memchr(at, ';', (size_t)(end - at)),
            "Class name is empty or contains illegal character in descriptor");
    return NULL;
}

static bool is_type(Parser *parser, Bytes text)
{
    return skip_type(parser, text.start, text.start + text.length) == text.start + text.length;
}

void check_class_name(Parser *parser, Bytes name)
{
    REQUIRE(starts_with(name, '[')
                ? is_type(parser, name)
                : is_name(parser, name, NAME_OF_CLASS) && name.start[name.length - 1] != '/',
            "Illegal class name \"%.*s\"", TEXT_OF(name));
}

void check_field_name(Parser *parser, Bytes name)
{
    if (!is_name(parser, name, NAME_OF_FIELD))
        parse_fail(parser, "Illegal field name \"%.*s\" in class %s", TEXT_OF(name), parser->name);
}

void check_method_name(Parser *parser, Bytes name)
{
    if (!is_name(parser, name, NAME_OF_METHOD) && !BYTES_ARE(name, "<init>") && !BYTES_ARE(name, "<clinit>"))
        parse_fail(parser, "Illegal method name \"%.*s\" in class %s", TEXT_OF(name), parser->name);
}

void fail_descriptor(Parser *parser, const char *subject, Bytes name, Bytes descriptor)
{
    parse_fail(parser, "%s \"%.*s\" in class %s has illegal signature \"%.*s\"", subject, TEXT_OF(name),
               parser->name, TEXT_OF(descriptor));
}

void check_field_descriptor(Parser *parser, Bytes name, Bytes descriptor)
{
    if (!is_type(parser, descriptor))
        fail_descriptor(parser, "Field", name, descriptor);
}

u32 check_method_descriptor(Parser *parser, Bytes name, Bytes descriptor)
{
    if (starts_with(descriptor, '(')) {
        const u8 *at = descriptor.start + 1, *end = descriptor.start + descriptor.length;
        u32 slots = 0;
        for (; at && at < end && *at != ')'; at = skip_type(parser, at, end))
            slots += 1 + (*at == 'J' || *at == 'D');
        if (at && at < end) {
            Bytes result = {at + 1, (u32)(end - at - 1)};
            if (BYTES_ARE(result, "V") || is_type(parser, result))
                return slots;
        }
    }
    fail_descriptor(parser, "Method", name, descriptor);
}

static bool has_all(u32 access, u32 flags)
{
    return (access & flags) == flags;
}

static bool has_one_visibility(u32 access)
{
    u32 visibility = access & (ACC_PUBLIC | ACC_PROTECTED | ACC_PRIVATE);
    return (visibility & (visibility - 1)) == 0;
}

/* The flags, if the file is of that version or later. */
static u32 from(const Parser *parser, u32 version, u32 flags)
{
    return since(parser, version) ? flags : 0;
}

void check_class_flags(Parser *parser, u32 access)
{
    if (access & ACC_MODULE) {
        parser->error->module_info = true;
        parse_fail(parser, "%s is not a class because access_flag ACC_MODULE is set", parser->name);
    }
    bool legal = access & ACC_INTERFACE
                     ? access & ACC_ABSTRACT && !(access & from(parser, VERSION_5, ACC_SUPER | ACC_ENUM))
                     : !(access & from(parser, VERSION_5, ACC_ANNOTATION));
    if (parser->checking && (!legal || has_all(access, ACC_ABSTRACT | ACC_FINAL)))
        parse_fail(parser, "Illegal class modifiers in class %s: 0x%X", parser->name, access);
}

void check_field_access(Parser *parser, u32 access)
{
    bool legal = has_one_visibility(access) && !has_all(access, ACC_FINAL | ACC_VOLATILE);
    if (parser->file->access & ACC_INTERFACE)
        legal &= has_all(access, ACC_PUBLIC | ACC_STATIC | ACC_FINAL) &&
                 !(access & (ACC_TRANSIENT | from(parser, VERSION_5, ACC_ENUM)));
    if (!legal)
        parse_fail(parser, "Illegal field modifiers in class %s: 0x%X", parser->name, access);
}

static bool is_method_access(const Parser *parser, u32 access, Bytes name)
{
    u32 strict = since(parser, VERSION_17) ? 0 : ACC_STRICT;
    u32 not_with_abstract =
        ACC_FINAL | ACC_NATIVE | ACC_STATIC | from(parser, VERSION_5, ACC_SYNCHRONIZED | strict);
    bool in_interface = parser->file->access & ACC_INTERFACE;
    if (in_interface && !since(parser, VERSION_8))
        return has_all(access, ACC_PUBLIC | ACC_ABSTRACT) &&
               !(access & (not_with_abstract | from(parser, VERSION_5, ACC_PRIVATE | ACC_PROTECTED)));
    if (!has_one_visibility(access) || (access & ACC_ABSTRACT && access & (not_with_abstract | ACC_PRIVATE)))
        return false;
    if (in_interface)
        return access & (ACC_PUBLIC | ACC_PRIVATE) && !(access & (ACC_NATIVE | ACC_FINAL | ACC_SYNCHRONIZED));
    return !BYTES_ARE(name, "<init>") || !(access & (ACC_STATIC | ACC_FINAL | ACC_SYNCHRONIZED | ACC_NATIVE |
                                                     ACC_ABSTRACT | from(parser, VERSION_5, ACC_BRIDGE)));
}

void check_method_access(Parser *parser, u32 access, Bytes name)
{
    if (!is_method_access(parser, access, name))
        parse_fail(parser, "Method %.*s in class %s has illegal modifiers: 0x%X", TEXT_OF(name), parser->name,
                   access);
}
