/* waits.c: the lives and waits of threads.
 *
 * A monitor does not know its owner. But whoever releases one that others wait for knows itself, and leaves
 * its id in a small table, where the thread that gets the monitor finds it. */
#include "base/map.h"
#include "record/dispatch.h"
#include "thread/parking_lot.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"
#include "thread/virtual_thread.h"

enum { RELEASER_COUNT = 1024 };

static i64 releasers[RELEASER_COUNT]; /* by identity hash */

static i64 running_id(const Thread *thread)
{
    return thread->current ? thread_id(decode(thread->current)) : 0;
}

static i64 *releaser_of(const Object *monitor)
{
    return &releasers[(load_relaxed(&monitor->mark) >> MARK_HASH_SHIFT) % RELEASER_COUNT];
}

void record_release(Thread *self, const Object *monitor)
{
    if (self->current)
        store_relaxed(releaser_of(monitor), running_id(self));
}

void record_notify(Waiter *waiter)
{
    waiter->notifier = running_id(current_thread);
}

i64 lock_owner_awaited_by(const Object *thread)
{
    const Object *blocker = get_object(thread, offsets.Thread_parkBlocker);
    const Class *lock_class = known_classes[KNOWN_OwnableSynchronizer];
    const Object *owner = blocker && lock_class && is_instance(blocker, lock_class)
                              ? get_object(blocker, offsets.OwnableSynchronizer_exclusiveOwnerThread)
                              : NULL;
    return owner ? thread_id(owner) : 0;
}

/* Lives. Here and below, `thread` is the caller or is stopped. */

void record_thread_start(Thread *self, Object *thread)
{
    i64 now = os_nanos();
    bool attaches = encode(thread) == self->carrier;
    dispatch(&(Event){EVENT_THREAD_START, now, now, attaches ? event_thread(self) : event_thread_of(thread),
                      .life.starter = attaches ? NULL : decode(self->current)},
             self);
}

void record_life_begin(Thread *self)
{
    self->life.activities.began = os_nanos();
}

static void end_life(Thread *thread, i64 now, const Listener *audience)
{
    Event event = {EVENT_THREAD_END,
                   MAX(thread->life.activities.began, load_relaxed(&heard_since[EVENT_THREAD_END])), now,
                   .thread = event_thread_of(decode(thread->carrier))};
    event.thread.os_id = thread->os_id;
    dispatch_walk(&event, NULL, audience);
}

void record_life_end(Thread *self)
{
    store_relaxed(&self->life.activities.has_ended, true);
    record_flush();
    end_life(self, os_nanos(), NULL);
}

/* Waits */

void record_wait_begin(Thread *self, EventKind kind, i64 timeout, i64 until)
{
    i64 now = os_nanos();
    if (self->life.activities.mounted_since && self->current == self->carrier)
        mount_end(self, now, NULL);
    self->life.spinner.succeeded_at = 0;
    self->life.activities.wait = (OpenWait){
        kind, now, timeout, until, kind == EVENT_PARK ? lock_owner_awaited_by(decode(self->current)) : 0};
}

static void describe_monitor(Event *event, Thread *thread, Object *monitor, const Waiter *waiter)
{
    event->wait.object = monitor;
    if (event->kind == EVENT_MONITOR_WAIT) {
        event->wait.other = waiter->notifier;
        event->wait.timed_out = !waiter->notified && !thread_is_interrupted(decode(thread->current));
    } else {
        i64 releaser = load_relaxed(releaser_of(monitor));
        event->wait.other = releaser == event->thread.id ? 0 : releaser; /* it released it to wait */
    }
}

static Event wait_event(const Thread *thread, i64 end)
{
    const OpenWait *wait = &thread->life.activities.wait;
    Event event = {wait->kind, wait->since, end, event_thread(thread),
                   .wait = {.other = wait->owner, .timeout = wait->timeout, .until = wait->until}};
    if (wait->kind == EVENT_PARK)
        event.wait.object = get_object(decode(thread->current), offsets.Thread_parkBlocker);
    if (event.thread.is_virtual)
        event.wait.carrier = decode(thread->carrier);
    return event;
}

static const char *pinning_reason(const Thread *thread)
{
    switch (thread->continuation ? continuation_pin(thread, thread->continuation) : PIN_NONE) {
    case PIN_CRITICAL_SECTION: return "In a critical section";
    case PIN_NATIVE_FRAME: return "Native or VM frame on stack";
    default: return "Could not unmount";
    }
}

static void report_pin(Thread *thread, const Event *wait)
{
    const char *operation = wait->kind == EVENT_MONITOR_ENTER  ? "Contended monitor enter"
                            : wait->kind == EVENT_MONITOR_WAIT ? "Object.wait"
                                                               : "LockSupport.park";
    dispatch(&(Event){EVENT_PINNED, wait->start, wait->end, wait->thread,
                      .pinned = {operation, pinning_reason(thread), wait->wait.carrier}},
             thread);
}

static NOINLINE void report_wait(Thread *self, Object *monitor, const Waiter *waiter, i64 end)
{
    Event event = wait_event(self, end);
    if (monitor)
        describe_monitor(&event, self, monitor, waiter);
    dispatch(&event, self);
    if (event.wait.carrier)
        report_pin(self, &event);
}

void record_wait_end(Thread *self, Object *monitor, const Waiter *waiter)
{
    OpenWait *wait = &self->life.activities.wait;
    if (!wait->since)
        return;
    i64 end = self->life.spinner.succeeded_at ?: os_nanos(); /* its waker may be waiting */
    if (is_wanted(wait->kind, wait->since, end) ||
        (self->current != self->carrier && is_wanted(EVENT_PINNED, wait->since, end)))
        report_wait(self, monitor, waiter, end);
    wait->since = 0;
}

void record_waiter_begin(Waiter *waiter, EventKind kind, i64 timeout)
{
    waiter->wait = (OpenWait){kind, os_nanos(), .timeout = timeout};
}

void record_waiter_end(Thread *self, Waiter *waiter, EventKind kind, Object *monitor)
{
    OpenWait wait = waiter->wait;
    if (!wait.since || wait.kind != kind)
        return;
    i64 now = os_nanos();
    waiter->wait = (OpenWait){EVENT_MONITOR_ENTER, .since = now}; /* which follows a MONITOR_WAIT */
    if (!is_wanted(kind, wait.since, now))
        return;
    Event event = {kind, wait.since, now, event_thread(self), .wait.timeout = wait.timeout};
    describe_monitor(&event, self, monitor, waiter);
    dispatch(&event, self);
}

/* What has not ended */

static Object *awaited_monitor(const Thread *thread)
{
    return thread->life.waiter ? lot_monitor_of(thread->life.waiter) : NULL;
}

static void report_open_wait(Thread *thread, const Map *owners, i64 now, const Listener *audience)
{
    Event event = wait_event(thread, now);
    event.wait.unfinished = true;
    if (EVENT_BIT(event.kind) & MONITOR_EVENTS) {
        event.wait.object = awaited_monitor(thread);
        if (!event.wait.object)
            return;
        const Thread *owner = event.kind == EVENT_MONITOR_ENTER ? map_get(owners, event.wait.object) : NULL;
        event.wait.other = owner ? running_id(owner) : 0;
    }
    ScopedWalk walk = scoped_walk(thread, NULL);
    dispatch_walk(&event, &walk, audience);
}

void record_open_spans(Listener *listener)
{
    VM_ASSERT(safepoint_world_is_stopped(), "other threads are running");
    Map owners = {0};
    VECTOR_FOR_EACH (each, &threads) {
        for (const LockRecord *record = (*each)->lock_base; record != (*each)->lock_top; record++) {
            if (decode(record->object) != awaited_monitor(*each))
                map_put(&owners, decode(record->object), *each);
        }
    }
    i64 now = os_nanos();
    VECTOR_FOR_EACH (each, &threads) {
        Thread *thread = *each;
        if (!thread->carrier)
            continue;
        if (thread->life.activities.wait.since)
            report_open_wait(thread, &owners, now, listener);
        mount_end(thread, now, listener);
        end_life(thread, now, listener);
    }
    map_free(&owners);
}
