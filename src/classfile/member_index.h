/* member_index.h: finding a field or method by name and descriptor.
 *
 * A class with more than a few gets a hash table of their numbers, plus one. The parser builds it as it
 * looks for duplicates. */
#ifndef WEFT_MEMBER_INDEX_H
#define WEFT_MEMBER_INDEX_H
#include "classfile/class_file.h"

/* Fields and methods both hold these two side by side. */
typedef struct MemberKey {
    const Symbol *name, *descriptor;
} MemberKey;

_Static_assert(offsetof(Field, descriptor) == offsetof(Field, name) + sizeof(Symbol *) &&
                   offsetof(Method, descriptor) == offsetof(Method, name) + sizeof(Symbol *),
               "members contain a MemberKey");

typedef struct Members {
    const u8 *first_key;
    u32 stride, count;
    u16 *index; /* NULL if there are few */
} Members;

static inline Members fields_of(const ClassFile *file)
{
    return (Members){(const u8 *)file->fields + offsetof(Field, name), sizeof(Field), file->field_count,
                     file->field_index};
}

static inline Members methods_of(const ClassFile *file)
{
    return (Members){(const u8 *)file->methods + offsetof(Method, name), sizeof(Method), file->method_count,
                     file->method_index};
}

/* 0, or a power of two that leaves the table at most two thirds full. */
static inline u32 member_index_capacity(u32 count)
{
    return count <= 8 ? 0 : 2u << (31 - __builtin_clz(count + count / 2));
}

static inline MemberKey member_key(Members members, u32 number)
{
    return *(const MemberKey *)(members.first_key + (size_t)number * members.stride);
}

static inline bool member_matches(Members members, u32 number, MemberKey key)
{
    MemberKey own = member_key(members, number);
    return own.name == key.name && own.descriptor == key.descriptor;
}

/* The key's entry, or the free one where it belongs. */
static inline u16 *member_index_probe(Members members, MemberKey key)
{
    u32 mask = member_index_capacity(members.count) - 1;
    u32 slot = (u32)(((uintptr_t)key.name * 31 + (uintptr_t)key.descriptor) * GOLDEN_RATIO >> 40);
    while (members.index[slot & mask] && !member_matches(members, members.index[slot & mask] - 1u, key))
        slot++;
    return &members.index[slot & mask];
}

/* The number of the first member with that key, or -1. */
static inline i32 member_find(Members members, MemberKey key)
{
    if (members.index)
        return *member_index_probe(members, key) - 1;
    for (u32 number = 0; number < members.count; number++)
        if (member_matches(members, number, key))
            return (i32)number;
    return -1;
}
#endif
