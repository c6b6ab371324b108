#include "thread/safepoint.h"

#include "base/machine.h"
#include "thread/record_hooks.h"
#include "thread/stop_report.h"

#include <limits.h>

/* About as long as a sleep and a wake-up take. */
enum { SPIN_NANOS = 30 * 1000 };
enum { HEAD_START_NANOS = 100 * 1000 };

typedef struct Stop {
    Thread *(*find)(void *); /* NULL stops the world */
    void (*world_operation)(void *);
    void (*thread_operation)(Thread *, void *);
    void *argument;

    Thread *target;
    StopReport report;
    bool reported;
} Stop;

/* A futex word whose lowest bit says that somebody sleeps on it. */
enum { SLEEPER = 1, STEP = 2 };

static u32 stopper;   /* STEP while a thread is stopping others */
static u32 absent;    /* STEP for each thread that has REQUEST_ARRIVAL */
static u32 releases;  /* STEP for each stop that has ended */
static bool stopping; /* set under threads_lock; the list does not change meanwhile */
static bool world_stopped;
static Thread *last_arrival; /* that was running */

/* Waits until the word's value, but for SLEEPER, is no longer `seen`. False at the deadline. */
static bool await_change(u32 *word, u32 seen, bool spin, i64 deadline)
{
    seen &= ~SLEEPER;
    if (spin && machine_processors() > 1) {
        for (i64 until = os_nanos() + SPIN_NANOS;
             (load_acquire(word) & ~SLEEPER) == seen && os_nanos() < until;)
            cpu_relax();
    }
    for (u32 now; ((now = load_acquire(word)) & ~SLEEPER) == seen;) {
        if ((now & SLEEPER || compare_and_set(word, seen, seen | SLEEPER)) &&
            !futex_wait(word, seen | SLEEPER, deadline))
            return false;
    }
    return true;
}

/* Returns whether somebody must be woken. */
static bool publish(u32 *word, u32 value)
{
    return exchange(word, value) & SLEEPER;
}

/* Note [Crowded release]. If a stop has held more threads than there are cores, waking them all puts the
 * stopper behind them in the kernel's queue, and what it has stopped the world for waits many time slices.
 * So it wakes only as many as the other cores can run. One of those, the herald, gives it a head start and
 * then wakes the rest. It is asked for only once the release is published: a straggler from an earlier stop
 * may take the job at once, and those that it woke too early would go back to sleep for good. */
static u32 held_count;
static bool herald_is_wanted;

static void release_threads(void)
{
    if (!publish(&releases, (load_relaxed(&releases) & ~SLEEPER) + STEP))
        return;
    u32 processors = (u32)machine_processors();
    bool crowded = processors > 1 && load_relaxed(&held_count) >= processors;
    if (crowded)
        store_seq_cst(&herald_is_wanted, true);
    futex_wake(&releases, crowded ? (int)processors - 1 : INT_MAX);
}

static void await_next_release(u32 seen, bool spin)
{
    fetch_add(&held_count, 1);
    await_change(&releases, seen, spin, NO_DEADLINE);
    fetch_add(&held_count, -1);
    if (load_relaxed(&herald_is_wanted) && exchange(&herald_is_wanted, false)) {
        futex_wait(&(u32){0}, 0, os_nanos() + HEAD_START_NANOS); /* it may be on the stopper's core */
        futex_wake(&releases, INT_MAX);
    }
}

void safepoint_request(Thread *target, Request request)
{
    fetch_or(&target->requests, request);
    store_release(&target->poll, POLL_ARMED);
}

/* See S4. A request that comes after the load arms the poll after the store. */
static void disarm_if_idle(Thread *self)
{
    if (load_relaxed(&self->requests))
        return;
    store_seq_cst(&self->poll, self->stack_limit);
    if (load_seq_cst(&self->requests))
        store_relaxed(&self->poll, POLL_ARMED);
}

bool safepoint_take_request(Thread *self, Request request)
{
    if (!(load_relaxed(&self->requests) & request))
        return false;
    fetch_and(&self->requests, ~(u32)request);
    disarm_if_idle(self);
    return true;
}

/* For a thread that is SAFE. The thread and the stopper may both try; one of them counts it. */
static bool count_arrival(Thread *thread)
{
    if (!(fetch_and(&thread->requests, ~(u32)REQUEST_ARRIVAL) & REQUEST_ARRIVAL))
        return false;
    if (fetch_add(&absent, -STEP) == (STEP | SLEEPER))
        futex_wake(&absent, 1);
    return true;
}

void safepoint_announce_safe(Thread *self)
{
    if (load_acquire(&self->requests) & REQUEST_ARRIVAL) {
        store_relaxed(&last_arrival, self);
        count_arrival(self);
    }
}

static _Noreturn void stay_halted(Thread *self)
{
    store_relaxed(&self->life.has_halted, true);
    for (;;)
        futex_wait(&(u32){0}, 0, NO_DEADLINE);
}

void safepoint_await_release(Thread *self)
{
    for (;;) {
        disarm_if_idle(self);
        u32 seen = load_acquire(&releases);
        u32 requests = load_seq_cst(&self->requests);
        if (!(requests & (REQUEST_STOP | REQUEST_HALT))) {
            heap_unsettle(self);
            store_relaxed(&self->life.activities.is_seen_in_vm, false);
            return;
        }
        store_seq_cst(&self->state, THREAD_SAFE);
        safepoint_announce_safe(self);
        if (requests & REQUEST_HALT)
            stay_halted(self);
        await_next_release(seen, false);
        store_seq_cst(&self->state, THREAD_ACTIVE);
    }
}

static NOINLINE void run_below_anchor(Thread *self, void (*function)(Thread *, void *), void *argument)
{
    Anchor anchor = {self->anchors, __builtin_dwarf_cfa(), self->c_frames};
    self->anchors = &anchor;
    function(self, argument);
    self->anchors = anchor.outer;
}

NOINLINE void thread_anchored(Thread *self, void (*function)(Thread *, void *), void *argument)
{
    /* Puts the callers' registers in this frame, which the anchor covers. */
    __builtin_unwind_init();
    run_below_anchor(self, function, argument);
    fence_compiler();
}

typedef struct Wait {
    void (*wait)(void *);
    void *argument;
} Wait;

static void wait_while_safe(Thread *self, void *argument)
{
    const Wait *wait = argument;
    thread_become_safe(self);
    wait->wait(wait->argument);
    thread_become_active(self);
}

void thread_block(Thread *self, void (*wait)(void *), void *argument)
{
    VM_ASSERT(!mutex_ranks_held, "blocking with a VM lock held");
    thread_anchored(self, wait_while_safe, &(Wait){wait, argument});
}

static void yield_anchored(Thread *self, void *unused)
{
    safepoint_await_release(self);
}

void safepoint_yield(Thread *self)
{
    VM_ASSERT(!mutex_ranks_held, "polling with a VM lock held");
    thread_anchored(self, yield_anchored, NULL);
}

static void await_release_of(void *seen)
{
    await_next_release(*(u32 *)seen, true);
}

void safepoint_lock_threads(Thread *self)
{
    for (;;) {
        mutex_lock(&threads_lock);
        u32 seen = load_acquire(&releases);
        if (!load_acquire(&stopping))
            return;
        mutex_unlock(&threads_lock);
        if (self)
            thread_block(self, await_release_of, &seen);
        else
            await_release_of(&seen);
    }
}

static void become_stopper(Thread *self)
{
    while (!compare_and_set(&stopper, 0, STEP)) {
        thread_become_safe(self);
        await_change(&stopper, STEP, true, NO_DEADLINE);
        thread_become_active(self);
    }
}

static void await_arrivals(Thread *self, Stop *stop, Thread **targets)
{
    fence_heavy(); /* Note [Wake race] */
    for (u32 index = 0; index < stop->report.thread_count; index++) {
        if (targets[index] == self)
            continue;
        if (load_acquire(&targets[index]->state) != THREAD_SAFE || !count_arrival(targets[index]))
            stop->report.running_count++;
    }
    /* Spinning would keep a thread that waits for this core from arriving. */
    bool spin = stop->report.running_count < (u32)machine_processors();
    for (u32 seen; (seen = load_acquire(&absent)) >= STEP;)
        if (!await_change(&absent, seen, spin,
                          stop->reported ? stop_report_deadline(&stop->report) : NO_DEADLINE))
            stop_report_overdue(&stop->report);
}

SafepointTotals safepoint_totals;

static void run_stop(Thread *self, void *argument)
{
    Stop *stop = argument;
    become_stopper(self);
    stop->report.began = os_nanos();

    mutex_lock(&threads_lock);
    store_relaxed(&stopping, true);
    stop->target = stop->find ? stop->find(stop->argument) : NULL;
    Thread **targets = stop->find ? &stop->target : threads.items;
    stop->report.thread_count = stop->find ? stop->target != NULL : threads.count;
    u32 others = stop->report.thread_count - (!stop->find || stop->target == self);
    store_relaxed(&absent, others * STEP);
    store_relaxed(&last_arrival, NULL);
    for (u32 index = 0; index < stop->report.thread_count; index++)
        if (targets[index] != self)
            safepoint_request(targets[index], REQUEST_STOP | REQUEST_ARRIVAL);
    mutex_unlock(&threads_lock);
    if (others)
        await_arrivals(self, stop, targets);

    stop->report.reached = os_nanos();
    if (stop->reported)
        stop_report_arrived(&stop->report, load_relaxed(&last_arrival));
    if (!stop->find) {
        store_relaxed(&world_stopped, true);
        stop->world_operation(stop->argument);
        store_relaxed(&world_stopped, false);
    } else if (stop->target) {
        stop->thread_operation(stop->target, stop->argument);
    }
    heap_unsettle(self);
    stop->report.ended = os_nanos();
    if (!stop->find) {
        safepoint_totals.count++;
        safepoint_totals.reaching_nanos += stop->report.reached - stop->report.began;
        safepoint_totals.nanos += stop->report.ended - stop->report.began;
    }

    for (u32 index = 0; index < stop->report.thread_count; index++)
        fetch_and(&targets[index]->requests, ~(u32)REQUEST_STOP);
    store_release(&stopping, false);
    release_threads();
    if (publish(&stopper, 0))
        futex_wake(&stopper, INT_MAX);
}

void safepoint_run(Thread *self, const char *name, void (*operation)(void *), void *argument)
{
    VM_ASSERT(!mutex_ranks_held, "stopping the world with a VM lock held");
    Stop stop = {.world_operation = operation,
                 .argument = argument,
                 .report.name = name,
                 .reported = name && stop_report_is_wanted()};
    thread_anchored(self, run_stop, &stop);
    if (stop.reported)
        stop_report_write(&stop.report);
    if (name)
        RECORD(EVENT_BIT(EVENT_SAFEPOINT), record_safepoint(&stop.report));
}

bool safepoint_handshake(Thread *self, Thread *(*find)(void *), void (*operation)(Thread *, void *),
                         void *argument)
{
    Stop stop = {.find = find, .thread_operation = operation, .argument = argument};
    thread_anchored(self, run_stop, &stop);
    return stop.target != NULL;
}

bool safepoint_world_is_stopped(void)
{
    return load_relaxed(&world_stopped);
}
