/* grey.h: the objects that a marking has reached and not yet looked at.
 *
 * They are bits in a bitmap, and wait region by region, first come first served. By the time that a region's
 * turn comes it has gathered many, which are then read in order of address. Rejected: a stack, which visits
 * the heap in the order of its references, and so misses the cache and the TLB for nearly every object. */
#ifndef WEFT_GREY_H
#define WEFT_GREY_H
#include "heap/region.h"

typedef struct GreySet {
    u64 *cards;  /* a bit for each word of `object_greys` that is not zero */
    u8 *waiting; /* for each region, whether it is in the queue */
    u32 *queue;  /* a ring */
    u32 first, end;
} GreySet;

extern GreySet grey_set;

enum { GREY_BATCH = 2 * CARD_WORDS };

/* Once, before the first marking. */
void grey_init(void);
void grey_enqueue_region(u32 index);

static inline bool grey_is_empty(void)
{
    return grey_set.first == grey_set.end;
}

/* The object may be marked already: that is found out for a whole card at once. */
static ALWAYS_INLINE void grey_add(Ref object)
{
    bitset_add(object_greys, object);
    bitset_add(grey_set.cards, object / CARD_WORDS);
    if (UNLIKELY(!grey_set.waiting[region_of(object)]))
        grey_enqueue_region(region_of(object));
}

/* Takes some out, marks those that are unmarked, and puts these in `batch`, which has room for GREY_BATCH.
 * Returns their number, which may be 0 although the set is not empty. */
u32 grey_take(Ref *batch);
#endif
