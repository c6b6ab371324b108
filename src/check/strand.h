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

typedef struct HeldMonitor {
    const Probe *probe;
    const Symbol *class_name;
    NodeId list; /* this and those before it; 0 until it is needed */
} HeldMonitor;

typedef struct Strand {
    Epoch epoch;     /* of its accesses now; 0 until it first runs */
    Epoch published; /* the last in which it accessed anything, before this one */
    bool accessed;   /* in this epoch */
    bool optimistic; /* between StampedLock.tryOptimisticRead and validate */
    bool ended;
    Clock *clock;
    Clock *joined;        /* the last clock that it acquired, which it need not join again */
    Clock *fenced, *seen; /* at its last release fence; by opaque loads since its last acquire fence */
    VECTOR(HeldMonitor) locks;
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

/* The running thread starts another, or ends; or Thread.current has changed. */
void strand_start(Thread *self, Ref thread, NodeId at);
void strand_end(Thread *self);
void strand_switch(Thread *self);
void strand_free(Strand *strand);

/* All that the running thread has done or knows, as a clock for the caller to release. */
Clock *strand_snapshot(Thread *self);

void strand_acquire(Strand *strand, Cell *cell);
void strand_release(Thread *self, Cell *cell);
/* Whatever any thread has done so far. */
void strand_acquire_all(Strand *strand);
/* For edges that no running thread is at either end of. The first gives a clock for the caller to release. */
Clock *cell_clock(Cell *cell);
void cell_add_clock(Cell *cell, Clock *clock);

/* An atomic update acquires, and releases if it has stored. The update itself goes between the two. */
void strand_begin_update(Cell *cell);
void strand_end_update(Thread *self, Cell *cell, bool acquires, bool releases);

/* A node that lists the locks which the strand holds, or 0. */
NodeId strand_locks(Strand *strand);
/* False if the thread that had that epoch has been forgotten. */
bool identity_at(Epoch epoch, Identity *identity);
void strand_rename(Thread *self);
#endif
