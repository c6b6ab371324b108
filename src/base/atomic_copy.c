#include "base/atomic_copy.h"

#define FOR_EACH_OF(index, count) _Pragma("GCC unroll 4") for (size_t index = 0; index < (count); index++)

/* Vectors in one round of a loop. */
enum { BATCH = 4 };

/* The loops store to aligned vectors. What they leave at either end is loaded first and stored last, which is
 * right however the two overlap. */
#define DEFINE_FOR_WIDTH(WIDTH, ATTRIBUTES)                                                             \
    typedef u64 Vector##WIDTH __attribute__((vector_size(WIDTH), aligned(1)));                          \
                                                                                                        \
    static ATTRIBUTES void copy_by_##WIDTH(u8 *to, const u8 *from, size_t size)                         \
    {                                                                                                   \
        typedef volatile Vector##WIDTH Piece;                                                           \
        Vector##WIDTH kept[BATCH], moved[BATCH];                                                        \
        const size_t round = sizeof moved;                                                              \
        if (size <= 2 * (WIDTH)) {                                                                      \
            COPY_BOTH_ENDS(Piece, to, from, size);                                                      \
        } else if (size <= round) {                                                                     \
            const size_t at[BATCH] = {0, WIDTH, size - 2 * (WIDTH), size - (WIDTH)};                    \
            FOR_EACH_OF (i, BATCH)                                                                      \
                moved[i] = *(const Piece *)(from + at[i]);                                              \
            FOR_EACH_OF (i, BATCH)                                                                      \
                *(Piece *)(to + at[i]) = moved[i];                                                      \
        } else {                                                                                        \
            bool backwards = (uintptr_t)to - (uintptr_t)from < size;                                    \
            size_t near = backwards ? size - (WIDTH) : 0, far = backwards ? 0 : size - round;           \
            Vector##WIDTH first = *(const Piece *)(from + near);                                        \
            FOR_EACH_OF (i, BATCH)                                                                      \
                kept[i] = ((const Piece *)(from + far))[i];                                             \
            if (backwards) {                                                                            \
                for (size_t end = size - ((uintptr_t)to + size) % (WIDTH); end > round; end -= round) { \
                    FOR_EACH_OF (i, BATCH)                                                              \
                        moved[i] = ((const Piece *)(from + end))[-1 - (ptrdiff_t)i];                    \
                    FOR_EACH_OF (i, BATCH)                                                              \
                        ((Piece *)(to + end))[-1 - (ptrdiff_t)i] = moved[i];                            \
                }                                                                                       \
            } else {                                                                                    \
                for (size_t at = -(uintptr_t)to % (WIDTH); at < far; at += round) {                     \
                    FOR_EACH_OF (i, BATCH)                                                              \
                        moved[i] = ((const Piece *)(from + at))[i];                                     \
                    FOR_EACH_OF (i, BATCH)                                                              \
                        ((Piece *)(to + at))[i] = moved[i];                                             \
                }                                                                                       \
            }                                                                                           \
            FOR_EACH_OF (i, BATCH)                                                                      \
                ((Piece *)(to + far))[i] = kept[i];                                                     \
            *(Piece *)(to + near) = first;                                                              \
        }                                                                                               \
    }                                                                                                   \
                                                                                                        \
    static ATTRIBUTES void fill_by_##WIDTH(u8 *to, u64 word, size_t size)                               \
    {                                                                                                   \
        typedef volatile Vector##WIDTH Piece;                                                           \
        Vector##WIDTH filler = (Vector##WIDTH){0} + word;                                               \
        *(Piece *)to = filler;                                                                          \
        _Pragma("GCC unroll 4") for (size_t at = -(uintptr_t)to % (WIDTH); at + (WIDTH) < size;         \
                                     at += (WIDTH)) *                                                   \
            (Piece *)(to + at) = filler;                                                                \
        *(Piece *)(to + size - (WIDTH)) = filler;                                                       \
    }

DEFINE_FOR_WIDTH(16, NOINLINE)

#ifdef __x86_64__
DEFINE_FOR_WIDTH(32, __attribute__((target("avx2"))))
#define WIDEST(function) (__builtin_cpu_supports("avx2") ? function##_by_32 : function##_by_16)
#else
#define WIDEST(function) function##_by_16
#endif

void atomic_copy_long(u8 *to, const u8 *from, size_t size)
{
    VM_ASSERT(size > MAX_INLINE_COPY, "a short copy");
    WIDEST(copy)(to, from, size);
}

void atomic_fill(void *to, u8 byte, size_t size)
{
    u64 word = byte * (UINT64_MAX / UINT8_MAX);
    if (size > MAX_INLINE_COPY)
        WIDEST(fill)(to, word, size);
    else
        atomic_copy(to, (u64[MAX_INLINE_COPY / sizeof word]){word, word, word, word}, size);
}
