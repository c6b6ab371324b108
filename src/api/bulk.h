/* bulk.h: what builtins that go through whole arrays share. However long the array, they poll every few
 * microseconds; a pointer into it pins it meanwhile. */
#ifndef WEFT_BULK_H
#define WEFT_BULK_H
#include "base/atomic_copy.h"
#include "link/native.h"
#include "thread/safepoint.h"
#include "thread/upcall.h"

#include <string.h>

/* Units, of a few bytes each, between two polls. A multiple of every element size. */
enum { SLICE = 16384 };

/* The size of a range that is not within its array. Callers in the library check their bounds, but a
 * StringBuilder or a buffer that two threads share can make them wrong again. */
#define OUT_OF_BOUNDS SIZE_MAX

/* How many of `count` elements from `offset` there are. As in Java's loops, a count below one touches none.
 */
static inline size_t range_size(Slot offset, Slot count, size_t length)
{
    return (i32)count <= 0 ? 0 : offset + (u32)count <= length ? (u32)count : OUT_OF_BOUNDS;
}

/* Starts a BUILTIN_BULK on that many units of work; after false it returns BUILTIN_DECLINED. Sets `*self` to
 * NULL if the work is too short to need a poll. */
static ALWAYS_INLINE bool bulk_begin(Thread **self, const Slot *arguments, size_t size)
{
    if (LIKELY(size <= SLICE)) {
        *self = NULL;
        return true;
    }
    if (!builtin_has_frame(*self, arguments))
        return false;
    if (size == OUT_OF_BOUNDS)
        throw_new(*self, KNOWN_ArrayIndexOutOfBoundsException, NULL);
    return size != OUT_OF_BOUNDS;
}

/* Leaf. Whether allocating that much neither collects nor takes long. */
static inline bool is_quick_allocation(Thread *self, size_t size)
{
    return size <= SLICE && size >> REF_SHIFT <= self->tlab.end - self->tlab.top;
}

static inline void bulk_poll(Thread *self)
{
    if (UNLIKELY(self))
        safepoint_poll(self);
}

/* Runs its body for each `slice` units from `done` on, until that makes `total`. */
#define FOR_EACH_SLICE(self, done, slice, total)                                          \
    for (size_t done = 0, slice; (slice = MIN((size_t)(total)-done, (size_t)SLICE)) != 0; \
         done += slice, bulk_poll(self))

/* For a function whose loops the compiler vectorises. */
#ifdef __x86_64__
#define WIDEST_VECTORS __attribute__((target_clones("avx2", "default")))
#define WIDEST_VECTORS_512 __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define WIDEST_VECTORS
#define WIDEST_VECTORS_512
#endif

/* The compiler makes these whatever vectors the CPU has. They need no alignment. */
typedef u8 Bytes16 __attribute__((vector_size(16), aligned(1)));
typedef u16 Chars8 __attribute__((vector_size(16), aligned(1)));
typedef u64 Words2 __attribute__((vector_size(16), aligned(1)));

typedef unsigned __int128 u128;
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
    enum { STRETCH = 2048 };
    size_t at = 0;
    for (; UNLIKELY(at + STRETCH <= size) && !memcmp(a + at, b + at, STRETCH); at += STRETCH)
        bulk_poll(self);
    for (; at + sizeof(Words2) <= size; at += sizeof(Words2)) {
        Words2 difference = *(const Words2 *)(a + at) ^ *(const Words2 *)(b + at);
        if (!vector_is_zero(difference))
            return at + vector_first_byte(difference);
    }
    if (size < sizeof(u64)) {
        while (at < size && a[at] == b[at])
            at++;
        return at;
    }
    /* Up to two more words, the last of which may overlap what is known to be equal. */
    at = MIN(at, size - sizeof(u64));
    u64 difference = *(const UnalignedU64 *)(a + at) ^ *(const UnalignedU64 *)(b + at);
    if (!difference) {
        at = size - sizeof(u64);
        difference = *(const UnalignedU64 *)(a + at) ^ *(const UnalignedU64 *)(b + at);
    }
    return difference ? at + (size_t)__builtin_ctzll(difference) / 8 : size;
}
#endif
