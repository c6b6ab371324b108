/* spin.h: when a thread that must wait keeps its core.
 *
 * A hand-off costs tens of nanoseconds between threads that spin, and a thousand times that through the
 * kernel. But a spin that fails is pure loss, and may keep the awaited thread from running. So a thread
 * spins only while that has been paying for its kind of wait:
 *
 *  - not after a long wait;
 *  - after n failures in a row, only in one wait out of 2^n.
 *
 * Soon the spin turns to sched_yield, so that with more threads than cores the awaited one gets to run, and
 * nobody has to be woken. Where that is not allowed (Note [Yield account]), and for a lock, whose owner gets
 * most done undisturbed, it lasts longer than a sleep would cost only if a core is free.
 *
 * Rejected: spinning after waking a sleeper just to keep a core out of idle. Rings of many threads gain or
 * lose by chance, and always pay. */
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
    bool shares_core;  /* its last yield let another thread run */
    u8 gains;          /* see Note [Yield account] */
    u32 stride;        /* pauses between two looks at a contended lock */
    i64 last_contention;
    i64 succeeded_at; /* to within a few microseconds, if the latest spin did and that is known; else 0 */
} Spinner;

typedef struct Spin {
    Spinner *spinner;
    WaitKind kind;
    bool allowed, lengthy;
    u32 pauses, shared_yields;
    i64 start, deadline;
    i64 last_yield; /* 0 while it still keeps its core */
    i64 lost;       /* in that yield, if it was long */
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
