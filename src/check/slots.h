/* slots.h: the entries of a vector clock, and which thread counts in which.
 *
 * Slots are handed out in turn, and a slot's counts go on where its last occupant left off. Threads that
 * share a slot, in succession or at once, pass for one thread; that may hide a race but never invents one.
 *
 * Joining two clocks costs as much as they have slots that differ. So once a few thousand threads have
 * started from one place, the rest of that crowd share a few slots, and leave the others to rarer threads. */
#ifndef WEFT_SLOTS_H
#define WEFT_SLOTS_H
#include "check/cell.h"

/* A thread, for reports. */
typedef struct Identity {
    i64 id;
    NodeId started_at;
    bool is_virtual;
    char name[43];
} Identity;

typedef struct ClockSlot {
    u32 count; /* the last that was handed out; any occupant adds to it */
    u32 occupants;
    /* The rest is guarded by the lock in slots.c. */
    u32 first_count; /* of the newest occupant */
    bool is_shared;  /* it came while another was there */
    Identity identity;
} ClockSlot;

extern ClockSlot *clock_slots;

/* Note [Known release]. Whoever knows the epoch of a release also knows all that the releaser then knew,
 * since the two travel together; so need not join that release's clock. Sharing a slot breaks the rule, and
 * so does slot_distrust. For each slot, it holds of the counts above this. */
extern u32 unsound_counts[1 << SLOT_BITS];

bool slots_init(void);

/* A thread's first epoch; or its next, if `exhausted` is one whose slot has run out of counts. */
Epoch slot_take(const Identity *identity, Epoch exhausted);
void slot_leave(Epoch epoch);
/* Some thread is about to know that epoch, though no release has told it. */
void slot_distrust(Epoch epoch);
/* Adds the present epoch of every thread. */
void slots_add_all(Clock **clock);

/* False if the thread that had that epoch has been forgotten. */
bool slot_identity(Epoch epoch, Identity *identity);
void slot_set_identity(Epoch epoch, const Identity *identity);

/* False during boot, and once all counts are used up. */
extern bool race_is_watching;
#endif
