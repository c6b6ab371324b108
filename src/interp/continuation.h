/* continuation.h: suspending and resuming continuations.
 *
 * A mounted continuation's frames lie on the carrier's Java stack, below the frame of enterSpecial. To yield
 * is to copy them, and their lock records, to the front of a StackChunk, and return from enterSpecial. To
 * resume is to copy the newest few back; the rest follow when those return, through gates.thaw.
 *
 *     word  0         sp                                                  bottom = size
 *           | unused  | [count, lock records] | return address, frame | ... |     then StackChunk.parent
 *
 * The count is in the upper half of its word, where a return address has zeros. */
#ifndef WEFT_INTERP_CONTINUATION_H
#define WEFT_INTERP_CONTINUATION_H
#include "interp/frame.h"
#include "thread/continuation.h"

/* The arguments of enterSpecial, which the entry follows. */
enum { ENTRY_LOCAL = 3 };

static inline Object *entry_continuation(const ContinuationEntry *entry)
{
    return slot_object(((const Slot *)entry)[-ENTRY_LOCAL]);
}

/* The return address into enterSpecial. */
static inline Slot *entry_sp(const ContinuationEntry *entry)
{
    return (Slot *)entry - ENTRY_LOCAL - 2;
}

static inline ContinuationEntry *entry_outer(const ContinuationEntry *entry)
{
    return entry->outer ? (ContinuationEntry *)((Slot *)entry + entry->outer) : NULL;
}

typedef struct ChunkContents {
    LockRecord *locks;
    u32 lock_count;
    Slot *sp, *end;
} ChunkContents;

/* Whether frames may exist outside threads' stacks. */
extern bool continuations_have_yielded;

ChunkContents chunk_contents(Object *chunk);
/* Leaf. Only a guess, unless the chunk's continuation stays suspended meanwhile. */
bool chunk_has_locks(Object *chunk);

/* Leaf. The top return address is gates.thaw: replaces it with more frames. */
void continuation_thaw_more(Thread *self);

/* Leaf. OP_EXIT_CONTINUATION. */
void continuation_exit(Thread *self);
#endif
