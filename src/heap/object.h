/* object.h: how objects are laid out, and how C code reads and writes them.
 *
 *   byte    0        1        2        3        4 .. 7          8 ..
 *         +--------+-+-------------------------+---------------+---------------------------
 *         |  lock  |C|  identity hash, 23 bits |     class     | fields, or length, elements
 *         +--------+-+-------------------------+---------------+---------------------------
 *
 * The lock byte is 1 while a thread owns the monitor; C says that another has waited for it. An object's
 * age is its region's. During a pause the collector may put a forwarding address in the header: a class
 * is 8-byte aligned, which leaves its low bits for the tag.
 *
 * The heap, Java frames and registers hold a Ref. C code holds an Object pointer, which stays valid
 * across a collection because the VM's C frames are scanned conservatively, and pin what they point at
 * or into. Memory from malloc is not scanned: keep a handle there (heap/roots.h).
 *
 * O1  C code never keeps a Ref across a call that may collect. The conversions are opaque to the C
 *     compiler, so that it cannot do so either.
 * O2  Every store of a reference into an object is followed by write_barrier, with no poll between.
 * O3  New objects are all zeros but for class and length, so half-built ones can be scanned. */
#ifndef WEFT_OBJECT_H
#define WEFT_OBJECT_H
#include "classfile/known.h"

typedef struct Object {
    union {
        u32 mark;
        struct {
            u8 lock;
            u8 flags;
        };
    };
    LowPointer cls;
} Object;

enum {
    OBJECT_ALIGNMENT = 8,
    REF_SHIFT = 3,
    FLAG_CONTENDED = 1,
    MARK_HASH_SHIFT = 9,
    ARRAY_LENGTH_OFFSET = 8,
    /* The JDK's own limit, which its collections rely on for their error messages. */
    MAX_ARRAY_LENGTH = INT32_MAX - 2,
    CARD_SHIFT = 9,
    CARD_CLEAN = 0,
    CARD_DIRTY = 1,
};

/* The card table ends where the heap begins, so that one register reaches both. */
#define CARD_TABLE_SIZE (32 * GB >> CARD_SHIFT)
extern u8 *heap_base;

/* See O1. */
static inline Object *decode_nonnull(Ref ref)
{
    Object *object = (Object *)(heap_base + ((size_t)ref << REF_SHIFT));
    __asm__ volatile("" : "+r"(object));
    return object;
}

static inline Object *decode(Ref ref)
{
    return ref ? decode_nonnull(ref) : NULL;
}

static inline Ref encode(const Object *object)
{
    __asm__ volatile("" : "+r"(object));
    return object ? (Ref)((size_t)((const u8 *)object - heap_base) >> REF_SHIFT) : 0;
}

static inline Class *class_of(const Object *object)
{
    return low_address(object->cls);
}

/* False for null. */
static inline bool is_instance(const Object *object, const Class *cls)
{
    return object && class_is_subtype(class_of(object), cls);
}

static inline u8 *card_of(const void *address)
{
    return heap_base - CARD_TABLE_SIZE + ((size_t)((const u8 *)address - heap_base) >> CARD_SHIFT);
}

/* Dirties the card of the header for a field, and of the element itself for an array; the collector
 * copes with either. Testing first keeps threads from fighting over the table's cache lines. */
static inline void write_barrier(const void *address)
{
    u8 *card = card_of(address);
    if (load_relaxed(card) != CARD_DIRTY)
        store_relaxed(card, CARD_DIRTY);
}

/* A primitive field, as an lvalue. */
#define FIELD_AT(Type, object, offset) (*(Type *)((u8 *)(object) + (offset)))

static inline Object *get_object(const Object *object, size_t offset)
{
    return decode(load_acquire(&FIELD_AT(Ref, object, offset)));
}

static inline void set_object(Object *object, size_t offset, const Object *value)
{
    store_release(&FIELD_AT(Ref, object, offset), encode(value));
    write_barrier(&FIELD_AT(Ref, object, offset));
}

static inline u32 array_base_offset(u32 element_shift)
{
    return element_shift == 3 ? 16 : 12;
}

static inline i32 array_length(const Object *array)
{
    return FIELD_AT(i32, array, ARRAY_LENGTH_OFFSET);
}

/* A pointer to element 0. */
#define ARRAY_DATA(Type, array) ((Type *)((u8 *)(array) + array_base_offset(sizeof(Type) == 8 ? 3 : 0)))

static inline void *array_data(const Object *array)
{
    return (u8 *)array + class_of(array)->instance_size;
}

static inline Object *array_get(const Object *array, i32 index)
{
    return get_object(array, array_base_offset(2) + (size_t)index * sizeof(Ref));
}

static inline void array_set(Object *array, i32 index, const Object *value)
{
    set_object(array, array_base_offset(2) + (size_t)index * sizeof(Ref), value);
}

static inline size_t array_size(const Class *cls, i32 length)
{
    return ALIGN_UP(cls->instance_size + ((size_t)length << cls->element_shift), OBJECT_ALIGNMENT);
}

static inline Object *class_mirror(const Class *cls)
{
    return decode(cls->mirror);
}

/* Primitive types have a Class too. NULL only while the mirror is being built. */
static inline Class *mirror_class(const Object *mirror)
{
    return low_address(FIELD_AT(LowPointer, mirror, offsets.Class_vm_class));
}

/* A stack chunk's frames take StackChunk.size words after its fields. */
static inline size_t object_size_as(const Object *object, const Class *cls)
{
    switch (cls->shape) {
    case SHAPE_PRIMITIVE_ARRAY:
    case SHAPE_OBJECT_ARRAY: return array_size(cls, array_length(object));
    case SHAPE_MIRROR: return FIELD_AT(u32, object, offsets.Class_vm_size);
    case SHAPE_STACK_CHUNK:
        return cls->instance_size + 8 * (size_t)FIELD_AT(u32, object, offsets.StackChunk_size);
    default: return cls->instance_size;
    }
}

static inline size_t object_size(const Object *object)
{
    return object_size_as(object, class_of(object));
}

/* The 23 bits in the header, 0 until assigned, are spread over 31 for the sake of large tables. */
#define HASH_SPREAD 0x9E3779B1u
static inline i32 identity_hash_of_mark(u32 mark)
{
    return (i32)((mark >> MARK_HASH_SHIFT) * HASH_SPREAD & INT32_MAX);
}

/* Leaf. Assigns the hash on first use. */
i32 identity_hash(Thread *self, Object *object);
#endif
