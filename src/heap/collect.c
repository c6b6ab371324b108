#include "heap/collect.h"

#include "base/log.h"
#include "base/machine.h"
#include "base/options.h"
#include "base/os.h"
#include "heap/background.h"
#include "heap/backing.h"
#include "heap/candidates.h"
#include "heap/compact.h"
#include "heap/host.h"
#include "heap/mark.h"
#include "heap/policy.h"
#include "heap/record_hooks.h"
#include "heap/references.h"
#include "heap/usage.h"
#include "heap/verify.h"

#include <string.h>

#define SMALLEST_HEAP (2 * MB)
#define LARGEST_HEAP (32 * GB)

enum {
    /* What a pause may spend on trying to complete a marking. It doubles after each few failures. */
    COMPLETION_BUDGET = NANOS_PER_MILLI / 2,
    ATTEMPTS_PER_RAISE = 2,
    MAX_RAISES = 20,
    /* With less than this fraction of the heap free, young collections no longer help. */
    CRAMPED_FRACTION = 32,
    /* A program that only this many full collections in a row keep going is out of memory. */
    MAX_FUTILE_COLLECTIONS = 3,
    FUTILE_FRACTION = 50,
    METADATA_BETWEEN_PAUSES = 32 * MB,
    MAX_PHASES = 12,
    /* Only the collector's thread announces that a marking has ended, but any pause may end it. */
    MARKING_RECHECK = 10 * NANOS_PER_MILLI,
};

typedef enum Goal {
    GOAL_ROOM,
    GOAL_YOUNG,
    GOAL_BEGIN_MARKING,
    GOAL_COMPLETE_MARKING,
    GOAL_FULL,
    GOAL_STRESS
} Goal;

/* A request for a pause, and what the log will say of it afterwards. */
typedef struct Pause {
    Goal goal;
    const char *cause;
    u32 needed_regions;
    u64 seen;
    bool clears_soft_references;

    const char *name; /* NULL if there was nothing to do */
    bool collected_old, out_of_memory;
    u64 number;
    size_t used_before, used_after;
    i64 start, end;
    /* If it copied. */
    u32 workers;
    YoungResult copying;
    i64 copying_work;
    /* If the recorder listens. */
    CollectionEvent event;
    Phase phases[MAX_PHASES];
} Pause;

/* Changed only with the world stopped. */
static struct {
    u64 pauses, stress_pauses, markings_begun;
    u32 young_regions; /* that the last pause left */
    /* One region is held back, so that there is room to make and handle an OutOfMemoryError. */
    bool reserve_released;
    /* A full collection has left little room, so the next waits until there is none. */
    bool cramped;
    u32 futile_collections;
    u32 completion_attempts;
    size_t metadata_at_last_pause;
} state;

u64 collect_count(void)
{
    return state.pauses;
}

u32 collect_room(void)
{
    u32 taken = region_counts.used + !state.reserve_released;
    return region_counts.max - MIN(taken, region_counts.max);
}

u32 collect_old_regions(void)
{
    return region_counts.used - MIN(state.young_regions + eden_use().regions, region_counts.used);
}

/* What the old generation will take once the candidates have been emptied. */
static u32 compacted_old_regions(void)
{
    return collect_old_regions() - MIN(candidates_gain(), collect_old_regions());
}

static void open_eden(void)
{
    eden_open(policy_eden_regions(collect_room()));
}

/* A small machine gives the heap a larger share. */
static size_t default_max_size(void)
{
    const size_t modest = 128 * MB;
    double percent = (double)machine_memory() / 100;
    size_t share = MAX((size_t)(percent * options.MaxRAMPercentage),
                       MIN((size_t)(percent * options.MinRAMPercentage), modest));
    return MAX(MIN(MIN(share, machine_address_space() / 4), LARGEST_HEAP),
               MAX(options.InitialHeapSize, SMALLEST_HEAP));
}

const char *heap_init(void)
{
    size_t max = options.MaxHeapSize ?: default_max_size();
    if (max < SMALLEST_HEAP)
        return "Too small maximum heap";
    if (options.InitialHeapSize > max)
        return "Initial heap size set to a larger value than the maximum heap size";
    if (max > LARGEST_HEAP)
        options_warn("The heap is cut from %zu MB to %zu MB, the most that Weft can address.", max / MB,
                     LARGEST_HEAP / MB);
    options.MaxHeapSize = max = MIN(max, LARGEST_HEAP); /* scripts ask PrintFlagsFinal for it */
    if (!regions_init(max))
        return "Could not reserve enough space for object heap";
    policy_init();
    open_eden();
    return NULL;
}

/* It began when the last one ended. */
static void end_phase(Pause *pause, const char *name)
{
    u32 count = pause->event.phase_count;
    if (events_are_heard(EVENT_BIT(EVENT_COLLECTION)) && count < MAX_PHASES)
        pause->phases[pause->event.phase_count++] =
            (Phase){name, count ? pause->phases[count - 1].end : pause->start, os_nanos()};
}

static void promote_young(void)
{
    young_promote_in_place();
    state.young_regions = 0;
    policy_note_promotion(eden_use(), os_nanos());
    eden_open(0);
}

static void make_everything_old(void)
{
    candidates_abandon();
    young_drop_promotion_spaces();
    promote_young();
}

/* False if some survivors found no room. */
static bool copy_young(Pause *pause, YoungPlan plan)
{
    i64 work_before = os_thread_nanos();
    YoungResult result = young_collect(plan);
    state.young_regions = result.young_regions;
    pause->workers = plan.workers;
    pause->copying = result;
    pause->copying_work = os_thread_nanos() - work_before;
    policy_note_copying(eden_use(), result, pause->start, pause->copying_work);
    eden_open(0);
    end_phase(pause, "Copy");
    pause->name = result.compacted ? "Young (Mixed)" : "Young (Normal)";
    return !result.out_of_room;
}

static bool empty_young(Pause *pause)
{
    if (!policy_promotes_in_place() || candidates_exist())
        return copy_young(pause, policy_plan_young(eden_use(), compacted_old_regions()));
    promote_young();
    end_phase(pause, "Promote in place");
    pause->name = "Young (In Place)";
    return true;
}

static i64 soft_cutoff(void)
{
    return references_soft_cutoff(region_bytes(collect_room()));
}

static void begin_marking(Pause *pause)
{
    candidates_abandon();
    marking_begin(soft_cutoff());
    policy_begin_marking(collect_old_regions());
    state.markings_begun++;
    state.completion_attempts = 0;
    pause->name = "Young (Concurrent Start)";
}

static void advance_marking(Pause *pause, i64 deadline)
{
    bool is_complete = marking_try_to_complete(deadline);
    end_phase(pause, "Mark");
    if (!is_complete)
        return;
    u32 old_before = collect_old_regions();
    young_drop_promotion_spaces();
    marking_finish();
    candidates_choose(options.CollectALot ? CHOOSE_ALL : policy_compaction_eagerness());
    policy_end_marking(old_before, compacted_old_regions());
    end_phase(pause, "Reclaim");
    pause->name = "Remark";
    pause->collected_old = true;
}

/* Returns whether a soft reference kept something alive. */
static bool collect_everything(Pause *pause, i64 cutoff)
{
    host_before_full_collection();
    if (marking_is_active())
        marking_abandon();
    make_everything_old();
    u32 old_before = collect_old_regions();
    policy_begin_marking(old_before);
    marking_begin(cutoff);
    marking_try_to_complete(NO_DEADLINE);
    end_phase(pause, "Mark");
    MarkingResult result = marking_finish();
    end_phase(pause, "Reclaim");
    compact_heap(result.pinned);
    while (marking_tidy_step())
        ;
    policy_end_marking(old_before, collect_old_regions());
    end_phase(pause, "Compact");
    host_after_full_collection();
    pause->name = "Full";
    pause->collected_old = true;
    return result.kept_soft_references;
}

static bool has_room(const Pause *pause, u32 margin)
{
    return collect_room() >= (u64)pause->needed_regions + margin && regions_can_take(pause->needed_regions);
}

static void collect_as_last_resort(Pause *pause)
{
    u32 margin = region_counts.max / FUTILE_FRACTION;
    references_are_held = false;
    if (collect_everything(pause, soft_cutoff()) && !has_room(pause, margin))
        collect_everything(pause, KEEP_NO_SOFT);
    state.cramped = !has_room(pause, 2 * region_counts.max / CRAMPED_FRACTION);
    state.futile_collections = has_room(pause, margin) ? 0 : state.futile_collections + 1;
    pause->out_of_memory = !has_room(pause, 0) || state.futile_collections > MAX_FUTILE_COLLECTIONS;
    if (pause->out_of_memory) {
        state.futile_collections = 0;
        state.reserve_released = true;
    }
}

static void make_room(Pause *pause)
{
    u32 margin = state.cramped ? 0 : region_counts.max / CRAMPED_FRACTION;
    u32 old_before = collect_old_regions();
    bool all_copied = empty_young(pause);
    /* A new marking would throw the candidates away, so it waits while they gain ground or it can afford to.
     */
    bool compacting = candidates_exist() && background_is_available() &&
                      (!pause->copying.compacted || collect_old_regions() < old_before ||
                       !policy_stall_nanos(compacted_old_regions()));
    bool is_asked_to_mark = pause->goal == GOAL_BEGIN_MARKING;
    if (all_copied && marking_is_active() && (!has_room(pause, margin) || !background_is_available()))
        advance_marking(pause, NO_DEADLINE);
    if (!all_copied || !has_room(pause, margin)) {
        collect_as_last_resort(pause);
    } else if (!marking_is_active() &&
               (is_asked_to_mark || (!compacting && policy_wants_marking(compacted_old_regions())))) {
        if (is_asked_to_mark)
            make_everything_old(); /* to a marking, what is young is alive */
        begin_marking(pause);
        advance_marking(pause, pause->start);
    }
}

static void try_to_complete_marking(Pause *pause)
{
    empty_young(pause);
    pause->name = "Young (Marking)";
    u32 raises = MIN(state.completion_attempts++ / ATTEMPTS_PER_RAISE, (u32)MAX_RAISES);
    advance_marking(pause, os_nanos() + ((i64)COMPLETION_BUDGET << raises));
}

/* The periods have no common factor, so that every combination comes up. */
static void stress(Pause *pause)
{
    u64 turn = ++state.stress_pauses;
    if (turn % 61 == 0) {
        collect_everything(pause, soft_cutoff());
    } else if (turn % 11 == 0 && !candidates_exist()) {
        promote_young();
        pause->name = "Young (In Place)";
    } else {
        copy_young(pause, (YoungPlan){.workers = turn % 7 ? 1 : 2,
                                      .first_newest = turn % 5 == 0,
                                      .compaction = {turn % 2 ? 1 : 16, UINT32_MAX}});
        if (turn % 23 == 0 && !marking_is_active()) {
            begin_marking(pause);
            advance_marking(pause, pause->start);
        }
    }
}

static bool is_still_wanted(const Pause *pause)
{
    return pause->goal == GOAL_ROOM               ? pause->seen == state.pauses
           : pause->goal == GOAL_COMPLETE_MARKING ? marking_is_active()
                                                  : true;
}

static void describe_pause(Pause *pause, Generation collector)
{
    CollectionEvent *event = &pause->event;
    CollectorTotals totals = heap_collector_totals(collector);
    *event = (CollectionEvent){
        pause->number,          pause->name, pause->cause, collector, .phase_count = event->phase_count,
        .phases = pause->phases};
    memcpy(event->before, totals.before, sizeof event->before);
    memcpy(event->after, totals.after, sizeof event->after);
}

static void run_pause(void *argument)
{
    Pause *pause = argument;
    if (!is_still_wanted(pause))
        return;
    record_pause_begins();
    pause->used_before = heap_usage().used;
    usage_begin_pause();
    eden_close();
    if (options.VerifyHeap)
        verify_heap("before a collection");
    pause->start = os_nanos();
    references_are_held = options.ControlSchedule && pause->goal != GOAL_FULL;
    switch (pause->goal) {
    case GOAL_ROOM:
    case GOAL_BEGIN_MARKING: make_room(pause); break;
    case GOAL_YOUNG: empty_young(pause); break;
    case GOAL_COMPLETE_MARKING: try_to_complete_marking(pause); break;
    case GOAL_FULL:
        collect_everything(pause, pause->clears_soft_references ? KEEP_NO_SOFT : soft_cutoff());
        break;
    case GOAL_STRESS: stress(pause); break;
    }
    if (!pause->out_of_memory && collect_room() > 2)
        state.reserve_released = false;
    state.cramped &= collect_room() < region_counts.max / 4;
    heap_is_read_concurrently = marking_is_active() || candidates_exist();
    state.metadata_at_last_pause = low_space_used();
    references_tick();
    open_eden();
    pause->end = os_nanos();
    pause->number = state.pauses++;
    pause->used_after = heap_usage().used;
    Generation collector = pause->collected_old ? GENERATION_OLD : GENERATION_YOUNG;
    usage_end_pause(collector, pause->cause, pause->start, pause->end);
    RECORD(EVENT_BIT(EVENT_COLLECTION), describe_pause(pause, collector));
    if (options.VerifyHeap)
        verify_heap("after a collection");
}

static void pause_for(Thread *self, Pause *pause)
{
    host_stop_world(self, "Collect", run_pause, pause);
    if (!pause->name)
        return;
    if (UNLIKELY(pause->event.name))
        record_collection(self, &pause->event, pause->start, pause->end);
    references_announce();
    usage_announce();
    log_write_deferred();
    if (heap_is_read_concurrently)
        background_wake();
    log_info(LOG_GC, "GC(%llu) Pause %s (%s) %zuM->%zuM(%zuM) %.3fms", (unsigned long long)pause->number,
             pause->name, pause->cause, pause->used_before / MB, pause->used_after / MB,
             heap_usage().committed / MB, (double)(pause->end - pause->start) / NANOS_PER_MILLI);
    if (pause->workers)
        log_debug(LOG_GC,
                  "GC(%llu) Spared %zuK, promoted %zuK early and %zuK late, moved %zuK; workers %u, the "
                  "first busy for %.3fms",
                  (unsigned long long)pause->number, pause->copying.spared / KB,
                  pause->copying.promoted_early / KB, pause->copying.promoted_late / KB,
                  pause->copying.moved / KB, pause->workers, (double)pause->copying_work / NANOS_PER_MILLI);
}

void collect_pace(Thread *self, u32 wanted_regions)
{
    u32 eden = MAX(eden_use().regions + eden_regions_left(), wanted_regions);
    if (load_relaxed(&heap_is_read_concurrently))
        background_await_marking(self, policy_stall_nanos(compacted_old_regions()) * wanted_regions / eden);
}

bool collect_for_allocation(Thread *self, u32 needed_regions, u64 seen)
{
    if (needed_regions > region_counts.max)
        return false;
    Pause pause = {
        .goal = GOAL_ROOM, .cause = "Allocation Failure", .needed_regions = needed_regions, .seen = seen};
    pause_for(self, &pause);
    /* The collector's thread sees to it that what is left over goes back, even if the program falls idle. */
    if (backing_has_surplus())
        background_wake();
    return !pause.out_of_memory;
}

void collect_young(Thread *self, const char *cause)
{
    pause_for(self, &(Pause){.goal = GOAL_YOUNG, .cause = cause});
}

void collect_for_stress(Thread *self)
{
    pause_for(self, &(Pause){.goal = GOAL_STRESS, .cause = "CollectALot"});
}

void collect_to_complete_marking(Thread *self)
{
    pause_for(self, &(Pause){.goal = GOAL_COMPLETE_MARKING, .cause = "Concurrent Mark"});
}

void heap_collect(Thread *self, const char *cause)
{
    pause_for(self, &(Pause){.goal = GOAL_FULL, .cause = cause});
    backing_give_back_all(self);
}

void heap_collect_soft_references(Thread *self, const char *cause)
{
    pause_for(self, &(Pause){.goal = GOAL_FULL, .cause = cause, .clears_soft_references = true});
    backing_give_back_all(self);
}

static void await_current_marking(Thread *self)
{
    u64 current = state.markings_begun;
    while (marking_is_active() && state.markings_begun == current && background_is_available())
        background_await_marking(self, MARKING_RECHECK);
}

void heap_collect_concurrently(Thread *self, const char *cause)
{
    /* One that is under way may have marked what has died since. */
    await_current_marking(self);
    pause_for(self, &(Pause){.goal = GOAL_BEGIN_MARKING, .cause = cause});
    await_current_marking(self);
    if (!background_is_available())
        heap_collect(self, cause);
}

void heap_note_metadata_growth(Thread *self)
{
    if (low_space_used() > load_relaxed(&state.metadata_at_last_pause) + METADATA_BETWEEN_PAUSES)
        pause_for(self, &(Pause){.goal = GOAL_ROOM, .cause = "Metadata GC Threshold", .seen = state.pauses});
}
