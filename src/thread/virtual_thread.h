/* virtual_thread.h: the VM's part in VirtualThread's states.
 *
 * Only Java code can hand a virtual thread to its scheduler, and the release of a monitor runs none. It asks
 * the library's unblocker thread instead, which between such errands also keeps time for spare_carriers.h. */
#ifndef WEFT_VIRTUAL_THREAD_H
#define WEFT_VIRTUAL_THREAD_H
#include "jdk/constants.h"
#include "thread/continuation.h"
#include "thread/status.h"

static inline u32 *virtual_state(const Object *thread)
{
    return &FIELD_AT(u32, thread, offsets.VirtualThread_state);
}

/* All but the last are leaves. */

/* Whether a virtual thread is running, and may unmount to wait. */
static inline bool virtual_thread_can_unmount(const Thread *self)
{
    return continuation_can_yield(self) &&
           load_relaxed(virtual_state(decode_nonnull(self->current))) == VIRTUAL_RUNNING;
}

/* For one that is not mounted. */
Status virtual_thread_status(const Object *thread);

/* It has left a wait set for the entrants. */
void virtual_thread_notified(Object *thread);
/* Lets a blocked thread go on. After true, the caller must hand it to its scheduler. */
bool virtual_thread_unblock(Object *thread);
/* Has the unblocker do both. Does nothing for NULL. */
void virtual_thread_unblock_later(Object *thread);

void virtual_threads_wake_unblocker(void);

/* The unblocker's wait: returns the threads to unblock, linked by VirtualThread.next. */
Object *virtual_threads_await_unblocked(Thread *self);
#endif
