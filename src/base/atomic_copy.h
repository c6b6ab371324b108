/* atomic_copy.h: copying and filling memory that other threads, or the collector, may use meanwhile.
 *
 * The unit is the largest power of two, up to 8, that divides the addresses and the size. No access covers a
 * part of a unit, so an element is never seen half written (JLS 17.7). A processor splits a vector access
 * only at multiples of 8 bytes.
 *
 * Rejected: memmove and memset, which promise nothing of the kind, and on some processors go byte by byte. */
#ifndef WEFT_ATOMIC_COPY_H
#define WEFT_ATOMIC_COPY_H
#include "base/base.h"

/* Volatile, so that the C compiler neither splits an access nor finds a call of memmove in a loop. */
typedef volatile u16 Piece2 __attribute__((aligned(1)));
typedef volatile u32 Piece4 __attribute__((aligned(1)));
typedef volatile u64 Piece8 __attribute__((aligned(1)));
typedef volatile u64 Piece16 __attribute__((vector_size(16), aligned(1)));

enum { MAX_INLINE_COPY = 32 };

void atomic_copy_long(u8 *to, const u8 *from, size_t size);

/* For a size from that of the piece to twice that. */
#define COPY_BOTH_ENDS(Piece, to, from, size)                                              \
    do {                                                                                   \
        __auto_type head_ = *(const Piece *)(from);                                        \
        __auto_type tail_ = *(const Piece *)((const u8 *)(from) + (size) - sizeof(Piece)); \
        *(Piece *)(to) = head_;                                                            \
        *(Piece *)((u8 *)(to) + (size) - sizeof(Piece)) = tail_;                           \
    } while (0)

/* The two may overlap. */
static ALWAYS_INLINE void atomic_copy(void *to, const void *from, size_t size)
{
    if (size > MAX_INLINE_COPY)
        atomic_copy_long(to, from, size);
    else if (size >= sizeof(Piece16))
        COPY_BOTH_ENDS(Piece16, to, from, size);
    else if (size >= sizeof(Piece8))
        COPY_BOTH_ENDS(Piece8, to, from, size);
    else if (size >= sizeof(Piece4))
        COPY_BOTH_ENDS(Piece4, to, from, size);
    else if (size >= sizeof(Piece2))
        COPY_BOTH_ENDS(Piece2, to, from, size);
    else if (size)
        *(u8 *)to = *(const u8 *)from;
}

void atomic_fill(void *to, u8 byte, size_t size);
#endif
