/* monitors.c: Object.wait and notify, and the steps from which WeftMonitors.java builds the waits of a
 * virtual thread. Its Waiter is on the C heap, since it has no C stack while it is unmounted. */
#include "link/native.h"
#include "thread/agent_hooks.h"
#include "thread/monitor.h"
#include "thread/monitor_wait.h"
#include "thread/park.h"
#include "thread/record_hooks.h"
#include "thread/status.h"
#include "thread/upcall.h"
#include "thread/virtual_thread.h"

static bool check_owner(Thread *self, const Object *object)
{
    bool held = monitor_is_held(self, object);
    if (UNLIKELY(!held))
        throw_new(self, KNOWN_IllegalMonitorStateException, "current thread is not owner");
    return held;
}

static Waiter *new_virtual_waiter(Thread *self, EventKind kind, i64 millis)
{
    Waiter *waiter = allocate(sizeof *waiter);
    waiter->virtual_thread = handle_new(decode(self->current));
    RECORD(MONITOR_EVENTS, record_waiter_begin(waiter, kind, nanos_of_millis(millis)));
    return waiter;
}

static void free_virtual_waiter(Waiter *waiter)
{
    handle_free(waiter->virtual_thread);
    free(waiter);
}

static void set_state(Thread *self, VirtualState state)
{
    store_release(virtual_state(decode(self->current)), state);
}

/* Returns the woken thread if WeftMonitors is to submit it. That is worth doing on a carrier, whose own
 * queue then gets it, and safe only with the default scheduler, which runs no code of the program's. */
static Slot unblock(Thread *self, Object *thread)
{
    if (!thread)
        return 0;
    const Object *scheduler =
        get_object(class_mirror(class_of(thread)), offsets.VirtualThread_DEFAULT_SCHEDULER);
    if (virtual_thread_can_unmount(self) && get_object(thread, offsets.VirtualThread_scheduler) == scheduler)
        return virtual_thread_unblock(thread) ? encode(thread) : 0;
    virtual_thread_unblock_later(thread);
    return 0;
}

static Slot notify_waiters(Thread *self, Slot *arguments)
{
    Object *object = slot_object(arguments[0]);
    return check_owner(self, object) ? unblock(self, lot_notify(object, arguments[1])) : 0;
}

static bool may_wait(Thread *self, Object *object, i64 millis)
{
    TELL_AGENTS(agent_on_wait(self, object, millis));
    if (!check_owner(self, object))
        return false;
    if (!throw_if_interrupted(self, NULL))
        return true;
    TELL_AGENTS(agent_on_waited(self, object));
    return false;
}

static Slot await_on_carrier(Thread *self, Slot *arguments)
{
    if (may_wait(self, slot_object(arguments[0]), (i64)arguments[1])) {
        monitor_wait(self, slot_object(arguments[0]), (i64)arguments[1]);
        TELL_AGENTS(agent_on_waited(self, slot_object(arguments[0])));
    }
    return 0;
}

static Slot join_wait_set(Thread *self, Slot *arguments)
{
    Object *object = slot_object(arguments[0]);
    if (!may_wait(self, object, (i64)arguments[1]))
        return 0;
    Waiter *waiter = new_virtual_waiter(self, EVENT_MONITOR_WAIT, (i64)arguments[1]);
    store_relaxed(&FIELD_AT(u8, decode(self->current), offsets.VirtualThread_notified), false);
    lot_join_wait_set(self, waiter, object);
    return (Slot)waiter;
}

static Slot release(Thread *self, Slot *arguments)
{
    return unblock(self, monitor_release(self, slot_object(arguments[0])));
}

static Slot prepare_to_wait(Thread *self, Slot *arguments)
{
    i64 millis = (i64)arguments[0];
    FIELD_AT(i64, decode(self->current), offsets.VirtualThread_timeout) = millis;
    set_state(self, millis ? VIRTUAL_TIMED_WAITING : VIRTUAL_WAITING);
    return 0;
}

static Slot end_wait(Thread *self, Slot *arguments)
{
    set_state(self, VIRTUAL_RUNNING); /* it still is not, if it failed to unmount */
    return lot_end_wait((Waiter *)arguments[0]);
}

/* (monitor, waiter or 0, whether to block the carrier). Returns 0 once the monitor is held. */
static Slot contend(Thread *self, Slot *arguments)
{
    Object *object = slot_object(arguments[0]);
    if (!arguments[1])
        TELL_AGENTS(agent_on_contention(self, object, false));
    Waiter *waiter = (Waiter *)arguments[1] ?: new_virtual_waiter(self, EVENT_MONITOR_ENTER, 0);
    RECORD(MONITOR_EVENTS, record_waiter_end(self, waiter, EVENT_MONITOR_WAIT, object));
    if (arguments[3]) {
        set_state(self, VIRTUAL_RUNNING);
        monitor_acquire(self, object);
        lot_leave(waiter, object);
    } else if (monitor_contend(self, waiter, object)) {
        RECORD(MONITOR_EVENTS, record_waiter_end(self, waiter, EVENT_MONITOR_ENTER, object));
    } else {
        set_state(self, VIRTUAL_BLOCKING);
        return (Slot)waiter;
    }
    free_virtual_waiter(waiter);
    if (monitor_is_held(self, object)) { /* after a wait, the records are still there */
        TELL_AGENTS(agent_on_waited(self, object));
    } else {
        monitor_record_entry(self, object);
        TELL_AGENTS(agent_on_contention(self, object, true));
    }
    return 0;
}

static Slot task_of(Thread *self, Slot *arguments)
{
    return encode(get_object(slot_object(arguments[0]), offsets.VirtualThread_runContinuation));
}

/* For a thread that could not be submitted after all. */
static Slot unblock_later(Thread *self, Slot *arguments)
{
    Object *thread = slot_object(arguments[0]);
    compare_and_set(virtual_state(thread), VIRTUAL_UNBLOCKED, VIRTUAL_BLOCKED);
    virtual_thread_unblock_later(thread);
    return 0;
}

static Slot can_unmount(Thread *self, Slot *arguments)
{
    return virtual_thread_can_unmount(self);
}

BUILTINS(monitors, "java/lang/WeftMonitors", FRAMED("notifyWaiters", NULL, notify_waiters),
         FRAMED("awaitOnCarrier", NULL, await_on_carrier), FRAMED("joinWaitSet", NULL, join_wait_set),
         LEAF("release", NULL, release), LEAF("prepareToWait", NULL, prepare_to_wait),
         LEAF("endWait", NULL, end_wait), FRAMED("contend", NULL, contend), LEAF("taskOf", NULL, task_of),
         LEAF("unblockLater", NULL, unblock_later), LEAF("canUnmount", NULL, can_unmount));

BUILTINS(object_monitor, "java/lang/Object", IN_JAVA("wait0", NULL, "WeftMonitors.await"),
         IN_JAVA("notify", NULL, "WeftMonitors.notifyOne"),
         IN_JAVA("notifyAll", NULL, "WeftMonitors.notifyEach"));
