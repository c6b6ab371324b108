/* clock.h: vector clocks.
 *
 * A clock is a trie with counted references, whose shared nodes never change. Threads and locks mostly know
 * the same things, so they mostly share one clock, and a new thread costs a few nodes however many there are.
 * Joining skips what two clocks share.
 *
 * Rejected: flat vectors, which make each of n threads pay for n entries, in memory and at every lock. */
#ifndef WEFT_CLOCK_H
#define WEFT_CLOCK_H
#include "interp/probe.h"

/* A slot, which a thread counts its releases in, and a count; in the bits from EPOCH_SHIFT up. Counts start
 * at 1, so zero is the epoch that everybody knows. */
typedef u64 Epoch;

enum { COUNT_BITS = 64 - SLOT_BITS - EPOCH_SHIFT, MAX_COUNT = (1 << COUNT_BITS) - 1 };

static inline u32 epoch_slot(Epoch epoch)
{
    return (u32)(epoch >> (64 - SLOT_BITS));
}

static inline u32 epoch_count(Epoch epoch)
{
    return (u32)(epoch >> EPOCH_SHIFT) & MAX_COUNT;
}

static inline Epoch epoch_of(u32 slot, u32 count)
{
    return (u64)slot << (64 - SLOT_BITS) | (u64)count << EPOCH_SHIFT;
}

enum { FAN_BITS = 4, FAN = 1 << FAN_BITS };

/* NULL knows nothing. A node of height h holds the slots below FAN to the power of h + 1. A child may be
 * lower than it need be, and then holds only the first of its slots. */
typedef struct Clock {
    u32 references;
    u32 height;
    union {
        u32 counts[FAN];
        struct {
            /* Threads that wait together make the same joins when they wake. So a node remembers the serial
             * number of the last that was found to cover it. */
            u64 serial, covered_by;
            struct Clock *children[FAN];
        };
    };
} Clock;

static inline bool clock_covers(const Clock *clock, Epoch epoch)
{
    for (u32 slot = epoch_slot(epoch); clock && slot >> FAN_BITS * clock->height < FAN;) {
        if (!clock->height)
            return clock->counts[slot] >= epoch_count(epoch);
        u32 shift = FAN_BITS * clock->height;
        clock = clock->children[slot >> shift];
        slot &= (1u << shift) - 1;
    }
    return epoch_count(epoch) == 0;
}

Clock *clock_retain(Clock *clock);
void clock_release(Clock *clock);

/* Both replace the caller's reference. A join shares the other's nodes wherever they are enough. */
void clock_join(Clock **clock, Clock *other);
void clock_add(Clock **clock, Epoch epoch);
#endif
