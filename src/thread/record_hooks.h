/* record_hooks.h: what the VM tells the recorder. src/record defines these leaves. Each is called by an
 * ACTIVE thread, about itself, through RECORD with the kinds that its comment names. */
#ifndef WEFT_THREAD_RECORD_HOOKS_H
#define WEFT_THREAD_RECORD_HOOKS_H
#include "base/os.h"
#include "heap/record_hooks.h"
#include "thread/thread.h"

struct StopReport;
struct Waiter;

enum {
    MONITOR_EVENTS = EVENT_BIT(EVENT_MONITOR_ENTER) | EVENT_BIT(EVENT_MONITOR_WAIT),
    MOUNT_EVENTS = EVENT_BIT(EVENT_MOUNT) | EVENT_BIT(EVENT_UNMOUNTED_PARK),
    WAIT_EVENTS = MONITOR_EVENTS | EVENT_BIT(EVENT_PARK) | EVENT_BIT(EVENT_SLEEP) | EVENT_BIT(EVENT_IDLE) |
                  EVENT_BIT(EVENT_PINNED) | EVENT_BIT(EVENT_MOUNT),
    LIFE_EVENTS = EVENT_BIT(EVENT_THREAD_END) | TIMER_EVENTS,
};

/* The start of an event, or 0 if its kind has no listener. */
static inline i64 event_clock(EventKind kind)
{
    return events_are_heard(EVENT_BIT(kind)) ? os_nanos() : 0;
}

/* TIMER_EVENTS. Under threads_lock; undoes record_thread_runs. */
void record_detach(Thread *self);

/* THREAD_START. It starts a platform thread, or is that thread and has attached. */
void record_thread_start(Thread *self, Object *thread);
/* LIFE_EVENTS. Bracket the life of a platform java.lang.Thread. */
void record_life_begin(Thread *self);
void record_life_end(Thread *self);

/* WAIT_EVENTS. Bracket a wait of the OS thread. `timeout` and `until` are as in Event. */
void record_wait_begin(Thread *self, EventKind kind, i64 timeout, i64 until);
/* Both pointers are NULL unless it was at a monitor. */
void record_wait_end(Thread *self, Object *monitor, const struct Waiter *waiter);

/* Bracket the time in which one of the library's threads waits in the VM for work. */
static inline void idle_begin(Thread *self)
{
    self->life.activities.is_idle = true;
    RECORD(WAIT_EVENTS, record_wait_begin(self, EVENT_IDLE, 0, 0));
}

static inline void idle_end(Thread *self)
{
    RECORD(WAIT_EVENTS, record_wait_end(self, NULL, NULL));
    self->life.activities.is_idle = false;
}

/* MONITOR_EVENTS. Bracket a wait at a monitor in which a virtual thread unmounts. */
void record_waiter_begin(struct Waiter *waiter, EventKind kind, i64 timeout);
void record_waiter_end(Thread *self, struct Waiter *waiter, EventKind kind, Object *monitor);
/* MONITOR_EVENTS. It has left a monitor that others may be waiting for, or is notifying one of them. */
void record_release(Thread *self, const Object *monitor);
void record_notify(struct Waiter *waiter);

/* MOUNT_EVENTS. The innermost continuation is about to be entered, or has just been left. */
void record_mount(Thread *self);
void record_unmount(Thread *self);

/* SAFEPOINT. Whether a listener wants to know who was last; and the world runs again. */
bool record_wants_last_arrival(void);
void record_safepoint(const struct StopReport *report);

/* COMPILATION. It has just ended, and has made no code if `code_size` is 0. */
typedef struct Compilation {
    Method *method;
    u32 number, code_size;
    bool is_optimized, is_loop;
    i64 start;
} Compilation;
void record_compilation(Thread *self, const Compilation *compilation);
/* DEOPTIMIZATION. The top frame, of that compilation, has come to a trap. */
void record_trap(Thread *self, Method *compiled, u32 number, Position position, const char *reason);
/* CLASS_LOAD. */
void record_class_load(Thread *self, Class *cls, i64 start);

/* These two are always called, with the world stopped, since stack tables outlast subscriptions. The realms
 * that do not survive are about to be unlinked; the class is about to get a new version. */
void record_unloading(void);
void record_redefinition(const Class *cls);
#endif
