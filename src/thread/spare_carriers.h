/* spare_carriers.h: a virtual thread that wakes gets to run, though every carrier is taken by one that only
 * computes.
 *
 * The default scheduler is stalled when no carrier has changed its virtual thread for a whole time slice.
 * Spare carriers (WeftSpares.java) then run woken threads beside the others, and the kernel shares out the
 * processors. A program may count on how few of its tasks run at once, so:
 *
 * C1  A spare never starts a virtual thread, nor resumes one that has only yielded.
 * C2  A turn that outlasts a slice is an overrun. While there is one, only threads that were in a timed wait
 *     get turns.
 * C3  The turns under way share an allowance of heap. A thread that would exceed it waits until a carrier is
 *     free, and takes that one's place; or for a time, since it may hold a lock that the others need.
 *
 * Rejected: unmounting a thread that has had its slice. It loses its native thread-locals, may hold a spin
 * lock, and may never get a carrier back from threads that block in native code. */
#ifndef WEFT_SPARE_CARRIERS_H
#define WEFT_SPARE_CARRIERS_H
#include "thread/thread.h"

/* Why a virtual thread is runnable, from the weakest claim on a spare to the strongest. */
typedef enum Waking { NOT_WOKEN, WOKEN, WOKEN_FROM_TIMED_WAIT } Waking;

/* Leaves. They bracket the time in which a thread, if it is a carrier of the default scheduler, may run
 * virtual threads. */
void carrier_became_busy(Thread *self);
void carrier_became_idle(Thread *self);

/* For the unblocker thread, whenever it wakes. Returns when it must wake again. */
i64 spares_keep_time(Thread *self);

/* Leaves, for WeftSpares. The first is NOT_WOKEN if no turn may begin. */
Waking spares_least_waking(void);
void spare_begin_turn(Thread *self);
void spare_end_turn(Thread *self);
#endif
