/* continuation.h: the continuations that a thread has mounted. Their frames are moved by interp/. */
#ifndef WEFT_CONTINUATION_H
#define WEFT_CONTINUATION_H
#include "thread/thread.h"

/* Why a continuation cannot be suspended, as Continuation.doYield reports it. */
typedef enum Pin { PIN_NONE = 0, PIN_CRITICAL_SECTION = 2, PIN_NATIVE_FRAME = 3, PIN_MONITOR = 4 } Pin;

/* Lies in the frame of Continuation.enterSpecial. */
typedef struct ContinuationEntry {
    u32 outer;       /* the entry that encloses it, in slots above this one; 0 for none */
    u32 pins;        /* Continuation.pin calls not yet undone */
    u32 outer_locks; /* lock records that belong to the frames above */
    u32 upcalls;     /* Thread.upcalls when it was entered */
} ContinuationEntry;

static inline Pin continuation_pin(const Thread *self, const ContinuationEntry *entry)
{
    return entry->pins ? PIN_CRITICAL_SECTION : self->upcalls != entry->upcalls ? PIN_NATIVE_FRAME : PIN_NONE;
}

/* Leaf. Whether a virtual thread is running, and could unmount now. */
static inline bool continuation_can_yield(const Thread *self)
{
    const ContinuationEntry *entry = self->continuation;
    return entry && self->current != self->carrier && !entry->outer &&
           continuation_pin(self, entry) == PIN_NONE;
}
#endif
