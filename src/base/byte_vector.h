/* byte_vector.h: building binary data on the C heap. Numbers are big-endian. */
#ifndef WEFT_BYTE_VECTOR_H
#define WEFT_BYTE_VECTOR_H
#include "base/vector.h"

#include <string.h>

typedef VECTOR(u8) ByteVector;

static inline void put_u8(ByteVector *out, u32 value)
{
    vector_push(out, (u8)value);
}

static inline void put_u16(ByteVector *out, u32 value)
{
    put_u8(out, value >> 8);
    put_u8(out, value);
}

static inline void put_u32(ByteVector *out, u32 value)
{
    put_u16(out, value >> 16);
    put_u16(out, value);
}

static inline void put_u64(ByteVector *out, u64 value)
{
    put_u32(out, (u32)(value >> 32));
    put_u32(out, (u32)value);
}

static inline void put_bytes(ByteVector *out, const void *bytes, u32 length)
{
    if (out->count + length > out->capacity)
        out->items = reallocate(out->items, out->capacity = 2 * (out->count + length));
    if (length)
        memcpy(out->items + out->count, bytes, length);
    out->count += length;
}

static inline void patch_u16(ByteVector *out, u32 at, u32 value)
{
    out->items[at] = (u8)(value >> 8);
    out->items[at + 1] = (u8)value;
}

static inline void patch_u32(ByteVector *out, u32 at, u32 value)
{
    patch_u16(out, at, value >> 16);
    patch_u16(out, at + 2, value);
}
#endif
