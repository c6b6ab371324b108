/* monitor.h: Java's monitors. Compiled code inlines both fast paths. */
#ifndef WEFT_MONITOR_H
#define WEFT_MONITOR_H
#include "base/os.h"
#include "thread/thread.h"

/* Any entry: nested, contended, or with a full lock stack. Blocks the OS thread; never throws. */
void monitor_enter_slow(Thread *self, Object *object);
/* The same for the engines, which can suspend a virtual thread. After false the monitor is not held, and
 * they call WeftMonitors.enter, which returns with the monitor held and its lock record pushed. */
bool monitor_enter_or_defer(Thread *self, Object *object);
/* Leaf. Any exit; false if the thread does not hold the monitor. */
bool monitor_exit_slow(Thread *self, Object *object);
/* Leaf. Follows the release of a monitor whose FLAG_CONTENDED is set. */
void monitor_released_contended(Thread *self, Object *object);

static inline bool lock_byte_try(Object *object)
{
    return !load_relaxed(&object->lock) && !exchange(&object->lock, 1);
}

/* Returns whether threads may be waiting; see Note [Release race]. */
static inline bool lock_byte_release(Object *object)
{
    store_release(&object->lock, 0);
    fence_light();
    return UNLIKELY(load_relaxed(&object->flags) & FLAG_CONTENDED);
}

static inline bool monitor_try_enter_fast(Thread *self, Object *object)
{
    if (UNLIKELY(self->lock_top == self->lock_end || !lock_byte_try(object)))
        return false;
    (self->lock_top++)->bits = encode(object);
    return true;
}

static inline void monitor_enter(Thread *self, Object *object)
{
    if (!monitor_try_enter_fast(self, object))
        monitor_enter_slow(self, object);
}

/* Leaf. False if the thread does not hold the monitor. */
static inline bool monitor_exit(Thread *self, Object *object)
{
    if (UNLIKELY(self->lock_top[-1].bits != encode(object)))
        return monitor_exit_slow(self, object);
    self->lock_top--;
    if (lock_byte_release(object))
        monitor_released_contended(self, object);
    return true;
}

/* Leaf. */
bool monitor_is_held(const Thread *self, const Object *object);
/* Leaf. Makes room for that many more lock records. A new thread has no room, and lock_base[-1] is static. */
void lock_stack_reserve(Thread *self, u32 records);
/* Leaf. Leaves the thread with no room, as a new one is. */
void lock_stack_free(Thread *thread);
/* Leaf. The oldest record of the running Java thread; any before it are its carrier's. */
LockRecord *lock_stack_floor(const Thread *thread);
#endif
