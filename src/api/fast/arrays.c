/* arrays.c: comparing and hashing the contents of arrays, buffers and strings. */
#include "api/bulk.h"
#include "api/unsafe.h"

/* (base, offset, base, offset, length, log2 of the element size). Gives the first index that differs, or
 * else the complement of how many elements are left to the caller, which here is none. */
static Slot vectorized_mismatch(Thread *self, Slot *arguments)
{
    size_t shift = arguments[7], size = (size_t)MAX((i32)arguments[6], 0) << shift;
    if (!bulk_begin(&self, arguments, size))
        return BUILTIN_DECLINED;
    size_t at = bytes_mismatch(self, unsafe_address(arguments), unsafe_address(arguments + 3), size);
    return int_slot(at < size ? (i32)(at >> shift) : ~0);
}

/* The library asks for unsigned bytes as TYPE_BOOLEAN. */
static ALWAYS_INLINE u32 element(BasicType type, const u8 *start, size_t index)
{
    switch (type) {
    case TYPE_BOOLEAN: return start[index];
    case TYPE_BYTE: return (u32)((const i8 *)start)[index];
    case TYPE_CHAR: return ((const u16 *)start)[index];
    case TYPE_SHORT: return (u32)((const i16 *)start)[index];
    default: return ((const u32 *)start)[index];
    }
}

/* hash = 31 * hash + element, over each; four at a time, so that few multiplications wait for another. */
static ALWAYS_INLINE u32 hash_few(BasicType type, const u8 *start, size_t count, u32 hash)
{
    size_t at = 0;
    for (; at + 4 <= count; at += 4)
        hash = 31 * 31 * 31 * 31 * hash + 31 * 31 * 31 * element(type, start, at) +
               31 * 31 * element(type, start, at + 1) + 31 * element(type, start, at + 2) +
               element(type, start, at + 3);
    for (size_t left = count % 4; left; left--)
        hash = 31 * hash + element(type, start, count - left);
    return hash;
}

enum { LANES = 32, LANE_FACTOR = 2111290369 /* 31 to the power of LANES, in 32 bits */ };

/* Lane i sums every LANES-th element from the i-th, which the compiler vectorises; the lanes then count as
 * that many elements. */
static ALWAYS_INLINE u32 hash_lanes(BasicType type, const u8 *start, size_t count, u32 hash)
{
    u32 lanes[LANES] = {[LANES - 1] = hash};
    size_t at = 0;
    for (; at + LANES <= count; at += LANES) {
        for (size_t i = 0; i < LANES; i++)
            lanes[i] = lanes[i] * LANE_FACTOR + element(type, start, at + i);
    }
    return hash_few(type, start + (at << type_facts[type].shift), count - at,
                    hash_few(TYPE_INT, (const u8 *)lanes, LANES, 0));
}

/* Makes the type a constant. */
#define BY_TYPE(function, type, ...)                              \
    ((type) == TYPE_BOOLEAN ? function(TYPE_BOOLEAN, __VA_ARGS__) \
     : (type) == TYPE_BYTE  ? function(TYPE_BYTE, __VA_ARGS__)    \
     : (type) == TYPE_CHAR  ? function(TYPE_CHAR, __VA_ARGS__)    \
     : (type) == TYPE_SHORT ? function(TYPE_SHORT, __VA_ARGS__)   \
                            : function(TYPE_INT, __VA_ARGS__))

static WIDEST_VECTORS u32 hash_many(BasicType type, const u8 *start, size_t count, u32 hash)
{
    return BY_TYPE(hash_lanes, type, start, count, hash);
}

/* (array, start, count, initial hash, BasicType). TYPE_CHAR may come with a string's byte[]. */
static Slot vectorized_hash_code(Thread *self, Slot *arguments)
{
    const Object *array = decode_nonnull((Ref)arguments[0]);
    BasicType type = (BasicType)arguments[4];
    size_t shift = type_facts[type].shift,
           length = (size_t)array_length(array) << class_of(array)->element_shift >> shift;
    size_t count = range_size(arguments[1], arguments[2], length);
    const u8 *start = ARRAY_DATA(u8, array) + (arguments[1] << shift);
    u32 hash = (u32)arguments[3];
    if (count < 3 * LANES)
        return BY_TYPE(hash_few, type, start, count, hash);
    if (!bulk_begin(&self, arguments, count))
        return BUILTIN_DECLINED;
    FOR_EACH_SLICE (self, done, slice, count)
        hash = hash_many(type, start + (done << shift), slice, hash);
    return hash;
}

BUILTINS(arrays_support, "jdk/internal/util/ArraysSupport",
         BULK("vectorizedMismatch", NULL, vectorized_mismatch),
         BULK("vectorizedHashCode", NULL, vectorized_hash_code));
