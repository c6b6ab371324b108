#include "thread/spare_carriers.h"

#include "heap/host.h"
#include "thread/platform_thread.h"
#include "thread/safepoint.h"
#include "thread/schedule.h"
#include "thread/upcall.h"
#include "thread/virtual_thread.h"

#define TIME_SLICE (10 * NANOS_PER_MILLI)
/* How long the first thread waits to exceed the allowance. It doubles with each that has. */
#define PATIENCE NANOS_PER_SECOND

enum { ALLOWANCES_IN_HEAP = 16 };

/* The run of one task on a spare. Guarded by threads_lock. */
typedef struct Turn {
    Link link;
    Thread *thread;
    u64 allocation_base;
    u64 charged;    /* its part of spares.charged */
    i64 held_since; /* while it waits for the allowance */
    u32 is_exempt;  /* from the allowance; a futex word */
    bool was_surveyed;
} Turn;

static struct {
    List turns; /* guarded by threads_lock, as is the next */
    u64 charged;
    u32 least_waking;
    bool clock_is_stopped; /* the unblocker has found every carrier idle, and has no deadline */
} spares;

/* A carrier stores that it is busy and then loads `clock_is_stopped`; the unblocker does the opposite, with
 * Note [Asymmetric fence] between. So mounting costs nothing, and an idle VM has no timer. */
void carrier_became_busy(Thread *self)
{
    PlatformThread *platform = self->life.platform;
    if (!platform->is_carrier)
        return;
    store_relaxed(&platform->is_busy, true);
    fence_light();
    if (UNLIKELY(load_relaxed(&spares.clock_is_stopped)) && exchange(&spares.clock_is_stopped, false))
        virtual_threads_wake_unblocker();
}

void carrier_became_idle(Thread *self)
{
    store_relaxed(&self->life.platform->is_busy, false);
    store_relaxed(&self->life.is_crowded, false);
}

Waking spares_least_waking(void)
{
    return load_relaxed(&spares.least_waking);
}

void spare_begin_turn(Thread *self)
{
    Turn *turn = self->life.turn = allocate(sizeof *turn);
    *turn = (Turn){.thread = self, .allocation_base = heap_allocated_bytes(&self->tlab)};
    mutex_lock(&threads_lock);
    list_append(&spares.turns, &turn->link);
    mutex_unlock(&threads_lock);
    if (exchange(&spares.clock_is_stopped, false))
        virtual_threads_wake_unblocker();
}

void spare_end_turn(Thread *self)
{
    Turn *turn = self->life.turn;
    mutex_lock(&threads_lock);
    list_remove(&spares.turns, &turn->link);
    spares.charged -= turn->charged;
    store_relaxed(&self->life.is_crowded, false);
    mutex_unlock(&threads_lock);
    self->life.turn = NULL;
    free(turn);
}

static void await_exemption(void *argument)
{
    Turn *turn = argument;
    while (!load_acquire(&turn->is_exempt))
        futex_wait(&turn->is_exempt, false, NO_DEADLINE);
}

/* See C3. */
void host_before_allocation(Thread *self, size_t size)
{
    Turn *turn = self->life.turn;
    if (LIKELY(!turn) || load_relaxed(&turn->is_exempt))
        return;
    u64 allowance = heap_usage().max / ALLOWANCES_IN_HEAP;
    u64 charge = heap_allocated_bytes(&self->tlab) - turn->allocation_base + size;
    mutex_lock(&threads_lock);
    bool fits = spares.charged - turn->charged + charge <= allowance;
    if (fits) {
        spares.charged += charge - turn->charged;
        turn->charged = charge;
    } else {
        turn->held_since = os_nanos();
    }
    mutex_unlock(&threads_lock);
    if (!fits)
        thread_block(self, await_exemption, turn);
}

typedef struct Survey {
    u32 busy;    /* carriers */
    u32 running; /* of those, not asleep under a pinned thread */
    u32 moving;  /* of those, not with the virtual thread of the last survey */
    u32 turns, overruns, exempt;
} Survey;

/* That a carrier has had one thread all the time is a guess. A wrong one costs a search of the queues. */
static void survey_carriers(Survey *survey)
{
    VECTOR_FOR_EACH (carrier, &carriers) {
        PlatformThread *platform = *carrier;
        Ref current = platform->thread ? load_relaxed(&platform->thread->current) : 0;
        i64 mounted_id = current && current != platform->object->ref ? thread_id(decode_nonnull(current)) : 0;
        if (load_relaxed(&platform->is_busy)) {
            survey->busy++;
            survey->running += thread_status(handle_get(platform->object)) == STATUS_RUNNABLE;
            survey->moving += !mounted_id || mounted_id != platform->last_mounted_id;
        }
        platform->last_mounted_id = mounted_id;
    }
}

static void survey_turns(Survey *survey)
{
    LIST_FOR_EACH (Turn, turn, &spares.turns) {
        survey->turns++;
        survey->overruns += turn->was_surveyed;
        survey->exempt += turn->is_exempt;
        turn->was_surveyed = true;
    }
}

/* The oldest that is held may go on if the program now runs fewer threads than it has carriers. */
static void exempt_a_turn(const Survey *survey)
{
    LIST_FOR_EACH (Turn, turn, &spares.turns) {
        if (!turn->held_since || turn->is_exempt)
            continue;
        if (survey->running + survey->exempt < carriers.count || !survey->running ||
            os_nanos() - turn->held_since > PATIENCE << MIN(survey->exempt, 30)) {
            store_release(&turn->is_exempt, true);
            futex_wake(&turn->is_exempt, 1);
        }
        return;
    }
}

static void note_crowding(bool is_crowded)
{
    VECTOR_FOR_EACH (carrier, &carriers)
        if ((*carrier)->thread)
            store_relaxed(&(*carrier)->thread->life.is_crowded, is_crowded);
    LIST_FOR_EACH (Turn, turn, &spares.turns)
        store_relaxed(&turn->thread->life.is_crowded, is_crowded);
}

static bool nothing_runs(void)
{
    mutex_lock(&threads_lock);
    bool is_quiet = !spares.turns.first;
    VECTOR_FOR_EACH (carrier, &carriers)
        is_quiet &= !load_relaxed(&(*carrier)->is_busy);
    mutex_unlock(&threads_lock);
    return is_quiet;
}

/* Returns when to do so again. */
static i64 end_time_slice(Thread *self)
{
    Survey survey = {0};
    mutex_lock(&threads_lock);
    survey_carriers(&survey);
    survey_turns(&survey);
    exempt_a_turn(&survey);
    note_crowding(survey.overruns > 0);
    mutex_unlock(&threads_lock);

    bool is_stalled = survey.running && !survey.moving;
    store_relaxed(&spares.least_waking, !is_stalled       ? NOT_WOKEN
                                        : survey.overruns ? WOKEN_FROM_TIMED_WAIT
                                                          : WOKEN);
    if (is_stalled && survey.turns == survey.overruns) {
        call_known(self, KNOWN_WeftSpares_summon, NULL);
        take_exception(self);
    }
    if (!survey.busy && !survey.turns) {
        store_relaxed(&spares.clock_is_stopped, true);
        fence_heavy();
        if (nothing_runs())
            return NO_DEADLINE;
        store_relaxed(&spares.clock_is_stopped, false);
    }
    return os_nanos() + TIME_SLICE;
}

i64 spares_keep_time(Thread *self)
{
    static i64 slice_end = NO_DEADLINE;
    if (slice_end == NO_DEADLINE && !is_scheduled && !load_relaxed(&spares.clock_is_stopped))
        slice_end = os_nanos() + TIME_SLICE;
    else if (os_nanos() >= slice_end)
        slice_end = end_time_slice(self);
    return slice_end;
}
