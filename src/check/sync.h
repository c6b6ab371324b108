/* sync.h: edges between threads. A release adds all that a thread knows to a cell, and an acquire learns it.
 *
 * Such a cell has CELL_SYNC and a clock in its first word. Its second has the epoch of the latest release,
 * which is kept out of the clock so that the cell can share the releaser's own; and the flags below. */
#ifndef WEFT_SYNC_H
#define WEFT_SYNC_H
#include "check/strand.h"

enum {
    UPDATING = 1,       /* the variable's value may be newer than the clock */
    SELF_CONTAINED = 2, /* the cell holds no more than the latest releaser knew: see Note [Known release] */
    SYNC_FLAGS = SELF_CONTAINED | UPDATING,
};

/* Both are given the second word. */
static inline bool is_sound_release(u64 word)
{
    return word & SELF_CONTAINED && epoch_count(word) > load_relaxed(&unsound_counts[epoch_slot(word)]);
}

static inline bool strand_knows_release(const Strand *strand, u64 word)
{
    return !(word & UPDATING) && strand_knows(strand, word) && is_sound_release(word);
}

/* Whether acquiring it would teach the strand nothing. The epoch is loaded first, so that the clock covers
 * any older one. */
static ALWAYS_INLINE bool strand_is_abreast(const Strand *strand, const Cell *cell)
{
    u64 epoch = load_acquire(&cell->read), word = load_acquire(&cell->write);
    const Clock *clock = tagged_pointer(word);
    return !has_tag(word, CELL_SYNC) || strand_knows_release(strand, epoch) ||
           (!(epoch & UPDATING) && (clock == strand->clock || clock == strand->joined || !clock) &&
            strand_knows(strand, epoch));
}

void sync_acquire(Strand *strand, Cell *cell);
void sync_release(Thread *self, Cell *cell);
/* As sync_release, for a cell that no other thread may release meanwhile. */
void sync_release_owned(Thread *self, Cell *cell);

/* An atomic update acquires, and releases if it has stored. The update itself goes between the two. */
void sync_begin_update(Cell *cell);
void sync_end_update(Thread *self, Cell *cell, bool acquires, bool releases);

/* For edges that no running thread is at either end of. The first gives a clock for the caller to release. */
Clock *sync_clock(Cell *cell);
void sync_add_clock(Cell *cell, Clock *clock);
#endif
