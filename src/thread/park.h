/* park.h: the one way in which an OS thread sleeps until another wakes it.
 *
 * Monitors, Object.wait, LockSupport.park, sleep, the pool of OS threads and, through those, join and class
 * initialisation all wait here. A signal is remembered until it is taken, so it cannot come too early, and
 * it makes no system call unless its thread is asleep. Modelled in tests/models/parker.pml. */
#ifndef WEFT_PARK_H
#define WEFT_PARK_H
#include "thread/spin.h"

typedef enum ParkSignal {
    SIGNAL_PERMIT = 1, /* LockSupport's */
    SIGNAL_LOOK = 2,   /* the VM's: what the thread waits for may have happened. It may be stale. */
} ParkSignal;

/* All zeros is a thread that is awake. It has a cache line to itself, since its thread spins on it. */
typedef struct Parker {
    _Alignas(64) u32 word; /* pending signals, and above them the one that the thread is asleep for */
} Parker;

/* Leaf, for any thread. A full fence. */
void parker_signal(Parker *parker, ParkSignal signals);

/* Leaf. Whether the signal was pending; it no longer is. */
static inline bool parker_take(Parker *parker, ParkSignal signal)
{
    return load_relaxed(&parker->word) & signal && fetch_and(&parker->word, ~(u32)signal);
}

/* Waits, SAFE, for a signal to the caller's parker and takes it. False at the deadline. Never throws. */
bool parker_await(Thread *self, ParkSignal signal, WaitKind kind, i64 deadline);
/* The same, until so many milliseconds of the epoch, even if the clock is set meanwhile. */
bool parker_await_date(Thread *self, ParkSignal signal, i64 millis);

/* That many units of time from now, or NO_DEADLINE if the clock will never get there. */
i64 deadline_after(i64 amount, i64 nanos_per_unit);
#endif
