/* optimizer.h: the optimising compiler, as the tiers see it. */
#ifndef WEFT_OPTIMIZER_H
#define WEFT_OPTIMIZER_H
#include "jit/blob.h"

typedef enum Outcome {
    OUTCOME_INSTALLED,
    OUTCOME_RETRY,   /* an assumption failed, or classes were unloaded, meanwhile */
    OUTCOME_REFUSED, /* the method stays with baseline code */
} Outcome;

/* Compiles a method that has a profile, and hands the result to tiers_install.
 *
 * With a `loop`, the code is jumped to from a baseline frame that is paused at that OP_LOOP, with the stack
 * pointer at that frame's base. It reads the live slots from there and extends the frame downwards, so its
 * frame_slots include the baseline frame's.
 *
 * `self` is a compiler thread, or any Java thread under -XX:-BackgroundCompilation; several may compile at
 * once. It is ACTIVE on entry and on return. It polls every few microseconds, or is SAFE in the passes that
 * do not read the heap, and neither allocates objects nor runs Java. Metadata is not freed during a
 * compilation, but once tiers_unload_epoch has changed, the Refs in metadata are not to be followed. */
Outcome optimize(Thread *self, Code *code, u32 loop);

/* Checks the assumptions, then makes calls, or the loop, run the code. */
Outcome tiers_install(Thread *self, const BlobBuilder *builder, const MachineCode *machine_code);
/* Changes, with the world stopped, whenever classes are unloaded. */
extern u32 tiers_unload_epoch;
#endif
