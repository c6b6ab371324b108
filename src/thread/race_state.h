/* race_state.h: what compiled code needs of the race detector in each Thread. See interp/probe.h. */
#ifndef WEFT_RACE_STATE_H
#define WEFT_RACE_STATE_H
#include "heap/shadow.h"

#include <string.h>

enum { USED_CLASS_COUNT = 64 };

typedef struct RaceState {
    u64 epoch;
    const void *shadow;
    struct Strand *strand; /* of the running Java thread; NULL until the detector looks it up */
    u32 context;
    u32 shared_reads;                          /* where its part of that table starts */
    LowPointer used_classes[USED_CLASS_COUNT]; /* whose initialisation that thread has acquired */
} RaceState;

/* Another Java thread runs from here on. No shadow word agrees with this epoch. */
static inline void race_state_reset(RaceState *state)
{
    *state = (RaceState){.epoch = UINT64_MAX, .shadow = heap_shadow, .context = state->context};
}

/* Under -Xrace only, with the world stopped, before another class can have the address of an unloaded one. */
void race_forget_classes(void);

/* Leaf, under -Xrace only. C code has entered a monitor, or is about to leave it. */
struct Thread;
void race_native_monitor(struct Thread *self, const Object *object, bool enters);
#endif
