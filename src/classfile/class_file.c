#include "classfile/class_file.h"

#include "classfile/attributes.h"

#include <string.h>

Symbol *pool_utf8(const ClassFile *file, u32 index)
{
    VM_ASSERT(pool_tag(file, index) == POOL_UTF8, "pool entry %u is not text", index);
    Symbol *symbol = low_address(load_acquire(&file->resolved[index]));
    if (!symbol) {
        Bytes text = pool_bytes(file, index);
        symbol = symbol_intern((const char *)text.start, text.length);
        store_release(&file->resolved[index], low_pointer(symbol));
    }
    return symbol;
}

Symbol *pool_name(const ClassFile *file, u32 index)
{
    return pool_utf8(file, read_u16(pool_entry(file, index)));
}

u64 pool_number_bits(const ClassFile *file, u32 index)
{
    const u8 *entry = pool_entry(file, index);
    PoolTag tag = pool_tag(file, index);
    u64 first = read_u32(entry);
    return tag == POOL_LONG || tag == POOL_DOUBLE ? first << 32 | read_u32(entry + 4) : first;
}

u16 pool_member_class_index(const ClassFile *file, u32 index)
{
    return read_u16(pool_entry(file, index));
}

Symbol *pool_member_name(const ClassFile *file, u32 index)
{
    return pool_utf8(file, pool_member_name_index(file, index));
}

Symbol *pool_member_descriptor(const ClassFile *file, u32 index)
{
    return pool_utf8(file, pool_member_descriptor_index(file, index));
}

const AttributeFacts attribute_facts[ATTRIBUTE_UNKNOWN + 1] = {
#define ATTRIBUTE(name, since, places, repeatable) {#name, sizeof(#name) - 1, since, places, repeatable},
    ATTRIBUTES(ATTRIBUTE)
#undef ATTRIBUTE
};

AttributeKind attribute_kind(Bytes name)
{
#define ATTRIBUTE(id, since, places, repeatable)                                         \
    if (name.length == sizeof(#id) - 1 && memcmp(name.start, #id, sizeof(#id) - 1) == 0) \
        return ATTRIBUTE_##id;
    ATTRIBUTES(ATTRIBUTE)
#undef ATTRIBUTE
    return ATTRIBUTE_UNKNOWN;
}

static bool is_in_force(const ClassFile *file, AttributeKind kind)
{
    return file->major_version >= attribute_facts[kind].since && !(file->void_attributes >> kind & 1);
}

bool attribute_next(AttributeWalk *walk, const char *name)
{
    size_t length = strlen(name);
    while (walk->remaining > 0) {
        walk->remaining--;
        const u8 *header = walk->body.start + walk->body.length;
        walk->body = (Bytes){header + 6, read_u32(header + 2)};
        Bytes found = pool_bytes(walk->file, read_u16(header));
        if (found.length == length && memcmp(found.start, name, length) == 0)
            return is_in_force(walk->file, attribute_kind(found));
    }
    return false;
}

Bytes attribute_find(const ClassFile *file, u32 attributes, const char *name)
{
    AttributeWalk walk = attribute_walk(file, attributes);
    return attribute_next(&walk, name) ? walk.body : (Bytes){0};
}

Symbol *class_file_source_name(const ClassFile *file)
{
    Bytes attribute = attribute_find(file, file->attributes, "SourceFile");
    return attribute.start ? pool_utf8(file, read_u16(attribute.start)) : NULL;
}

Bytecode bytecode_at(const ClassFile *file, u32 code_attribute)
{
    const u8 *header = file->bytes + code_attribute;
    Bytecode bytecode = {.start = header + 8,
                         .length = read_u32(header + 4),
                         .max_stack = read_u16(header),
                         .max_locals = read_u16(header + 2)};
    bytecode.handler_count = read_u16(bytecode.start + bytecode.length);
    bytecode.handlers = bytecode.start + bytecode.length + 2;
    bytecode.attributes = (u32)(bytecode.handlers - file->bytes) + 8u * bytecode.handler_count;
    return bytecode;
}

int bytecode_line(const ClassFile *file, u32 code_attribute, u32 bci)
{
    if (!code_attribute)
        return -1;
    /* Entries come in any order. Of several that start at one place, the first describes that instruction
     * and the last those after it. */
    int line = -1;
    u32 nearest = 0;
    AttributeWalk walk = attribute_walk(file, bytecode_at(file, code_attribute).attributes);
    while (attribute_next(&walk, "LineNumberTable")) {
        for (u32 at = 2; at + 4 <= walk.body.length; at += 4) {
            u32 start = read_u16(walk.body.start + at);
            if (start > bci || start < nearest)
                continue;
            nearest = start;
            line = read_u16(walk.body.start + at + 2);
            if (start == bci)
                return line;
        }
    }
    return line;
}
