/* tiers.h: when a method moves from one engine to another.
 *
 *   interpreter --calls or loops--> baseline code --calls or loops--> optimised code
 *        ^                          (profiles)         (queue)             |
 *        +-----------------------------trap or revocation------------------+
 *
 * Baseline code is made at once by the thread that needs it, and stays for good. It shares the interpreter's
 * frame, so a running frame moves there by a change of its return address. */
#ifndef WEFT_TIERS_H
#define WEFT_TIERS_H
#include "jit/blob.h"

/* Profile.budget for that fraction of the optimiser's threshold. */
i32 tiers_budget(u32 divisor);

/* The top frame is baseline, and its budget is spent at its entry (NO_LOOP) or at that loop. */
void tiers_baseline_is_hot(Thread *self, u32 loop);

/* Under the code lock, or with the world stopped: no more frames will enter this optimised code. */
void tiers_retire(Blob *blob);
/* Leaf. Retires optimised code that has guessed wrongly. */
void tiers_note_trap(Blob *blob, TrapReason reason);

/* Leaves. They tell -Xlog:jit, perf and agents of new code, and of code that is about to be freed. */
void tiers_announce(const Blob *blob);
void tiers_announce_end(const Blob *blob);
/* Leaf. What the recorder is to call a new compilation. */
u32 tiers_next_number(void);
#endif
