#include "thread/virtual_thread.h"

#include "thread/platform_thread.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"
#include "thread/spare_carriers.h"

static struct {
    Mutex lock;
    Handle *first;          /* of the threads to unblock */
    PlatformThread *thread; /* NULL until it first waits */
} unblocker = {.lock.rank = RANK_LEAF};

void virtual_threads_wake_unblocker(void)
{
    PlatformThread *thread = load_seq_cst(&unblocker.thread);
    if (thread)
        parker_signal(&thread->parker, SIGNAL_LOOK);
}

Status virtual_thread_status(const Object *thread)
{
    switch (load_acquire(virtual_state(thread)) & ~VIRTUAL_SUSPENDED) {
    case VIRTUAL_NEW: return STATUS_NEW;
    case VIRTUAL_PARKED: return STATUS_PARKED;
    case VIRTUAL_TIMED_PARKED: return STATUS_PARKED_TIMED;
    case VIRTUAL_BLOCKING:
    case VIRTUAL_BLOCKED: return STATUS_BLOCKED;
    case VIRTUAL_WAIT: return STATUS_IN_WAIT;
    case VIRTUAL_TIMED_WAIT: return STATUS_IN_TIMED_WAIT;
    case VIRTUAL_TERMINATED: return STATUS_TERMINATED;
    default: return STATUS_RUNNABLE;
    }
}

/* VirtualThread.afterYield stores the state and then loads the flag. These two do the opposite. */
void virtual_thread_notified(Object *thread)
{
    store_seq_cst(&FIELD_AT(u8, thread, offsets.VirtualThread_notified), true);
    u32 state = load_seq_cst(virtual_state(thread));
    if (state == VIRTUAL_WAIT || state == VIRTUAL_TIMED_WAIT)
        compare_and_set(virtual_state(thread), state, VIRTUAL_BLOCKED);
}

bool virtual_thread_unblock(Object *thread)
{
    store_seq_cst(&FIELD_AT(u8, thread, offsets.VirtualThread_blockPermit), true);
    return compare_and_set(virtual_state(thread), VIRTUAL_BLOCKED, VIRTUAL_UNBLOCKED);
}

void virtual_thread_unblock_later(Object *thread)
{
    if (!thread || exchange(&FIELD_AT(u8, thread, offsets.VirtualThread_onWaitingList), true))
        return;
    mutex_lock(&unblocker.lock);
    if (!unblocker.first)
        unblocker.first = handle_new(NULL);
    set_object(thread, offsets.VirtualThread_next, handle_get(unblocker.first));
    handle_set(unblocker.first, thread);
    mutex_unlock(&unblocker.lock);
    virtual_threads_wake_unblocker();
}

static Object *take_unblocked(void)
{
    mutex_lock(&unblocker.lock);
    Object *first = unblocker.first ? handle_get(unblocker.first) : NULL;
    if (first)
        handle_set(unblocker.first, NULL);
    mutex_unlock(&unblocker.lock);
    return first;
}

Object *virtual_threads_await_unblocked(Thread *self)
{
    store_seq_cst(&unblocker.thread, self->life.platform);
    for (;;) {
        i64 slice_end = spares_keep_time(self);
        Object *first = take_unblocked();
        if (first)
            return first;
        idle_begin(self);
        WITHOUT_PINS(self, parker_await(self, SIGNAL_LOOK, WAIT_FOR_WORK, slice_end));
        idle_end(self);
    }
}
