#include "thread/virtual_thread.h"

#include "thread/platform_thread.h"
#include "thread/safepoint.h"
#include "thread/schedule.h"
#include "thread/upcall.h"

#define TIME_SLICE (10 * NANOS_PER_MILLI)

static struct {
    Mutex lock;
    Handle *first;          /* of the threads to unblock */
    PlatformThread *thread; /* NULL until it first waits */
    bool dormant;           /* it has found every carrier idle, and has no deadline */
} unblocker = {.lock.rank = RANK_LEAF};

static void wake_unblocker(void)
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
    wake_unblocker();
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

/* A carrier stores that it is busy and then loads `dormant`; the unblocker does the opposite, with
 * Note [Asymmetric fence] between. So mounting costs nothing, and an idle VM has no timer. */
void carrier_became_busy(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    if (!platform->is_carrier)
        return;
    store_relaxed(&platform->is_busy, true);
    fence_light();
    if (UNLIKELY(load_relaxed(&unblocker.dormant)) && exchange(&unblocker.dormant, false))
        wake_unblocker();
}

void carrier_became_idle(Thread *self)
{
    store_relaxed(&self->life.platform->is_busy, false);
}

typedef struct Survey {
    bool busy;
    i32 running;
    i32 pinned; /* asleep in the VM, under a virtual thread that could not unmount */
} Survey;

/* If `preempt`, each carrier that had the same virtual thread mounted at the last survey is asked to unmount
 * it. That is only a guess, but a wrong one costs no more than a yield. */
static Survey survey_carriers(bool preempt)
{
    Survey survey = {0};
    mutex_lock(&threads_lock);
    VECTOR_FOR_EACH (carrier, &carriers) {
        PlatformThread *platform = *carrier;
        Ref current = platform->thread ? load_relaxed(&platform->thread->current) : 0;
        i64 mounted_id = current && current != platform->object->ref ? thread_id(decode_nonnull(current)) : 0;
        bool is_pinned = mounted_id && thread_status(handle_get(platform->object)) != STATUS_RUNNABLE;
        survey.pinned += is_pinned;
        survey.running += !is_pinned && load_relaxed(&platform->is_busy);
        survey.busy |= load_relaxed(&platform->is_busy);
        if (preempt && !is_pinned && mounted_id && mounted_id == platform->last_mounted_id)
            safepoint_request(platform->thread, REQUEST_PREEMPT);
        platform->last_mounted_id = mounted_id;
    }
    mutex_unlock(&threads_lock);
    return survey;
}

/* Returns when to do so again. */
static i64 end_time_slice(Thread *self)
{
    bool others_wait = call_known(self, KNOWN_WeftTimeSlices_carriersAreWanted, NULL).i;
    take_exception(self);
    Survey survey = survey_carriers(others_wait);
    call_known(self, KNOWN_WeftTimeSlices_lendCarriers,
               (Value[]){{.i = survey.running}, {.i = survey.pinned}});
    take_exception(self);
    if (!survey.busy && !others_wait) {
        store_relaxed(&unblocker.dormant, true);
        fence_heavy();
        if (!survey_carriers(false).busy)
            return NO_DEADLINE;
        store_relaxed(&unblocker.dormant, false);
    }
    return os_nanos() + TIME_SLICE;
}

Object *virtual_threads_await_unblocked(Thread *self)
{
    static i64 slice_end = NO_DEADLINE;
    store_seq_cst(&unblocker.thread, self->life.platform);
    for (;;) {
        if (slice_end == NO_DEADLINE && !is_scheduled && !load_relaxed(&unblocker.dormant))
            slice_end = os_nanos() + TIME_SLICE;
        else if (os_nanos() >= slice_end)
            slice_end = end_time_slice(self);
        Object *first = take_unblocked();
        if (first)
            return first;
        TIMELINE(activity_begin_wait(self, STATUS_IN_WAIT));
        WITHOUT_PINS(self, parker_await(self, SIGNAL_LOOK, WAIT_FOR_WORK, slice_end));
        TIMELINE(activity_end_wait(self, NULL));
    }
}
