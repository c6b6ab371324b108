/* fast_arrays.c: comparing and hashing the contents of arrays, buffers and strings. */
#include "api/bulk.h"
#include "api/unsafe.h"
#include "link/throw.h"

/* (base, offset, base, offset, length, log2 of the element size). Gives the first index that differs, or
 * else the complement of how many elements are left to the caller, which here is none. */
static Slot vectorized_mismatch(Thread *self, Slot *arguments)
{
    size_t shift = arguments[7], size = (size_t)MAX((i32)arguments[6], 0) << shift;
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

/* hash = 31 * hash + element, over each. Lane i sums every LANES-th element from the i-th, which the compiler
 * vectorises; the lanes then count as that many elements. */
static ALWAYS_INLINE u32 hash_slice(BasicType type, const u8 *start, size_t count, u32 hash)
{
    enum { LANES = 16, LANE_FACTOR = 1353309697 /* 31 to the power of LANES, in 32 bits */ };
    size_t at = 0;
    if (count >= 4 * LANES) {
        u32 lanes[LANES] = {[LANES - 1] = hash};
        for (; at + LANES <= count; at += LANES) {
            for (size_t i = 0; i < LANES; i++)
                lanes[i] = lanes[i] * LANE_FACTOR + element(type, start, at + i);
        }
        hash = 0;
        for (size_t i = 0; i < LANES; i++)
            hash = 31 * hash + lanes[i];
    }
    for (; at < count; at++)
        hash = 31 * hash + element(type, start, at);
    return hash;
}

/* (array, start, count, initial hash, BasicType). TYPE_CHAR may come with a string's byte[]. */
static Slot vectorized_hash_code(Thread *self, Slot *arguments)
{
    const Object *array = slot_object(arguments[0]);
    BasicType type = (BasicType)arguments[4];
    size_t shift = type_facts[type].shift, count = (size_t)MAX((i32)arguments[2], 0);
    size_t length = (size_t)array_length(array) << class_of(array)->element_shift >> shift;
    if (UNLIKELY(count && arguments[1] + count > length)) {
        throw_array_index(self, arguments[1] < length ? (i32)length : (i32)arguments[1], (i32)length);
        return 0;
    }
    u32 hash = (u32)arguments[3];
    FOR_EACH_SLICE (self, done, slice, count) {
        const u8 *start = ARRAY_DATA(u8, array) + ((arguments[1] + done) << shift);
        switch (type) {
        case TYPE_BOOLEAN: hash = hash_slice(TYPE_BOOLEAN, start, slice, hash); break;
        case TYPE_BYTE: hash = hash_slice(TYPE_BYTE, start, slice, hash); break;
        case TYPE_CHAR: hash = hash_slice(TYPE_CHAR, start, slice, hash); break;
        case TYPE_SHORT: hash = hash_slice(TYPE_SHORT, start, slice, hash); break;
        default: hash = hash_slice(TYPE_INT, start, slice, hash);
        }
    }
    return hash;
}

BUILTINS(arrays_support, "jdk/internal/util/ArraysSupport",
         FRAMED("vectorizedMismatch", NULL, vectorized_mismatch),
         FRAMED("vectorizedHashCode", NULL, vectorized_hash_code));
