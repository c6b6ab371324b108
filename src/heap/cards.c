#include "heap/cards.h"

#include "heap/heap.h"

#include <string.h>

static void take_from_region(u32 index, CardRuns *runs)
{
    u8 *cards = region_cards(index), *end = cards + REGION_CARDS;
    /* Most regions have no dirty card, and the C library searches fastest. */
    for (u8 *card = cards; (card = memchr(card, CARD_DIRTY, (size_t)(end - card)));) {
        CardRun run = {index * REGION_CARDS + (u32)(card - cards), 0};
        for (; card < end && *card == CARD_DIRTY && run.count < MAX_CARD_RUN; run.count++)
            *card++ = CARD_CLEAN;
        vector_push(runs, run);
    }
}

void cards_take_dirty(CardRuns *runs)
{
    runs->count = 0;
    FOR_EACH_REGION (index) {
        if (region_is_old(index) && region_may_hold_references(index))
            for (u32 part = index; part < index + regions[index].span; part++)
                take_from_region(part, runs);
    }
}

void write_barrier_range(const void *start, size_t size)
{
    if (!size)
        return;
    for (u8 *card = card_of(start), *last = card_of((const u8 *)start + size - 1); card <= last; card++)
        if (load_relaxed(card) != CARD_DIRTY)
            store_relaxed(card, CARD_DIRTY);
}
