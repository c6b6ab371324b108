/* spin.h: when a thread that must wait keeps its core.
 *
 * A hand-off costs tens of nanoseconds between threads that spin, and a thousand times that through the
 * kernel. But a spin that fails is pure loss, and may keep the awaited thread from running. So a thread
 * spins only while that has been paying for its kind of wait:
 *
 *  - not on one processor, and not after a long wait;
 *  - for longer than a sleep would cost only if a core is free;
 *  - after n failures in a row, only in one wait out of 2^n.
 *
 * Rejected: spinning on sched_yield, which on a busy machine sends the thread behind all the others, where
 * one that sleeps is run as soon as it is woken. */
#ifndef WEFT_SPIN_H
#define WEFT_SPIN_H
#include "base/base.h"

typedef enum WaitKind {
    WAIT_FOR_LOCK,         /* a monitor, or a lock that other threads may barge into */
    WAIT_FOR_NOTIFICATION, /* Object.wait, and so Thread.join */
    WAIT_FOR_PERMIT,       /* LockSupport.park */
    WAIT_FOR_WORK,         /* a thread of the pool, or of the VM */
    WAIT_KIND_COUNT,
    WAIT_ASLEEP = WAIT_KIND_COUNT, /* never worth a spin */
} WaitKind;

typedef struct SpinHistory {
    bool brief;  /* the last wait would have been worth a spin */
    u8 failures; /* in a row */
    u16 pass;    /* waits to go before the next attempt */
} SpinHistory;

/* One for each OS thread. All zeros has yet to see a wait that a spin would have saved. */
typedef struct Spinner {
    SpinHistory histories[WAIT_KIND_COUNT];
    bool woke_sleeper; /* since its last wait: an answer will take as long as the kernel does */
    u32 stride;        /* pauses between two looks at a contended lock */
    i64 last_contention;
} Spinner;

typedef struct Spin {
    Spinner *spinner;
    WaitKind kind;
    bool allowed, lengthy;
    u32 pauses;
    i64 start, deadline;
} Spin;

/* All are leaves that touch no object:
 *
 *     Spin spin = spin_begin(...);
 *     while (spin_pause(&spin))
 *         if (ready)
 *             return spin_succeeded(&spin);
 *     sleep;
 *     spin_slept(&spin); */
Spin spin_begin(Spinner *spinner, WaitKind kind, i64 deadline);
bool spin_pause(Spin *spin);
/* Returns true. */
bool spin_succeeded(Spin *spin);
void spin_slept(Spin *spin);
#endif
