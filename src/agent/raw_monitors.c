/* raw_monitors.c: the agents' own locks. They work in any phase and on any thread, which is SAFE throughout.
 * A suspended thread never comes to own one: that is where a debugger's event thread stops. */
#include "agent/subject.h"

#include "base/list.h"
#include "thread/status.h"

#include <pthread.h>

typedef struct RawMonitor {
    pthread_mutex_t mutex; /* held by the owner */
    const void *owner;
    u32 entries;
} RawMonitor;

/* A thread in RawMonitorWait. */
typedef struct RawWaiter {
    Link link;
    const RawMonitor *monitor;
    i64 thread_id; /* 0 unless it can be interrupted */
    u32 is_woken;  /* a futex word */
} RawWaiter;

static List waiters; /* guarded by agent_lock; oldest first */

static const void *this_thread(void)
{
    return (const void *)pthread_self();
}

static bool is_owned(const RawMonitor *monitor)
{
    return load_relaxed(&monitor->owner) == this_thread();
}

/* False if the thread was suspended: it has then let go of the mutex, and has since been resumed. */
static bool may_keep(RawMonitor *monitor)
{
    Thread *self = current_thread;
    if (!debugging || !self || self->state != THREAD_SAFE)
        return true;
    VM_ENTER(self);
    if (!must_suspend(self))
        return true;
    pthread_mutex_unlock(&monitor->mutex);
    await_resumption(self);
    return false;
}

/* The caller has the mutex. */
static void take_ownership(RawMonitor *monitor, u32 entries)
{
    while (!may_keep(monitor))
        pthread_mutex_lock(&monitor->mutex);
    store_relaxed(&monitor->owner, this_thread());
    monitor->entries = entries;
}

static jvmtiError create_monitor(jvmtiEnv *env, const char *name, jrawMonitorID *result)
{
    REQUIRE_POINTERS(name && result);
    RawMonitor *monitor = allocate(sizeof(RawMonitor));
    pthread_mutex_init(&monitor->mutex, NULL);
    *result = (jrawMonitorID)monitor;
    return JVMTI_ERROR_NONE;
}

static jvmtiError destroy_monitor(jvmtiEnv *env, jrawMonitorID id)
{
    RawMonitor *monitor = (RawMonitor *)id;
    REQUIRE(monitor, INVALID_MONITOR);
    REQUIRE(is_owned(monitor) || pthread_mutex_trylock(&monitor->mutex) == 0, NOT_MONITOR_OWNER);
    pthread_mutex_unlock(&monitor->mutex);
    free(monitor);
    return JVMTI_ERROR_NONE;
}

static jvmtiError enter_monitor(jvmtiEnv *env, jrawMonitorID id)
{
    RawMonitor *monitor = (RawMonitor *)id;
    REQUIRE(monitor, INVALID_MONITOR);
    if (is_owned(monitor)) {
        monitor->entries++;
    } else {
        pthread_mutex_lock(&monitor->mutex);
        take_ownership(monitor, 1);
    }
    return JVMTI_ERROR_NONE;
}

/* Declares `monitor`, or returns. */
#define OWNED_MONITOR(id)                     \
    RawMonitor *monitor = (RawMonitor *)(id); \
    REQUIRE(monitor, INVALID_MONITOR);        \
    REQUIRE(is_owned(monitor), NOT_MONITOR_OWNER)

static jvmtiError exit_monitor(jvmtiEnv *env, jrawMonitorID id)
{
    OWNED_MONITOR(id);
    if (--monitor->entries == 0) {
        store_relaxed(&monitor->owner, NULL);
        pthread_mutex_unlock(&monitor->mutex);
    }
    return JVMTI_ERROR_NONE;
}

static void wake(RawWaiter *waiter)
{
    store_release(&waiter->is_woken, true);
    futex_wake(&waiter->is_woken, 1);
}

void agent_on_interrupt(const Object *thread)
{
    mutex_lock(&agent_lock);
    LIST_FOR_EACH (RawWaiter, waiter, &waiters) {
        if (waiter->thread_id == thread_id(thread))
            wake(waiter);
    }
    mutex_unlock(&agent_lock);
}

/* Clears the caller's interrupt, and says in `waiter` who the caller is. The library interrupts a mounted
 * virtual thread's carrier too. */
static bool take_interrupt(RawWaiter *waiter)
{
    Thread *self = current_thread;
    if (!self || self->state != THREAD_SAFE)
        return false;
    VM_ENTER(self);
    if (!self->carrier)
        return false;
    Object *thread = decode(self->carrier);
    mutex_lock(&agent_lock);
    waiter->thread_id = thread_id(thread);
    mutex_unlock(&agent_lock);
    bool was_set = exchange(&FIELD_AT(u8, thread, offsets.Thread_interrupted), false);
    return exchange(&FIELD_AT(u8, decode(self->current), offsets.Thread_interrupted), false) || was_set;
}

static void change_waiters(void (*change)(List *, Link *), RawWaiter *waiter)
{
    mutex_lock(&agent_lock);
    change(&waiters, &waiter->link);
    mutex_unlock(&agent_lock);
}

static jvmtiError wait_at_monitor(jvmtiEnv *env, jrawMonitorID id, jlong millis)
{
    OWNED_MONITOR(id);
    RawWaiter waiter = {.monitor = monitor};
    change_waiters(list_append, &waiter);
    bool is_interrupted = take_interrupt(&waiter);
    u32 entries = monitor->entries;
    store_relaxed(&monitor->owner, NULL);
    pthread_mutex_unlock(&monitor->mutex);
    i64 deadline = millis > 0 && millis < INT32_MAX ? os_nanos() + millis * NANOS_PER_MILLI : NO_DEADLINE;
    while (!is_interrupted && !load_acquire(&waiter.is_woken) &&
           futex_wait(&waiter.is_woken, false, deadline))
        continue;
    change_waiters(list_remove, &waiter);
    pthread_mutex_lock(&monitor->mutex);
    take_ownership(monitor, entries);
    return is_interrupted || take_interrupt(&waiter) ? JVMTI_ERROR_INTERRUPT : JVMTI_ERROR_NONE;
}

static jvmtiError notify(jrawMonitorID id, u32 most)
{
    OWNED_MONITOR(id);
    mutex_lock(&agent_lock);
    LIST_FOR_EACH (RawWaiter, waiter, &waiters) {
        if (most && waiter->monitor == monitor && !waiter->is_woken) {
            wake(waiter);
            most--;
        }
    }
    mutex_unlock(&agent_lock);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify_one(jvmtiEnv *env, jrawMonitorID id)
{
    return notify(id, 1);
}

static jvmtiError notify_all(jvmtiEnv *env, jrawMonitorID id)
{
    return notify(id, UINT32_MAX);
}

void add_raw_monitor_functions(FunctionTable *table)
{
    table->CreateRawMonitor = create_monitor;
    table->DestroyRawMonitor = destroy_monitor;
    table->RawMonitorEnter = enter_monitor;
    table->RawMonitorExit = exit_monitor;
    table->RawMonitorWait = wait_at_monitor;
    table->RawMonitorNotify = notify_one;
    table->RawMonitorNotifyAll = notify_all;
}
