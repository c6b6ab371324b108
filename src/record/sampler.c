#include "record/sampler.h"

#include "base/log.h"
#include "heap/host.h"
#include "record/dispatch.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"
#include "thread/status.h"

#define CHORE_PERIOD (100 * NANOS_PER_MILLI)
#define LEAST_PERIOD NANOS_PER_MILLI
#define GREATEST_PERIOD (3600 * NANOS_PER_SECOND)

/* With more threads than this, each is looked at less often, and its samples stand for longer. */
enum { WALL_HANDSHAKES = 64 };
/* A thread that seemed to be in native code may have left it, or be in the VM. */
enum { NATIVE_ATTEMPTS = 4 };

static u32 changes; /* a futex word */
static bool is_started;

double sampler_random(void)
{
    static THREAD_LOCAL u64 state;
    state = state ?: ((u64)os_nanos() ^ (uintptr_t)&state) * GOLDEN_RATIO | 1;
    state ^= state << 13;
    state ^= state >> 7;
    state ^= state << 17;
    return (double)((state * GOLDEN_RATIO >> 11) + 1) * 0x1p-53;
}

void dispatch_sample(Event *event)
{
    i64 nanos = event->sample.nanos;
    i64 least_period = load_relaxed(&widest_terms[event->kind].period);
    FOR_EACH_LISTENER (listener, event->kind) {
        i64 period = load_relaxed(&listener->subscriptions[event->kind].period);
        bool is_thinned = period > least_period && period > nanos;
        event->sample.nanos = is_thinned ? period : nanos;
        if (!is_thinned || sampler_random() * (double)period <= (double)nanos)
            dispatch_to(listener, event);
    }
}

Doing doing_while_safe(const Thread *thread)
{
    const Object *carrier = decode(load_relaxed(&thread->carrier));
    return carrier && thread_status(carrier) == STATUS_RUNNABLE &&
                   !load_relaxed(&thread->life.activities.is_idle)
               ? DOING_NATIVE
               : DOING_WAITING;
}

/* NO_DEADLINE without a listener. */
static i64 period_of(EventKind kind)
{
    return events_are_heard(EVENT_BIT(kind))
               ? MIN(MAX(load_relaxed(&widest_terms[kind].period), LEAST_PERIOD), GREATEST_PERIOD)
               : NO_DEADLINE;
}

/* Threads that are SAFE */

/* A visit to each thread in turn, which goes on where the last one stopped. */
typedef struct Round {
    EventKind kind;
    u32 cursor;
    u32 visited;
    i64 nanos; /* that the sample of the thread found stands for */
    bool has_sampled;
} Round;

static bool has_identity(const Thread *thread)
{
    return load_relaxed(&thread->carrier) && !load_relaxed(&thread->life.activities.has_ended);
}

/* One that is ACTIVE owes a sample, which its timer will take. */
static bool is_due_for_wall_sample(Round *round, Thread *thread)
{
    Activities *activities = &thread->life.activities;
    i64 now = os_nanos(), last = exchange(&activities->last_seen, now);
    round->nanos = now - MAX(MAX(last, activities->began), load_relaxed(&heard_since[EVENT_WALL_SAMPLE]));
    if (load_acquire(&thread->state) == THREAD_SAFE)
        return true;
    fetch_add(&activities->unsampled_nanos, round->nanos);
    return false;
}

static bool may_be_in_native_code(const Thread *thread)
{
    return load_acquire(&thread->state) == THREAD_SAFE &&
           !load_relaxed(&thread->life.activities.is_seen_in_vm) && doing_while_safe(thread) == DOING_NATIVE;
}

static Thread *find_next(void *argument)
{
    Round *round = argument;
    while (round->visited++ < threads.count) {
        round->cursor = (round->cursor + 1) % threads.count;
        Thread *thread = threads.items[round->cursor];
        if (has_identity(thread) && (round->kind == EVENT_WALL_SAMPLE ? is_due_for_wall_sample(round, thread)
                                                                      : may_be_in_native_code(thread)))
            return thread;
    }
    return NULL;
}

static void sample_stopped(Thread *thread, void *argument)
{
    Round *round = argument;
    if (!has_identity(thread))
        return;
    Doing doing = doing_while_safe(thread);
    StackWalk top = stack_walk(thread);
    if (doing == DOING_NATIVE && !(stack_walk_next(&top) && is_in_native_code(&top)))
        doing = DOING_VM;
    thread->life.activities.is_seen_in_vm = doing == DOING_VM;
    if (round->kind == EVENT_NATIVE_SAMPLE && doing != DOING_NATIVE)
        return;

    u32 depth = load_relaxed(&widest_terms[round->kind].depth);
    StackFrame room[depth + 1];
    i64 now = os_nanos();
    dispatch_sample(&(Event){round->kind, now, now, event_thread(thread),
                             stack_capture(thread, 0, room, depth),
                             .sample = {.nanos = round->nanos, .doing = doing}});
    round->has_sampled = true;
}

static void run_round(Thread *self, Round *round)
{
    bool is_native = round->kind == EVENT_NATIVE_SAMPLE;
    *round = (Round){round->kind, round->cursor, .nanos = period_of(round->kind)};
    for (u32 left = is_native ? NATIVE_ATTEMPTS : WALL_HANDSHAKES; left && !(is_native && round->has_sampled);
         left--) {
        if (!safepoint_handshake(self, find_next, sample_stopped, round))
            return;
    }
}

/* The thread */

static i64 chore_period(void)
{
    bool adapts = events_are_heard(EVENT_BIT(EVENT_ALLOCATION_SAMPLE)) &&
                  load_relaxed(&widest_terms[EVENT_ALLOCATION_SAMPLE].rate);
    return adapts || events_are_heard(TIMER_EVENTS) ? CHORE_PERIOD : NO_DEADLINE;
}

/* Whether it is time again; `last` is when it last was, or 0. Lowers `deadline` to the next time. */
static bool is_due(i64 *last, i64 period, i64 now, i64 *deadline)
{
    if (period == NO_DEADLINE) {
        *last = 0;
        return false;
    }
    bool due = *last && now - *last >= period;
    if (due || !*last)
        *last = now;
    *deadline = MIN(*deadline, *last + period);
    return due;
}

static void serve(Thread *self, void *unused)
{
    self->c_frames = NULL;
    Round rounds[] = {{.kind = EVENT_WALL_SAMPLE}, {.kind = EVENT_NATIVE_SAMPLE}};
    i64 last_rounds[COUNT_OF(rounds)] = {0}, last_chores = 0;
    for (;;) {
        u32 seen = load_acquire(&changes);
        i64 now = os_nanos(), deadline = NO_DEADLINE, since_chores = now - last_chores;
        for (size_t i = 0; i < COUNT_OF(rounds); i++) {
            if (is_due(&last_rounds[i], period_of(rounds[i].kind), now, &deadline))
                run_round(self, &rounds[i]);
        }
        if (is_due(&last_chores, chore_period(), now, &deadline))
            allocations_adapt(since_chores);
        record_flush();
        thread_become_safe(self);
        futex_wait(&changes, seen, deadline);
        thread_become_active(self);
    }
}

void sampler_wake(void)
{
    fetch_add(&changes, 1);
    futex_wake(&changes, 1);
}

void sampler_adjust(void)
{
    i64 period = MIN(period_of(EVENT_CPU_SAMPLE), period_of(EVENT_WALL_SAMPLE));
    cpu_timers_set(period == NO_DEADLINE ? 0 : period);
    if (load_relaxed(&is_started))
        sampler_wake();
}

void sampler_start_if_needed(void)
{
    if ((chore_period() == NO_DEADLINE && period_of(EVENT_NATIVE_SAMPLE) == NO_DEADLINE) ||
        exchange(&is_started, true) || host_start_service_thread("Weft sampler", serve, NULL))
        return;
    store_release(&is_started, false);
    log_warning(LOG_THREAD, "The sampler's thread could not start, so samples will be missing");
}
