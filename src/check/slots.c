#include "check/slots.h"

#include "base/os.h"

#include <stdio.h>

enum {
    CROWD = 4096,
    CROWD_SLOTS = 251, /* a prime, so that threads a round number apart do not meet */
    FIRST_CROWD_SLOT = (1 << SLOT_BITS) - FAN * FAN,
    ORIGIN_BITS = 14,
};

_Static_assert(FIRST_CROWD_SLOT + CROWD_SLOTS <= LOWEST_TAG >> (16 - SLOT_BITS),
               "no access looks like a tag");

typedef struct SlotRange {
    u32 first, count;
    u32 next, used; /* from the first */
} SlotRange;

bool race_is_watching;
ClockSlot *clock_slots;
u32 unsound_counts[1 << SLOT_BITS];

static Mutex lock = {.rank = RANK_LEAF};
static SlotRange for_individuals = {.count = FIRST_CROWD_SLOT};
static SlotRange for_crowds = {.first = FIRST_CROWD_SLOT, .count = CROWD_SLOTS};
static u16 started[1 << ORIGIN_BITS]; /* threads, by a hash of where; at most CROWD */

bool slots_init(void)
{
    clock_slots = os_reserve(sizeof(ClockSlot) << SLOT_BITS);
    return clock_slots != NULL;
}

static bool joins_crowd(NodeId origin)
{
    u16 *count = &started[origin * GOLDEN_RATIO >> (64 - ORIGIN_BITS)];
    if (*count == CROWD)
        return true;
    ++*count;
    return false;
}

/* One that has counts left: free, if there is one not far ahead. NULL if there is none. */
static ClockSlot *next_in_range(SlotRange *range)
{
    enum { PATIENCE = 16 };
    for (u32 tried = 0; tried < range->count + PATIENCE; tried++) {
        ClockSlot *slot = &clock_slots[range->first + range->next++];
        store_relaxed(&range->used, MAX(range->used, range->next));
        range->next %= range->count;
        if (load_relaxed(&slot->count) < MAX_COUNT / 2 &&
            (!load_relaxed(&slot->occupants) || tried >= PATIENCE))
            return slot;
    }
    return NULL;
}

static ClockSlot *give_up(void)
{
    if (exchange(&race_is_watching, false))
        fputs("Weft: the race detector has run out of clock values, and reports nothing from here on\n",
              stderr);
    store_relaxed(&clock_slots->count, 0);
    return clock_slots;
}

Epoch slot_take(const Identity *identity, Epoch exhausted)
{
    if (exhausted)
        slot_leave(exhausted);
    mutex_lock(&lock);
    ClockSlot *slot = !exhausted && joins_crowd(identity->started_at) ? next_in_range(&for_crowds) : NULL;
    slot = slot ?: next_in_range(&for_individuals) ?: give_up();
    u32 index = (u32)(slot - clock_slots);
    slot->is_shared = fetch_add(&slot->occupants, 1) != 0;
    store_relaxed(&unsound_counts[index], slot->is_shared ? (u32)MAX_COUNT : load_relaxed(&slot->count) + 1);
    u32 first = slot->first_count = fetch_add(&slot->count, 1) + 1;
    slot->identity = *identity;
    mutex_unlock(&lock);
    return epoch_of(index, first & MAX_COUNT);
}

void slot_leave(Epoch epoch)
{
    fetch_add(&clock_slots[epoch_slot(epoch)].occupants, -1);
}

void slot_distrust(Epoch epoch)
{
    mutex_lock(&lock);
    u32 *unsound = &unsound_counts[epoch_slot(epoch)];
    store_relaxed(unsound, MAX(*unsound, epoch_count(epoch)));
    mutex_unlock(&lock);
}

static void add_range(Clock **clock, const SlotRange *range)
{
    for (u32 slot = range->first; slot < range->first + load_relaxed(&range->used); slot++)
        clock_add(clock, epoch_of(slot, MIN(load_relaxed(&clock_slots[slot].count), (u32)MAX_COUNT)));
}

void slots_add_all(Clock **clock)
{
    add_range(clock, &for_individuals);
    add_range(clock, &for_crowds);
}

/* Under the lock. NULL unless the epoch is surely the newest occupant's. */
static Identity *identity_at(Epoch epoch)
{
    ClockSlot *slot = &clock_slots[epoch_slot(epoch)];
    return epoch_count(epoch) >= slot->first_count && !slot->is_shared ? &slot->identity : NULL;
}

bool slot_identity(Epoch epoch, Identity *identity)
{
    mutex_lock(&lock);
    const Identity *known = identity_at(epoch);
    if (known)
        *identity = *known;
    mutex_unlock(&lock);
    return known != NULL;
}

void slot_set_identity(Epoch epoch, const Identity *identity)
{
    mutex_lock(&lock);
    Identity *known = identity_at(epoch);
    if (known)
        *known = *identity;
    mutex_unlock(&lock);
}
