#include "link/annotation_pool.h"

#include "classfile/class.h"
#include "link/reflection.h"

#include <string.h>

typedef struct Addition {
    struct Addition *next;
    PoolEntry entry;
} Addition;

/* Shared by the versions of one class. Readers need no lock. */
typedef struct AnnotationPool {
    ClassFile *first;
    Addition *additions; /* oldest first */
} AnnotationPool;

void annotation_pool_pass_on(ClassFile *old, ClassFile *version)
{
    version->annotation_pool = old->annotation_pool;
    if (!version->annotation_pool) {
        version->annotation_pool = realm_allocate(old->holder->realm, sizeof(AnnotationPool));
        version->annotation_pool->first = old;
    }
}

u32 annotation_pool_size(const ClassFile *file)
{
    const AnnotationPool *pool = file->annotation_pool;
    u32 size = (pool ? pool->first : file)->pool_count;
    for (const Addition *at = pool ? load_acquire(&pool->additions) : NULL; at; at = load_acquire(&at->next))
        size++;
    return size;
}

PoolEntry annotation_pool_entry(ClassFile *file, u32 index)
{
    const AnnotationPool *pool = file->annotation_pool;
    if (!pool)
        return (PoolEntry){file, index};
    u32 number = pool->first->pool_count;
    for (const Addition *at = load_acquire(&pool->additions); at; at = load_acquire(&at->next))
        if (number++ == index)
            return at->entry;
    return (PoolEntry){pool->first, index};
}

/* Annotations refer only to texts and numbers. */
static bool are_same_constant(PoolEntry a, PoolEntry b)
{
    PoolTag tag = pool_tag(a.file, a.index);
    if (tag != pool_tag(b.file, b.index))
        return false;
    if (tag != POOL_UTF8)
        return pool_number_bits(a.file, a.index) == pool_number_bits(b.file, b.index);
    Bytes first = pool_bytes(a.file, a.index), second = pool_bytes(b.file, b.index);
    return first.length == second.length && !memcmp(first.start, second.start, first.length);
}

/* 0, which the library refuses, for what is no such constant or finds no room. */
static u16 index_of(PoolEntry wanted)
{
    PoolTag tag = pool_tag(wanted.file, wanted.index);
    if (tag != POOL_UTF8 && (tag < POOL_INTEGER || tag > POOL_DOUBLE))
        return 0;
    AnnotationPool *pool = wanted.file->annotation_pool;
    if (are_same_constant(wanted, (PoolEntry){pool->first, wanted.index}))
        return (u16)wanted.index;
    u32 index = 1;
    for (; index < pool->first->pool_count; index++)
        if (are_same_constant(wanted, (PoolEntry){pool->first, index}))
            return (u16)index;
    for (Addition **link = &pool->additions; index <= UINT16_MAX; link = &(*link)->next, index++) {
        if (!load_acquire(link)) {
            Addition *addition = realm_allocate(wanted.file->holder->realm, sizeof *addition);
            addition->entry = wanted;
            compare_and_set(link, NULL, addition);
        }
        if (are_same_constant(wanted, load_acquire(link)->entry))
            return (u16)index;
    }
    return 0;
}

/* The structures are those of JVMS 4.7.16 to 4.7.22. */
typedef struct Cursor {
    ClassFile *file;
    u8 *at, *end;
} Cursor;

enum { MAX_NESTING = 256 };

/* Zero at the end, which ends every loop. */
static u32 take(Cursor *cursor, u32 size)
{
    u32 value = 0;
    for (; size && cursor->at < cursor->end; size--)
        value = value << 8 | *cursor->at++;
    return size ? 0 : value;
}

static void renumber_index(Cursor *cursor)
{
    u32 index = take(cursor, 2);
    if (index) {
        index = index_of((PoolEntry){cursor->file, index});
        cursor->at[-2] = (u8)(index >> 8);
        cursor->at[-1] = (u8)index;
    }
}

static void renumber_annotation(Cursor *cursor, u32 depth);

static void renumber_value(Cursor *cursor, u32 depth)
{
    if (depth == MAX_NESTING)
        cursor->at = cursor->end;
    u32 tag = take(cursor, 1);
    if (tag == '@') {
        renumber_annotation(cursor, depth + 1);
    } else if (tag == '[') {
        for (u32 count = take(cursor, 2); count; count--)
            renumber_value(cursor, depth + 1);
    } else {
        for (u32 count = tag == 'e' ? 2 : 1; count; count--)
            renumber_index(cursor);
    }
}

static void renumber_annotation(Cursor *cursor, u32 depth)
{
    renumber_index(cursor);
    for (u32 pairs = take(cursor, 2); pairs; pairs--) {
        renumber_index(cursor);
        renumber_value(cursor, depth);
    }
}

/* Of the targets that occur outside code. */
static void skip_type_target(Cursor *cursor)
{
    static const u8 sizes[] = {
        [0x00] = 1, [0x01] = 1, [0x10] = 2, [0x11] = 2, [0x12] = 2, [0x16] = 1, [0x17] = 2};
    u32 kind = take(cursor, 1);
    take(cursor, kind < COUNT_OF(sizes) ? sizes[kind] : 0);
    take(cursor, 2 * take(cursor, 1));
}

void annotation_pool_renumber(const ClassFile *file, const char *attribute, u8 *body, u32 length)
{
    if (!file->annotation_pool)
        return;
    Cursor cursor = {(ClassFile *)file, body, body + length};
    if (!strcmp(attribute, DEFAULT_ANNOTATION)) {
        renumber_value(&cursor, 0);
        return;
    }
    for (u32 lists = strcmp(attribute, PARAMETER_ANNOTATIONS) ? 1 : take(&cursor, 1); lists; lists--) {
        for (u32 count = take(&cursor, 2); count; count--) {
            if (!strcmp(attribute, TYPE_ANNOTATIONS))
                skip_type_target(&cursor);
            renumber_annotation(&cursor, 0);
        }
    }
}
