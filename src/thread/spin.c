#include "thread/spin.h"

#include "base/machine.h"
#include "base/os.h"
#include "thread/schedule.h"
#include "thread/thread.h"

#include <sched.h>

/* In nanoseconds. */
enum {
    CHEAP_SPIN = 3000,         /* less processor time than sleeping and being woken take */
    FULL_SPIN = 25000,         /* about the delay that they cause */
    SPIN_FOR_SLEEPER = 100000, /* enough for a thread that has just been woken to answer */
    BRIEF_WAIT = 200000,       /* two such wake-ups */
    RECURRENCE = 50000,        /* contention that comes back within this is the same contention */
    SHARED_YIELD = 900,        /* a yield that takes longer has let another thread run */
    TIME_SLICE = 4000000,      /* what a yield may lose */
    YIELD_GAIN = 5000,         /* and what it saves */
    MAX_YIELD_BALANCE = 1000000000,
    CENSUS_LIFE = 1000000,
    CENSUS_LIFE_PER_THREAD = 10000,
};

enum { PAUSES_PER_CLOCK_READING = 32, MIN_STRIDE = 2, MAX_STRIDE = 256, MAX_FAILURES = 10 };
enum { MAX_SHARED_YIELDS = 16, YIELD_LOSS_DIVISOR = 100, GAINS_PER_BOOKING = 8 };

/* Threads in a spin that is no longer cheap. */
static u32 lengthy_spinners;

/* Note [Yield account]. Each wait that yielding ends saves a trip through the kernel. But a yield to a thread
 * that only computes, perhaps in another process, loses a time slice, where a sleeper would run as soon as it
 * is woken. So gains and losses are booked, racily, and nobody yields while the account is overdrawn. It also
 * earns a small share of the time that passes, which is why it is kept as the moment at which it is zero. */
static i64 yields_solvent_from;

/* Threads that run Java code or want to. Counting is so rare that it takes under 1% of the time. */
static u32 count_busy_threads(i64 now)
{
    static i64 expiry;
    static u32 busy;
    i64 seen = load_relaxed(&expiry);
    if (now >= seen && compare_and_set(&expiry, seen, now + CENSUS_LIFE)) {
        u32 count = 0;
        mutex_lock(&threads_lock);
        VECTOR_FOR_EACH (thread, &threads)
            count += *thread != current_thread && load_relaxed(&(*thread)->state) == THREAD_ACTIVE;
        store_relaxed(&expiry, now + CENSUS_LIFE + (i64)threads.count * CENSUS_LIFE_PER_THREAD);
        mutex_unlock(&threads_lock);
        store_relaxed(&busy, count);
    }
    return load_relaxed(&busy);
}

static bool take_free_core(Spin *spin, i64 now)
{
    u32 processors = (u32)machine_processors();
    if (count_busy_threads(now) >= processors)
        return false;
    spin->lengthy = true;
    return fetch_add(&lengthy_spinners, 1) < processors - 1;
}

static void stop_spinning(Spin *spin)
{
    if (spin->lengthy)
        fetch_add(&lengthy_spinners, -1);
    spin->allowed = spin->lengthy = spin->spinner->woke_sleeper = false;
}

static bool give_up(Spin *spin)
{
    SpinHistory *history = &spin->spinner->histories[spin->kind];
    history->pass = (u16)((1 << history->failures) - 1);
    history->failures += history->failures < MAX_FAILURES;
    stop_spinning(spin);
    return false;
}

static bool may_yield(const Spin *spin, i64 now)
{
    return spin->kind != WAIT_FOR_LOCK && now >= load_relaxed(&yields_solvent_from) &&
           spin->deadline - now > TIME_SLICE;
}

static void book_yield(i64 loss, i64 now)
{
    i64 solvent =
        MAX(load_relaxed(&yields_solvent_from), now - MAX_YIELD_BALANCE) + loss * YIELD_LOSS_DIVISOR;
    store_relaxed(&yields_solvent_from, MIN(solvent, now + MAX_YIELD_BALANCE));
}

static bool yield_once(Spin *spin)
{
    Spinner *spinner = spin->spinner;
    i64 start = spin->last_yield, limit = spin->shared_yields     ? BRIEF_WAIT
                                          : spinner->woke_sleeper ? SPIN_FOR_SLEEPER
                                                                  : FULL_SPIN;
    if (start - spin->start > limit || spin->shared_yields > MAX_SHARED_YIELDS || !may_yield(spin, start))
        return give_up(spin);
    sched_yield();
    spin->last_yield = os_nanos();
    spinner->shares_core = spin->last_yield - start > SHARED_YIELD;
    spin->shared_yields += spinner->shares_core;
    spin->lost = spin->last_yield - start > BRIEF_WAIT ? spin->last_yield - start : 0;
    return true;
}

/* Note [Stride]. Each look at a lock takes its cache line from the owner, and each success moves all that
 * it guards to another core. Where threads do little but take one lock, they get most done in long turns.
 * So a thread looks less often the longer it has done nothing but contend. */
static void choose_stride(Spinner *spinner, i64 now)
{
    if (now - spinner->last_contention > RECURRENCE)
        spinner->stride = 0;
    spinner->stride = MAX(spinner->stride, MIN_STRIDE);
    spinner->last_contention = now;
}

Spin spin_begin(Spinner *spinner, WaitKind kind, i64 deadline)
{
    Spin spin = {spinner, kind, .deadline = deadline};
    spinner->succeeded_at = 0;
    if (kind != WAIT_FOR_LOCK)
        spinner->stride = 0;
    if (kind == WAIT_ASLEEP || is_scheduled)
        return spin;
    spin.start = os_nanos();
    bool is_alone = machine_processors() == 1;
    if ((is_alone || spinner->shares_core) && may_yield(&spin, spin.start))
        spin.last_yield = spin.start;
    else if (is_alone)
        return spin;
    if (kind == WAIT_FOR_LOCK)
        choose_stride(spinner, spin.start);

    SpinHistory *history = &spinner->histories[kind];
    /* How long a thread slept for a lock says nothing of how long the lock is held. */
    if (history->pass)
        history->pass--;
    else
        spin.allowed = history->brief || kind == WAIT_FOR_LOCK;
    return spin;
}

bool spin_pause(Spin *spin)
{
    if (!spin->allowed)
        return false;
    if (spin->last_yield)
        return yield_once(spin);
    Spinner *spinner = spin->spinner;
    if (spin->pauses >= PAUSES_PER_CLOCK_READING) {
        spin->pauses = 0;
        i64 now = os_nanos(), spent = now - spin->start;
        if (may_yield(spin, now)) {
            spin->last_yield = now;
            return true;
        }
        if (now >= spin->deadline || spent > (spinner->woke_sleeper ? SPIN_FOR_SLEEPER : FULL_SPIN) ||
            (spent > CHEAP_SPIN && !spin->lengthy && !take_free_core(spin, now)))
            return give_up(spin);
    }
    u32 pauses = 1;
    if (spin->kind == WAIT_FOR_LOCK) {
        pauses = spinner->stride;
        spinner->stride = MIN(2 * pauses, MAX_STRIDE);
    }
    spin->pauses += pauses;
    while (pauses--)
        cpu_relax();
    return true;
}

bool spin_succeeded(Spin *spin)
{
    if (spin->lost)
        book_yield(spin->lost, spin->last_yield);
    else if (spin->shared_yields && ++spin->spinner->gains % GAINS_PER_BOOKING == 0)
        book_yield(-YIELD_GAIN * GAINS_PER_BOOKING, spin->last_yield);
    spin->spinner->histories[spin->kind].failures = 0;
    spin->spinner->succeeded_at = spin->last_yield ?: spin->lengthy ? 0 : spin->start;
    stop_spinning(spin);
    return true;
}

void spin_slept(Spin *spin)
{
    spin->spinner->woke_sleeper = false;
    if (spin->start)
        spin->spinner->histories[spin->kind].brief = os_nanos() - spin->start < BRIEF_WAIT;
}
