/* monitor.c: a monitor is its object's lock byte, the records on its owner's lock stack and, while threads
 * wait at it, a queue in the parking lot. The object does not say who owns it: only the owner ever needs to
 * know, and it has the records. */
#include "thread/monitor.h"

#include "thread/agent_hooks.h"
#include "thread/continuation.h"
#include "thread/monitor_wait.h"
#include "thread/platform_thread.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"
#include "thread/status.h"
#include "thread/virtual_thread.h"

enum { FIRST_LOCK_STACK_CAPACITY = 7 };

static const LockRecord no_lock_stack[1];

void lock_stack_reserve(Thread *self, u32 records)
{
    size_t capacity = (size_t)(self->lock_end - self->lock_base);
    size_t count = (size_t)(self->lock_top - self->lock_base);
    if (count + records <= capacity)
        return;
    size_t larger = MAX(MAX(2 * capacity, count + records), FIRST_LOCK_STACK_CAPACITY);
    LockRecord *block = reallocate(capacity ? self->lock_base - 1 : NULL, (larger + 1) * sizeof *block);
    block[0].bits = 0;
    self->lock_base = block + 1;
    self->lock_top = self->lock_base + count;
    self->lock_end = self->lock_base + larger;
}

void lock_stack_free(Thread *thread)
{
    if (thread->lock_end != thread->lock_base)
        free(thread->lock_base - 1);
    thread->lock_base = thread->lock_top = thread->lock_end = (LockRecord *)no_lock_stack + 1;
}

static void push_record(Thread *self, Object *object, bool nested)
{
    lock_stack_reserve(self, 1);
    *self->lock_top++ = (LockRecord){{encode(object), nested}};
}

void monitor_record_entry(Thread *self, Object *object)
{
    push_record(self, object, false);
}

LockRecord *lock_stack_floor(const Thread *thread)
{
    const ContinuationEntry *entry = thread->continuation;
    if (!entry || thread->current == thread->carrier)
        return thread->lock_base;
    while (entry->outer)
        entry = (const ContinuationEntry *)((const Slot *)entry + entry->outer);
    return thread->lock_base + entry->outer_locks;
}

static LockRecord *newest_record(const Thread *self, const Object *object)
{
    Ref ref = encode(object);
    for (LockRecord *record = self->lock_top, *floor = lock_stack_floor(self); record-- != floor;) {
        if (record->object == ref)
            return record;
    }
    return NULL;
}

bool monitor_is_held(const Thread *self, const Object *object)
{
    return load_relaxed(&object->lock) && newest_record(self, object);
}

Object *monitor_release(Thread *self, Object *object)
{
    return lock_byte_release(object) ? lot_released(self, object) : NULL;
}

void monitor_released_contended(Thread *self, Object *object)
{
    virtual_thread_unblock_later(lot_released(self, object));
}

/* Native code may leave monitors in any order. */
bool monitor_exit_slow(Thread *self, Object *object)
{
    LockRecord *record = newest_record(self, object);
    if (!record)
        return false;
    bool nested = record->nested;
    if (record != --self->lock_top)
        memmove(record, record + 1, (size_t)(self->lock_top - record) * sizeof *record);
    if (!nested)
        virtual_thread_unblock_later(monitor_release(self, object));
    return true;
}

static bool spin_for_lock(Thread *self, Object *object)
{
    Spin spin = spin_begin(&self->life.spinner, WAIT_FOR_LOCK, NO_DEADLINE);
    while (spin_pause(&spin)) {
        if (lock_byte_try(object))
            return spin_succeeded(&spin);
        safepoint_poll(self);
    }
    return false;
}

bool monitor_contend(Thread *self, Waiter *waiter, Object *object)
{
    bool competes = waiter->queue && load_relaxed(&waiter->state) != WAITER_GRANTED;
    if (!competes || !(lock_byte_try(object) || spin_for_lock(self, object)))
        return lot_rest(self, waiter, object);
    lot_leave(waiter, object);
    return true;
}

/* The calling OS thread is an entrant, or about to be. */
static void block_until_acquired(Thread *self, Waiter *waiter, Object *object)
{
    RECORD(WAIT_EVENTS, record_wait_begin(self, EVENT_MONITOR_ENTER, 0, 0));
    status_enter(self, STATUS_BLOCKED);
    self->life.waiter = waiter;
    do {
        while (load_acquire(&waiter->state) == WAITER_ASLEEP)
            parker_await(self, SIGNAL_LOOK, WAIT_ASLEEP, NO_DEADLINE);
    } while (!monitor_contend(self, waiter, object));
    self->life.waiter = NULL;
    RECORD(WAIT_EVENTS, record_wait_end(self, object, waiter));
    status_leave(self);
}

void monitor_acquire(Thread *self, Object *object)
{
    block_until_acquired(self, &(Waiter){.platform = self->life.platform}, object);
}

/* Enters unless that means sleeping. */
static bool try_enter(Thread *self, Object *object)
{
    bool nested = monitor_is_held(self, object);
    if (!nested && !lock_byte_try(object) && !spin_for_lock(self, object))
        return false;
    push_record(self, object, nested);
    return true;
}

static bool enter_blocking(Thread *self, Object *object)
{
    TELL_AGENTS(agent_on_contention(self, object, false));
    monitor_acquire(self, object);
    push_record(self, object, false);
    TELL_AGENTS(agent_on_contention(self, object, true));
    return true;
}

void monitor_enter_slow(Thread *self, Object *object)
{
    if (!try_enter(self, object))
        enter_blocking(self, object);
}

bool monitor_enter_or_defer(Thread *self, Object *object)
{
    return try_enter(self, object) || (!virtual_thread_can_unmount(self) && enter_blocking(self, object));
}

/* Returns when the waiter has been woken as an entrant, or should stop waiting for a notification. One that
 * is interrupted or times out just as it is notified counts as notified, so that none is lost. */
static void await_notification(Thread *self, Waiter *waiter, i64 deadline)
{
    for (WaiterState state; (state = load_acquire(&waiter->state)) != WAITER_AWAKE;) {
        if (state == WAITER_GRANTED || thread_is_interrupted(decode_nonnull(self->current)) ||
            !parker_await(self, SIGNAL_LOOK, WAIT_FOR_NOTIFICATION, deadline))
            return;
    }
}

void monitor_wait(Thread *self, Object *object, i64 millis)
{
    Waiter waiter = {.platform = self->life.platform};
    i64 deadline = millis ? deadline_after(millis, NANOS_PER_MILLI) : NO_DEADLINE;
    RECORD(WAIT_EVENTS, record_wait_begin(self, EVENT_MONITOR_WAIT, nanos_of_millis(millis), 0));
    status_enter(self, millis ? STATUS_IN_TIMED_WAIT : STATUS_IN_WAIT);
    lot_join_wait_set(self, &waiter, object);
    self->life.waiter = &waiter;
    virtual_thread_unblock_later(monitor_release(self, object));

    WITHOUT_PINS(self, await_notification(self, &waiter, deadline));
    bool notified = lot_end_wait(&waiter);
    tally_end(&self->life.waited);
    RECORD(WAIT_EVENTS, record_wait_end(self, lot_monitor_of(&waiter), &waiter));
    block_until_acquired(self, &waiter, lot_monitor_of(&waiter));
    if (!notified)
        throw_if_interrupted(self, NULL);
}

void monitor_notify_all(Thread *self, Object *object)
{
    virtual_thread_unblock_later(lot_notify(object, true));
}
