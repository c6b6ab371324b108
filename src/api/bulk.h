/* bulk.h: what builtins that go through whole arrays share. However long the array, they poll every few
 * microseconds; a pointer into it pins it meanwhile. */
#ifndef WEFT_BULK_H
#define WEFT_BULK_H
#include "link/native.h"
#include "thread/safepoint.h"

/* Units, of a few bytes each, between two polls. A multiple of every element size. */
enum { SLICE = 16384 };

/* Runs its body for each `slice` units from `done` on, until that makes `total`. */
#define FOR_EACH_SLICE(self, done, slice, total)                                          \
    for (size_t done = 0, slice; (slice = MIN((size_t)(total)-done, (size_t)SLICE)) != 0; \
         done += slice, slice == SLICE ? safepoint_poll(self) : (void)0)

/* The compiler makes these whatever vectors the CPU has. They need no alignment. */
typedef u8 Bytes8 __attribute__((vector_size(8), aligned(1)));
typedef u8 Bytes16 __attribute__((vector_size(16), aligned(1)));
typedef u16 Chars8 __attribute__((vector_size(16), aligned(1)));
typedef u64 Words2 __attribute__((vector_size(16), aligned(1)));
typedef u16 UnalignedU16 __attribute__((aligned(1)));
typedef u32 UnalignedU32 __attribute__((aligned(1)));
typedef u64 UnalignedU64 __attribute__((aligned(1)));

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__,
               "the first byte of a word is taken to be its lowest");

static inline bool vector_is_zero(Words2 vector)
{
    return !(vector[0] | vector[1]);
}

/* The index of the first byte that is not zero, in a vector that has one. */
static inline size_t vector_first_byte(Words2 vector)
{
    return vector[0] ? (size_t)__builtin_ctzll(vector[0]) / 8 : 8 + (size_t)__builtin_ctzll(vector[1]) / 8;
}

/* The offset of the first byte that differs; `size` if none does. */
static ALWAYS_INLINE size_t bytes_mismatch(Thread *self, const u8 *a, const u8 *b, size_t size)
{
    size_t at = 0;
    for (; at + sizeof(Words2) <= size; at += sizeof(Words2)) {
        Words2 difference = *(const Words2 *)(a + at) ^ *(const Words2 *)(b + at);
        if (!vector_is_zero(difference))
            return at + vector_first_byte(difference);
        safepoint_poll(self);
    }
    if (at + sizeof(u64) <= size && *(const UnalignedU64 *)(a + at) == *(const UnalignedU64 *)(b + at))
        at += sizeof(u64);
    while (at < size && a[at] == b[at])
        at++;
    return at;
}
#endif
