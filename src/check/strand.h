/* strand.h: a Java thread as the race detector sees it, and the edges between threads.
 *
 * A strand belongs to the java.lang.Thread, never to its carrier or to a pooled OS thread. It counts in a
 * slot. Slots are handed out in turn, so two threads share one only if 16,383 others started between them;
 * they then pass for one thread, which may hide a race but never invents one. */
#ifndef WEFT_STRAND_H
#define WEFT_STRAND_H
#include "check/cell.h"
#include "thread/thread.h"

/* For reports. */
typedef struct Identity {
    i64 id;
    NodeId started_at;
    bool is_virtual;
    char name[43];
} Identity;

typedef struct HeldLock {
    const Site *site;
    const Symbol *class_name;
    u64 salt; /* of this and those before it */
} HeldLock;

typedef struct Strand {
    Recorder recorder;
    Epoch epoch;     /* of its accesses now; 0 until it first runs */
    Epoch published; /* of its last release, between that epoch and the one before */
    Clock *clock;
    Clock *joined;        /* the last clock that it acquired, which it need not join again */
    Clock *fenced, *seen; /* at its last release fence; by opaque loads since its last acquire fence */
    struct Report *held;  /* see race_settle */
    VECTOR(HeldLock) locks;
    u32 spins;
    Identity identity;
} Strand;

/* False during boot, and after the detector has had to give up. */
extern bool race_is_watching;

Strand *strand_adopt(Thread *self);

/* NULL if the running thread is not watched. */
static inline Strand *strand_of(Thread *self)
{
    return LIKELY(self->race.strand) ? self->race.strand : strand_adopt(self);
}

static inline bool strand_knows(const Strand *strand, Epoch epoch)
{
    return epoch_slot(epoch) == epoch_slot(strand->epoch) || clock_covers(strand->clock, epoch);
}

/* Note [Known release]. Whoever knows the epoch of a release also knows all that the releaser then knew,
 * since the two travel together. So a cell that holds no more than that, which SELF_CONTAINED says, need not
 * be joined. Slots that are shared, and strand_excuse, break the rule for the counts up to `unsound_counts`.
 */
enum {
    SELF_CONTAINED = 2,
    UPDATING = 1, /* the value may be newer than the clock */
    SYNC_FLAGS = SELF_CONTAINED | UPDATING,
};
extern u32 unsound_counts[1 << SLOT_BITS];

/* Given the second word of a synchronising cell. */
static inline bool strand_knows_release(const Strand *strand, u64 word)
{
    return (word & SYNC_FLAGS) == SELF_CONTAINED && strand_knows(strand, word) &&
           epoch_count(word) > load_relaxed(&unsound_counts[epoch_slot(word)]);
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

/* The running thread starts another, or ends; or Thread.current has changed. */
void strand_start(Thread *self, Ref thread, NodeId at);
void strand_end(Thread *self);
void strand_switch(Thread *self);
void strand_free(Strand *strand);

/* All that the running thread has done or knows, as a clock for the caller to release. */
Clock *strand_snapshot(Thread *self);

void strand_acquire(Strand *strand, Cell *cell);
void strand_release(Thread *self, Cell *cell);
/* As strand_release, for a cell that no other thread may release meanwhile. */
void strand_release_owned(Thread *self, Cell *cell);
void strand_learn(Strand *strand, Clock *clock);
/* Takes an access, and those of its thread before it, for ordered, though no release says so. */
void strand_excuse(Strand *strand, Epoch epoch);
/* Whatever any thread has done so far. */
void strand_acquire_all(Strand *strand);
/* For edges that no running thread is at either end of. The first gives a clock for the caller to release. */
Clock *cell_clock(Cell *cell);
void cell_add_clock(Cell *cell, Clock *clock);

/* An atomic update acquires, and releases if it has stored. The update itself goes between the two. */
void strand_begin_update(Cell *cell);
void strand_end_update(Thread *self, Cell *cell, bool acquires, bool releases);

void strand_hold(Strand *strand, const Site *site, const Symbol *class_name);
void strand_let_go(Strand *strand, const Symbol *class_name);
/* A node that lists the locks which the strand holds, or 0. */
NodeId strand_locks(Strand *strand);
/* False if the thread that had that epoch has been forgotten. */
bool identity_at(Epoch epoch, Identity *identity);
void strand_rename(Thread *self);
#endif
