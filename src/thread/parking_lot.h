/* parking_lot.h: the queues of the threads that wait at monitors.
 *
 * A monitor that nobody waits at is one byte of its object. The queues of the others are in one table, found
 * by identity hash, so nothing inflates or deflates. Each has a wait set and two lines of entrants: OS
 * threads, and unmounted virtual threads. One line would not do: were a virtual thread first in it, and all
 * carriers blocked behind, nobody would run.
 *
 * A release wakes the first of each line, unless it is awake already. That thread competes with any
 * newcomer, which is far cheaper than leaving the monitor idle until it runs. If it has been losing for a
 * millisecond, the next release grants it the monitor instead.
 *
 * L1  While the first of a line is asleep, the object is flagged and its stripe counts it as wanted.
 * L2  An entrant that is awake either takes the monitor and leaves, or goes back to sleep through lot_rest.
 *
 * Note [Release race]. A release stores zero and then loads the flag, with no fence. An entrant sets the
 * flag and then loads the lock. If each missed the other's store, the entrant would sleep at a free monitor.
 * So whoever raises the flag without owning the monitor runs fence_heavy and tries again before it sleeps;
 * a release that sees the flag fences for itself. Modelled in tests/models/monitor.pml.
 *
 * All functions are leaves, but lot_rest may take microseconds. */
#ifndef WEFT_PARKING_LOT_H
#define WEFT_PARKING_LOT_H
#include "base/list.h"
#include "thread/thread.h"

typedef enum WaiterState {
    WAITER_AWAKE,   /* an entrant, or in no queue yet */
    WAITER_ASLEEP,  /* an entrant that a release must wake */
    WAITER_GRANTED, /* an entrant for which the lock byte has been set */
    WAITER_IN_WAIT_SET,
} WaiterState;

/* Begin with zeros and one of the two identities. The rest is guarded by the lock of the queue's stripe;
 * the waiting thread may peek at `state`. */
typedef struct Waiter {
    Link link;
    struct PlatformThread *platform;
    Handle *virtual_thread;
    struct MonitorQueue *queue; /* changed only by the waiting thread */
    u32 state;                  /* WaiterState */
    bool notified, starving;
    i64 first_loss; /* when it first went back to sleep */

    /* For the recorder. */
    i64 notifier;
    OpenWait wait; /* of a virtual thread */
} Waiter;

/* Joins the entrants, or stays among them, as one that sleeps. True if the caller has the monitor instead,
 * and has left the queue. */
bool lot_rest(Thread *self, Waiter *waiter, Object *object);
/* An entrant leaves, if it had joined. The caller has the monitor. */
void lot_leave(Waiter *waiter, Object *object);
/* Follows the release of a flagged monitor. Returns a virtual thread that the caller must unblock, or NULL.
 */
Object *lot_released(Thread *self, Object *object);

/* The caller of these two has the monitor. */
void lot_join_wait_set(Thread *self, Waiter *waiter, Object *object);
/* Returns a virtual thread as lot_released does. It is woken now because the caller can do that directly,
 * where a release must ask another thread to. */
Object *lot_notify(Object *object, bool all);
/* Makes a waiter an entrant. Returns whether a notification had done so. */
bool lot_end_wait(Waiter *waiter);

/* The object that a queued waiter is at. The caller is the waiting thread, or has stopped it. */
Object *lot_monitor_of(const Waiter *waiter);
#endif
