/* bitset.h: sets of small integers, as arrays of words that the caller allocates. */
#ifndef WEFT_BITSET_H
#define WEFT_BITSET_H
#include "base/base.h"

static inline size_t bitset_words(size_t bits)
{
    return (bits + 63) / 64;
}

static inline bool bitset_has(const u64 *set, size_t bit)
{
    return set[bit / 64] >> bit % 64 & 1;
}

static inline void bitset_add(u64 *set, size_t bit)
{
    set[bit / 64] |= (u64)1 << bit % 64;
}

static inline void bitset_remove(u64 *set, size_t bit)
{
    set[bit / 64] &= ~((u64)1 << bit % 64);
}

static inline void bitset_set(u64 *set, size_t bit, bool member)
{
    if (member)
        bitset_add(set, bit);
    else
        bitset_remove(set, bit);
}

/* The least member that is `from` or more; `limit` if there is none below that. */
static inline size_t bitset_next(const u64 *set, size_t from, size_t limit)
{
    for (; from < limit; from = (from | 63) + 1) {
        u64 rest = set[from / 64] >> from % 64;
        if (rest)
            return MIN(from + (size_t)__builtin_ctzll(rest), limit);
    }
    return limit;
}
#endif
