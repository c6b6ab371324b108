/* monitor_wait.h: waiting at a monitor, for the builtins of Object and WeftMonitors.
 *
 * A thread that waits keeps its lock records; only the lock byte is given up. So nesting needs no count,
 * and a virtual thread's records travel with its frames as at any other time. */
#ifndef WEFT_MONITOR_WAIT_H
#define WEFT_MONITOR_WAIT_H
#include "thread/parking_lot.h"

/* Leaf. Records an outermost entry, for a caller that has set the lock byte. */
void monitor_record_entry(Thread *self, Object *object);
/* Leaf. Clears the lock byte. Returns a virtual thread that the caller must unblock, or NULL. */
Object *monitor_release(Thread *self, Object *object);

/* One round of an entrant that is awake. True: it has the lock byte, and has left the queue. False: it is
 * to sleep until a release wakes it. Never throws. */
bool monitor_contend(Thread *self, Waiter *waiter, Object *object);
/* Sets the lock byte, blocking the OS thread for as long as that takes. Never throws. */
void monitor_acquire(Thread *self, Object *object);

/* Object.wait, blocking the OS thread. The caller holds the monitor, and no pointer that it has is valid
 * afterwards. */
void monitor_wait(Thread *self, Object *object, i64 millis);
/* Leaf. Object.notifyAll; the caller holds the monitor. */
void monitor_notify_all(Thread *self, Object *object);
#endif
