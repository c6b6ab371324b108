/* parse_pool.c: the constant pool: one pass finds the entries, and two more check an untrusted file's
 * references between them and then the names that they lead to. */
#include "base/persistent.h"
#include "classfile/parsing.h"

typedef struct TagFacts {
    u8 size; /* with the tag, but without a UTF-8 entry's text; 0 for an unknown tag */
    u8 since;
} TagFacts;

static const TagFacts tag_facts[256] = {
    [POOL_UTF8] = {3, VERSION_OLDEST},
    [POOL_INTEGER] = {5, VERSION_OLDEST},
    [POOL_FLOAT] = {5, VERSION_OLDEST},
    [POOL_LONG] = {9, VERSION_OLDEST},
    [POOL_DOUBLE] = {9, VERSION_OLDEST},
    [POOL_CLASS] = {3, VERSION_OLDEST},
    [POOL_STRING] = {3, VERSION_OLDEST},
    [POOL_FIELD] = {5, VERSION_OLDEST},
    [POOL_METHOD] = {5, VERSION_OLDEST},
    [POOL_INTERFACE_METHOD] = {5, VERSION_OLDEST},
    [POOL_NAME_AND_TYPE] = {5, VERSION_OLDEST},
    [POOL_METHOD_HANDLE] = {4, VERSION_7},
    [POOL_METHOD_TYPE] = {3, VERSION_7},
    [POOL_DYNAMIC] = {5, VERSION_11},
    [POOL_INVOKE_DYNAMIC] = {5, VERSION_7},
    [POOL_MODULE] = {3, VERSION_9},
    [POOL_PACKAGE] = {3, VERSION_9},
};

/* For every tag but the commonest. Returns how many indices the entry takes. */
static NOINLINE u32 take_rare_entry(Parser *parser, u32 index)
{
    u32 tag = *take(parser, 1);
    bool of_module = tag == POOL_MODULE || tag == POOL_PACKAGE;
    REQUIRE(tag_facts[tag].size && (!of_module || since(parser, VERSION_9)), "Unknown constant tag %u", tag);
    REQUIRE(since(parser, tag_facts[tag].since), "Class file version does not support constant tag %u", tag);
    u32 width = tag == POOL_LONG || tag == POOL_DOUBLE ? 2 : 1;
    REQUIRE(index + width <= parser->file->pool_count, "Invalid constant pool entry %u", index);
    const u8 *entry = take(parser, tag_facts[tag].size - 1u);
    if (tag == POOL_UTF8)
        take(parser, read_u16(entry));
    if (tag == POOL_DYNAMIC || tag == POOL_INVOKE_DYNAMIC)
        parser->bootstraps_needed = MAX(parser->bootstraps_needed, read_u16(entry) + 1u);
    if (of_module && !parser->module_tag)
        parser->module_tag = (u8)tag;
    return width;
}

static ALWAYS_INLINE void find_entries(Parser *parser, bool checking)
{
    const u8 *bytes = parser->file->bytes;
    u32 *offsets = parser->file->pool_offsets, count = parser->file->pool_count;
    size_t at = position(parser), length = parser->file->length;
    bool allow_overlong = !since(parser, VERSION_1_4);
    for (u32 index = 1; index < count; index++) {
        offsets[index] = (u32)at;
        u32 tag = LIKELY(at + 5 <= length) ? bytes[at] : POOL_INVALID;
        if (tag == POOL_UTF8) {
            Bytes text = {bytes + at + 3, read_u16(bytes + at + 1)};
            at += 3 + text.length;
            if (UNLIKELY(at > length))
                parse_fail(parser, "Truncated class file");
            if (checking)
                REQUIRE(is_modified_utf8(text, allow_overlong), "Illegal UTF8 string in constant pool");
        } else if (LIKELY(tag >= POOL_CLASS && tag <= POOL_NAME_AND_TYPE)) {
            at += tag <= POOL_STRING ? 3 : 5;
        } else {
            parser->next = bytes + at;
            index += take_rare_entry(parser, index) - 1;
            at = position(parser);
        }
    }
    parser->next = bytes + at;
}

static void check_reference(Parser *parser, const u8 *operand, PoolTag tag)
{
    REQUIRE(has_tag(parser, read_u16(operand), tag), "Invalid constant pool index %u", read_u16(operand));
}

static void check_handle_reference(Parser *parser, u32 index, const u8 *entry)
{
    u32 kind = entry[0], member = read_u16(entry + 1);
    REQUIRE(member > 0 && member < parser->file->pool_count, "Invalid constant pool index %u", member);
    PoolTag tag = pool_tag(parser->file, member);
    const char *expected = NULL;
    switch (kind) {
    case REF_GET_FIELD ... REF_PUT_STATIC: expected = tag == POOL_FIELD ? NULL : "a field"; break;
    case REF_INVOKE_STATIC:
    case REF_INVOKE_SPECIAL:
        if (tag == POOL_INTERFACE_METHOD && since(parser, VERSION_8))
            break;
        FALLTHROUGH;
    case REF_INVOKE_VIRTUAL:
    case REF_NEW_INVOKE_SPECIAL: expected = tag == POOL_METHOD ? NULL : "a method"; break;
    case REF_INVOKE_INTERFACE: expected = tag == POOL_INTERFACE_METHOD ? NULL : "an interface method"; break;
    default: parse_fail_in_file(parser, "Bad method handle kind at constant pool index %u", index);
    }
    if (expected)
        parse_fail(parser, "Invalid constant pool index %u in class file %s (not %s)", member, parser->name,
                   expected);
}

static void check_references(Parser *parser, u32 index)
{
    const u8 *entry = pool_entry(parser->file, index);
    switch (pool_tag(parser->file, index)) {
    case POOL_CLASS:
    case POOL_STRING:
    case POOL_METHOD_TYPE: check_reference(parser, entry, POOL_UTF8); break;
    case POOL_NAME_AND_TYPE:
        check_reference(parser, entry, POOL_UTF8);
        check_reference(parser, entry + 2, POOL_UTF8);
        break;
    case POOL_FIELD:
    case POOL_METHOD:
    case POOL_INTERFACE_METHOD: check_reference(parser, entry, POOL_CLASS); FALLTHROUGH;
    case POOL_DYNAMIC:
    case POOL_INVOKE_DYNAMIC: check_reference(parser, entry + 2, POOL_NAME_AND_TYPE); break;
    case POOL_METHOD_HANDLE: check_handle_reference(parser, index, entry); break;
    default: break;
    }
}

static void check_name_and_type(Parser *parser, const u8 *entry)
{
    u32 name_index = read_u16(entry), descriptor_index = read_u16(entry + 2);
    Bytes name = pool_bytes(parser->file, name_index),
          descriptor = pool_bytes(parser->file, descriptor_index);
    if (descriptor.length == 0 || name.length == 0)
        parse_fail(parser, "Illegal zero length constant pool entry at %u in class %s",
                   descriptor.length == 0 ? descriptor_index : name_index, parser->name);
    if (starts_with(descriptor, '(')) {
        check_method_name(parser, name);
        check_method_descriptor(parser, name, descriptor);
    } else {
        check_field_name(parser, name);
        check_field_descriptor(parser, name, descriptor);
    }
}

/* Its name and type are checked as an entry of their own. Here they must only be of the right sort. */
static void check_member(Parser *parser, u32 index, PoolTag tag)
{
    u32 name_index = pool_member_name_index(parser->file, index);
    Bytes name = pool_bytes(parser->file, name_index);
    Bytes descriptor = pool_bytes(parser->file, pool_member_descriptor_index(parser->file, index));
    if (tag == POOL_FIELD || tag == POOL_DYNAMIC) {
        if (descriptor.length == 0 || starts_with(descriptor, '('))
            fail_descriptor(parser, tag == POOL_FIELD ? "Field" : "CONSTANT_Dynamic", name, descriptor);
        return;
    }
    if (!starts_with(descriptor, '('))
        fail_descriptor(parser, "Method", name, descriptor);
    if (tag == POOL_METHOD && starts_with(name, '<')) {
        REQUIRE(BYTES_ARE(name, "<init>"), "Bad method name at constant pool index %u", name_index);
        if (descriptor.start[descriptor.length - 1] != 'V')
            fail_descriptor(parser, "Method", name, descriptor);
    }
}

static void check_handle_name(Parser *parser, const u8 *entry)
{
    u32 kind = entry[0], name_index = pool_member_name_index(parser->file, read_u16(entry + 1));
    Bytes name = pool_bytes(parser->file, name_index);
    if (kind == REF_NEW_INVOKE_SPECIAL)
        REQUIRE(BYTES_ARE(name, "<init>"), "Bad constructor name at constant pool index %u", name_index);
    else if (kind >= REF_INVOKE_VIRTUAL && kind != REF_INVOKE_INTERFACE)
        REQUIRE(!BYTES_ARE(name, "<init>"), "Bad method name at constant pool index %u", name_index);
}

static void check_names(Parser *parser, u32 index)
{
    const u8 *entry = pool_entry(parser->file, index);
    PoolTag tag = pool_tag(parser->file, index);
    switch (tag) {
    case POOL_CLASS: check_class_name(parser, class_name_at(parser, index)); break;
    case POOL_NAME_AND_TYPE: check_name_and_type(parser, entry); break;
    case POOL_FIELD:
    case POOL_METHOD:
    case POOL_INTERFACE_METHOD:
    case POOL_DYNAMIC:
    case POOL_INVOKE_DYNAMIC: check_member(parser, index, tag); break;
    case POOL_METHOD_HANDLE: check_handle_name(parser, entry); break;
    case POOL_METHOD_TYPE:
        check_method_descriptor(parser, (Bytes){(const u8 *)"type", 4},
                                pool_bytes(parser->file, read_u16(entry)));
        break;
    default: break;
    }
}

void parse_pool(Parser *parser)
{
    ClassFile *file = parser->file;
    u32 count = file->pool_count = take_u16(parser);
    REQUIRE(count >= 1, "Illegal constant pool size %u", count);
    file->pool_offsets = realm_allocate_in(parser->request->realm, SECTION_BYTES, count * sizeof(u32));
    file->resolved = realm_allocate(parser->request->realm, count * sizeof(u32));
    if (!parser->checking) {
        find_entries(parser, false);
        return;
    }
    find_entries(parser, true);
    /* The class's flags decide how a module's entry is reported. */
    if (parser->module_tag)
        return;
    for (u32 index = 1; index < count; index++)
        check_references(parser, index);
    for (u32 index = 1; index < count; index++)
        check_names(parser, index);
}
