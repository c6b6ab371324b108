/* status.h: what a platform thread shows of itself: its Thread.State, and how much it has waited. */
#ifndef WEFT_STATUS_H
#define WEFT_STATUS_H
#include "base/os.h"
#include "thread/thread.h"

/* FieldHolder.threadStatus, in JVMTI's bits. */
typedef enum Status {
    STATUS_NEW = 0,
    STATUS_ALIVE = 0x1, /* a bit of all that follow but the next */
    STATUS_TERMINATED = 0x2,
    STATUS_RUNNABLE = 0x5,
    STATUS_SLEEPING = 0xE1,
    STATUS_IN_WAIT = 0x191,
    STATUS_IN_TIMED_WAIT = 0x1A1,
    STATUS_PARKED = 0x291,
    STATUS_PARKED_TIMED = 0x2A1,
    STATUS_BLOCKED = 0x401,
} Status;

/* All are leaves. A thread that attaches has no holder until its constructor has run. */
static inline Status thread_status(const Object *thread)
{
    const Object *holder = get_object(thread, offsets.Thread_holder);
    return holder ? load_acquire(&FIELD_AT(u32, holder, offsets.FieldHolder_threadStatus)) : STATUS_NEW;
}

static inline void thread_set_status(Object *thread, Status status)
{
    Object *holder = get_object(thread, offsets.Thread_holder);
    if (holder)
        store_release(&FIELD_AT(u32, holder, offsets.FieldHolder_threadStatus), status);
}

static inline i64 thread_id(const Object *thread)
{
    return FIELD_AT(i64, thread, offsets.Thread_tid);
}

static inline bool thread_is_interrupted(const Object *thread)
{
    return load_acquire(&FIELD_AT(u8, thread, offsets.Thread_interrupted));
}

/* ThreadMXBean's contention monitoring. */
extern bool waits_are_timed;

static inline void tally_begin(Tally *tally)
{
    tally->count++;
    if (UNLIKELY(load_relaxed(&waits_are_timed)))
        tally->since = os_nanos();
}

static inline i64 tally_nanos(const Tally *tally)
{
    return tally->nanos + (UNLIKELY(tally->since) ? os_nanos() - tally->since : 0);
}

/* Bracket a wait of the calling OS thread. */
static inline void status_enter(Thread *self, Status status)
{
    tally_begin(status == STATUS_BLOCKED ? &self->life.blocked : &self->life.waited);
    thread_set_status(decode_nonnull(self->carrier), status);
}

static inline void tally_end(Tally *tally)
{
    tally->nanos = tally_nanos(tally);
    tally->since = 0;
}

static inline void status_leave(Thread *self)
{
    thread_set_status(decode_nonnull(self->carrier), STATUS_RUNNABLE);
    tally_end(&self->life.blocked);
    tally_end(&self->life.waited);
}

/* Whether the running Java thread is interrupted; if so, throws InterruptedException. The interrupt of a
 * virtual thread is the library's to clear. */
bool throw_if_interrupted(Thread *self, const char *message);
#endif
