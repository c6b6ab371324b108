/* raw_monitors.c: the agents' own locks. They work in any phase and on any thread, which is SAFE throughout.
 * A suspended thread never comes to own one: that is where a debugger's event thread stops. */
#include "agent/subject.h"

#include <pthread.h>

typedef struct RawMonitor {
    pthread_mutex_t mutex; /* held by the owner */
    pthread_cond_t notified;
    const void *owner;
    u32 entries;
} RawMonitor;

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
    pthread_cond_init(&monitor->notified, NULL);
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

static jvmtiError wait_at_monitor(jvmtiEnv *env, jrawMonitorID id, jlong millis)
{
    OWNED_MONITOR(id);
    u32 entries = monitor->entries;
    store_relaxed(&monitor->owner, NULL);
    if (millis > 0 && millis < INT32_MAX) {
        i64 deadline = os_nanos() + millis * NANOS_PER_MILLI;
        struct timespec time = {deadline / NANOS_PER_SECOND, deadline % NANOS_PER_SECOND};
        pthread_cond_clockwait(&monitor->notified, &monitor->mutex, CLOCK_MONOTONIC, &time);
    } else {
        pthread_cond_wait(&monitor->notified, &monitor->mutex);
    }
    take_ownership(monitor, entries);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify_one(jvmtiEnv *env, jrawMonitorID id)
{
    OWNED_MONITOR(id);
    pthread_cond_signal(&monitor->notified);
    return JVMTI_ERROR_NONE;
}

static jvmtiError notify_all(jvmtiEnv *env, jrawMonitorID id)
{
    OWNED_MONITOR(id);
    pthread_cond_broadcast(&monitor->notified);
    return JVMTI_ERROR_NONE;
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
