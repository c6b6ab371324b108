#include "heap/grey.h"

enum { CARDS_PER_TAKE = 128 };

GreySet grey_set;

void grey_init(void)
{
    grey_set.cards = regions_reserve_table(REGION_CARDS / 8);
    grey_set.waiting = regions_reserve_table(sizeof(u8));
    /* Region 0 never waits, so the ring is never full. */
    grey_set.queue = regions_reserve_table(sizeof(u32));
}

static u32 after(u32 position)
{
    return position + 1 == region_counts.reserved ? 0 : position + 1;
}

void grey_enqueue_region(u32 index)
{
    grey_set.waiting[index] = true;
    grey_set.queue[grey_set.end] = index;
    grey_set.end = after(grey_set.end);
}

static ALWAYS_INLINE u32 take_card(u32 card, Ref *batch, u32 count)
{
    u64 bits = object_greys[card] & ~object_marks[card];
    object_greys[card] = 0;
    object_marks[card] |= bits;
    for (; bits; bits &= bits - 1) {
        batch[count] = card * CARD_WORDS + (u32)__builtin_ctzll(bits);
        __builtin_prefetch(object_at(batch[count++]));
    }
    return count;
}

u32 grey_take(Ref *batch)
{
    u32 count = 0, cards_left = CARDS_PER_TAKE;
    for (; !grey_is_empty(); grey_set.first = after(grey_set.first)) {
        u32 index = grey_set.queue[grey_set.first];
        for (u32 base = index * REGION_CARDS; base < (index + 1) * REGION_CARDS; base += 64) {
            for (u64 *cards = &grey_set.cards[base / 64]; *cards; *cards &= *cards - 1) {
                if (count > GREY_BATCH - CARD_WORDS || !cards_left--)
                    return count;
                count = take_card(base + (u32)__builtin_ctzll(*cards), batch, count);
            }
        }
        grey_set.waiting[index] = false;
    }
    return count;
}
