/* lifetime.h: how optimised code ends: revoked when an assumption fails, and freed once no frame has it.
 *
 * Code refers weakly to classes and objects, or a JDK method that had inlined an application's would keep
 * its loader alive. Nothing is lost by that: a constant is reachable from where the compiler found it. */
#ifndef WEFT_LIFETIME_H
#define WEFT_LIFETIME_H
#include "jit/blob.h"

/* Under the hierarchy lock: registers new code's assumptions and objects. */
void lifetime_begin(Blob *blob);

/* As tiers_retire. */
void lifetime_note_retired(const Blob *blob);
/* Sees to it that retired code is freed, if there is enough of it. */
void lifetime_reclaim(Thread *self);

/* For -XX:DeoptimizeALot. */
void lifetime_revoke_all(Thread *self);
#endif
