/* strand.h: a Java thread as the race detector sees it: its epoch, what it knows of other threads, and the
 * locks that it holds. A strand belongs to the java.lang.Thread, never to its carrier or to a pooled OS
 * thread, and only that thread uses it. */
#ifndef WEFT_STRAND_H
#define WEFT_STRAND_H
#include "check/slots.h"
#include "thread/thread.h"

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

Strand *strand_adopt(Thread *self);

/* NULL if the running thread is not watched. The functions that take `self` need it to be. */
static inline Strand *strand_of(Thread *self)
{
    return LIKELY(self->race.strand) ? self->race.strand : strand_adopt(self);
}

/* The running thread starts another, or ends. */
void strand_start(Thread *self, Ref thread, NodeId at);
void strand_end(Thread *self);
void strand_free(Strand *strand);
/* Takes up the thread's present name. */
void strand_rename(Thread *self);

/* Whether that happened before what the strand does now. */
static inline bool strand_knows(const Strand *strand, Epoch epoch)
{
    return epoch_slot(epoch) == epoch_slot(strand->epoch) || clock_covers(strand->clock, epoch);
}

/* Whether its last release no longer says it all. What others in its slot do, it knows without learning. */
static inline bool strand_has_news(const Strand *strand)
{
    return strand->recorder.has_news ||
           load_relaxed(&clock_slots[epoch_slot(strand->epoch)].count) != epoch_count(strand->epoch);
}

void strand_renew_epoch(Thread *self);

/* The epoch of a release. If there is news it is new, and so is the epoch of later accesses. */
static inline Epoch strand_publish(Thread *self)
{
    if (strand_has_news(self->race.strand))
        strand_renew_epoch(self);
    return self->race.strand->published;
}

/* A release of all that the running thread has done or knows, as a clock for the caller to release. */
Clock *strand_snapshot(Thread *self);

void strand_learn(Strand *strand, Clock *clock);
void strand_learn_epoch(Strand *strand, Epoch epoch);
/* Takes an access, and those of its thread before it, for ordered, though no release says so. */
void strand_excuse(Strand *strand, Epoch epoch);
/* All that any thread has done so far; or had done at the last collection that cleared a reference. */
void strand_learn_present(Strand *strand);
void strand_learn_collection(Strand *strand);

/* Locks are known by their class, which is all that a report says of them. */
void strand_hold(Strand *strand, const Site *site, const Symbol *class_name);
void strand_let_go(Strand *strand, const Symbol *class_name);
/* A node that lists the locks which the strand holds, or 0. */
NodeId strand_locks(Strand *strand);
#endif
