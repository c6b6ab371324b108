#include "heap/policy.h"

#include "base/low_space.h"
#include "base/machine.h"
#include "base/options.h"
#include "base/os.h"
#include "heap/region.h"
#include "heap/workers.h"

#define MEGABYTES(count) ((u32)((count)*MB / REGION_SIZE))

enum {
    LEAST_EDEN = MEGABYTES(4),
    /* Eden grows while the part of young pauses that a larger one would avoid takes this share of the time,
     * in thousandths. The bar is that much higher for each EDEN_STEP that eden already has; the step is
     * larger with many processors, or much live data. */
    GROW_SHARE = 20,
    SHRINK_SHARE = 3,
    EDEN_STEP = MEGABYTES(16),
    EDEN_STEP_PER_PROCESSOR = MEGABYTES(4),
    /* Avoidable are the visit to the roots, which costs about as much as copying so many bytes, and the
     * copying of what then dies; and something of the rest, since its fate is not known. */
    ROOTS_AS_BYTES = 128 * KB,
    LEAST_AVOIDABLE_PERCENT = 15,
    /* It grows only once the time lost would have paid for touching the new memory. */
    REGION_PRICE = NANOS_PER_MILLI / 4,
    /* And only while pauses are shorter than this; in proportion less, if under half of a pause is avoidable.
     */
    LONG_PAUSE = 15 * NANOS_PER_MILLI,
    MUCH_AVOIDABLE_PERCENT = 50,

    /* Unless this much of what survives eden dies during its second chance, only the newest part of eden
     * gets one. */
    USEFUL_CHANCE_PERCENT = 40,
    NEWEST_FRACTION = 8,
    TRIAL_LENGTH = 2,
    RETRIAL_PERIOD = 16,

    /* Promotion in place begins when most of so much allocation has survived. It is checked by copying a
     * small eden, after twice as many promotions each time. */
    MOSTLY_PERCENT = 75,
    CONVINCING_SURVIVAL = MEGABYTES(20),
    SAMPLE_EDEN = MEGABYTES(4),
    LONGEST_STREAK = 32,

    /* Helpers take some 50 microseconds to wake, and make each object dearer by an atomic operation. */
    WORK_PER_WORKER = 1 * NANOS_PER_MILLI,
    LONGEST_SERIAL_SPELL = 64,

    LEAST_GAIN = MEGABYTES(4),
    /* Compaction may make a pause this long, or else twice as long as it would be. */
    COMPACTING_PAUSE = 5 * NANOS_PER_MILLI / 2,
    LEAST_COMPACTION_COST = 24 * 1024,
    MOST_COMPACTION_COST = 1024 * 1024,

    /* How much the old generation may grow between markings. */
    GROWTH_PERCENT = 40,
    BUSY_GROWTH_PERCENT = 80,
    LEAST_GROWTH = MEGABYTES(12),
    LEAST_METADATA_GROWTH = 32 * MB,
    /* One that does not grow may still have died, so a large one is marked anyway after a rest: of so many
     * seconds, and so many times as long as the last marking took. */
    LARGE_OLD_GENERATION = MEGABYTES(32),
    LEAST_REST_SECONDS = 5,
    REST_FACTOR = 50,
    /* Once it has grown this much further during a marking, threads that allocate wait for it. */
    LEAST_ALLOWANCE = MEGABYTES(64),
    STALL_PER_ALLOWANCE = 8 * NANOS_PER_MILLI,
    LONGEST_STALL = 32 * NANOS_PER_MILLI,
};

static struct {
    u32 eden;
    i64 last_end;                  /* of a young collection */
    i64 share;                     /* see GROW_SHARE; a moving average */
    i64 regret;                    /* avoidable time since eden last grew */
    i64 expected_work;             /* of the next young collection, for one worker */
    u32 workers;                   /* of the current one */
    u32 serial_spell, serial_left; /* collections without helpers: in all, and still to come */
    u32 copy_reserve;
    u32 compaction_cost;         /* see CompactionGoal */
    i64 plain_work;              /* of the last collection that did not compact */
    size_t survived, spared;     /* by the last young collection */
    i32 late_survival;           /* the percentage of such bytes that survive again */
    u32 wasted_chances;          /* in a row */
    u64 survived_in_a_row;       /* regions of eden that mostly did */
    u32 streak, promotions_left; /* promotions in place between two samples: in all, and still to come */

    u32 marking_threshold;
    size_t metadata_threshold;
    u32 old_at_start, old_alive; /* at the last marking */
    bool found_garbage;          /* the last marking did, a tenth of the old generation or more */
    i64 marking_start, last_marking_end, last_marking_nanos;
} policy;

static void set_marking_threshold(u32 old_regions, u32 growth)
{
    u32 room = region_counts.max - MIN(old_regions, region_counts.max);
    u32 initial = regions_for(options.InitialHeapSize) / 2;
    growth = MAX(MAX(growth, (u32)LEAST_GROWTH), initial - MIN(initial, old_regions));
    policy.marking_threshold = old_regions + MAX(MIN(growth, room / 3), 1u);
    policy.metadata_threshold = low_space_used() + MAX(low_space_used() / 2, (size_t)LEAST_METADATA_GROWTH);
}

void policy_init(void)
{
    policy.eden = LEAST_EDEN;
    /* What a program allocates first, it mostly keeps. */
    policy.late_survival = 100;
    policy.wasted_chances = TRIAL_LENGTH;
    policy.last_end = policy.last_marking_end = os_nanos();
    set_marking_threshold(0, 2 * LEAST_GROWTH);
}

u32 policy_eden_regions(u32 room)
{
    /* The other half is for the survivors. */
    return MAX(MIN(policy.streak ? (u32)SAMPLE_EDEN : policy.eden, room / 2), 1u);
}

u32 policy_copy_reserve(void)
{
    return policy.copy_reserve;
}

/* An object that is promoted and then dies keeps what it refers to alive, which makes second chances look
 * wasted. So now and then all of eden gets one again, for long enough to break that circle. */
static u32 first_newest(EdenUse use)
{
    bool wasted = policy.streak || policy.wasted_chances % RETRIAL_PERIOD >= TRIAL_LENGTH;
    return wasted ? use.regions - MIN(use.regions, use.regions / NEWEST_FRACTION + 1) : 0;
}

YoungPlan policy_plan_young(EdenUse use, u32 old_regions)
{
    i64 worthwhile = policy.serial_left ? 1 : policy.expected_work / WORK_PER_WORKER;
    policy.workers = worthwhile < 2 ? 1 : (u32)MIN(worthwhile, MIN(machine_processors(), MAX_WORKERS));
    /* Compaction must outpace promotion, or the heap grows while it waits. */
    u32 gain = policy_wants_marking(old_regions)
                   ? region_counts.max
                   : MAX(regions_for(policy.survived + policy.survived / 2), (u32)LEAST_GAIN);
    return (YoungPlan){policy.workers, first_newest(use), {gain, policy.compaction_cost}};
}

bool policy_promotes_in_place(void)
{
    return policy.promotions_left > 0;
}

static u32 eden_step(void)
{
    return MAX((u32)EDEN_STEP, (u32)machine_processors() * EDEN_STEP_PER_PROCESSOR);
}

static void set_eden(u32 regions_wanted)
{
    policy.eden = MAX(MIN(regions_wanted, region_counts.max / 3), (u32)LEAST_EDEN);
}

static i64 avoidable_percent(YoungResult result)
{
    size_t dying = result.spared / 100 * (size_t)(100 - policy.late_survival);
    size_t copied = result.spared + result.promoted_early + result.promoted_late;
    /* What is promoted only to die cannot have lived longer than it takes to allocate all that is alive. */
    u32 short_lived = policy.found_garbage ? 100 * policy.eden / (2 * policy.eden + policy.old_alive) : 0;
    return MAX((i64)(100 * (dying + ROOTS_AS_BYTES) / (copied + ROOTS_AS_BYTES)),
               (i64)MAX(short_lived, (u32)LEAST_AVOIDABLE_PERCENT));
}

static void resize_eden(i64 pause, i64 percent, i64 interval, i64 work)
{
    i64 avoidable = pause * percent / 100;
    i64 long_pause = LONG_PAUSE * MIN(percent, MUCH_AVOIDABLE_PERCENT) / MUCH_AVOIDABLE_PERCENT;
    policy.share = (policy.share + 1000 * avoidable / MAX(interval, 1)) / 2;
    bool cramped =
        policy.share > GROW_SHARE + GROW_SHARE * policy.eden / MAX(eden_step(), policy.old_alive) &&
        work < long_pause;
    policy.regret = cramped ? policy.regret + avoidable : policy.regret / 2;
    if (policy.regret > (i64)policy.eden / 2 * REGION_PRICE) {
        policy.regret = 0;
        set_eden(policy.eden + policy.eden / 2);
    } else if (policy.share < SHRINK_SHARE || work > 2 * long_pause) {
        set_eden(policy.eden - policy.eden / 4);
    }
}

static void note_second_chances(size_t survived_again)
{
    if (!policy.spared)
        return;
    size_t died = policy.spared - MIN(survived_again, policy.spared);
    policy.late_survival = 100 - (i32)(100 * died / policy.spared);
    policy.wasted_chances =
        100 * died < policy.survived * USEFUL_CHANCE_PERCENT ? policy.wasted_chances + 1 : 0;
}

/* A collection that something else brought on early says little about how objects age. */
static bool was_full(EdenUse use)
{
    return 2 * use.regions >= (policy.streak ? (u32)SAMPLE_EDEN : MIN(policy.eden, region_counts.max / 8));
}

/* A worker that loses its processor holds up all the others. */
static void note_parallelism(YoungResult result)
{
    if (policy.workers == 1) {
        policy.serial_left -= policy.serial_left > 0;
        return;
    }
    policy.serial_spell =
        result.lacked_processors ? MIN(MAX(2 * policy.serial_spell, 2u), (u32)LONGEST_SERIAL_SPELL) : 0;
    policy.serial_left = policy.serial_spell;
}

static void note_compaction(YoungResult result, i64 work)
{
    if (!result.compacted) {
        policy.plain_work = work;
        return;
    }
    /* The limit rises only from a cost that has been tried. */
    u32 cost = result.compacted;
    cost = work > MAX(2 * policy.plain_work, (i64)COMPACTING_PAUSE)
               ? cost / 2
               : MAX(cost + cost / 4, policy.compaction_cost);
    policy.compaction_cost = MIN(MAX(cost, (u32)LEAST_COMPACTION_COST), (u32)MOST_COMPACTION_COST);
}

void policy_note_copying(EdenUse use, YoungResult result, i64 start, i64 work)
{
    i64 end = os_nanos(), interval = end - policy.last_end;
    policy.last_end = end;
    note_parallelism(result);
    note_compaction(result, work);
    if (was_full(use))
        note_second_chances(result.promoted_late);
    policy.spared = result.spared;
    policy.survived = result.spared + result.promoted_early;
    if (!was_full(use))
        return;
    policy.expected_work = work * policy.workers;
    policy.copy_reserve = regions_for(policy.survived + result.spared + result.moved) + policy.workers;
    /* Large objects say nothing either way. */
    bool mostly_survived = policy.survived >= use.small_bytes / 100 * MOSTLY_PERCENT;
    policy.survived_in_a_row = mostly_survived ? policy.survived_in_a_row + use.small_bytes / REGION_SIZE : 0;
    if (policy.survived_in_a_row >= CONVINCING_SURVIVAL) {
        policy.streak = MIN(MAX(2 * policy.streak, 2u), (u32)LONGEST_STREAK);
        policy.promotions_left = policy.streak;
        return;
    }
    if (!policy.streak)
        resize_eden(MIN(end - start, 2 * work), avoidable_percent(result), interval, work);
    policy.streak = policy.promotions_left = 0;
}

void policy_note_promotion(EdenUse use, i64 end)
{
    policy.last_end = end;
    policy.spared = 0;
    if (policy.promotions_left && was_full(use))
        policy.promotions_left--;
}

bool policy_wants_marking(u32 old_regions)
{
    i64 rest = MAX(LEAST_REST_SECONDS * NANOS_PER_SECOND, REST_FACTOR * policy.last_marking_nanos);
    return old_regions >= policy.marking_threshold || low_space_used() >= policy.metadata_threshold ||
           (old_regions >= LARGE_OLD_GENERATION && policy.last_end - policy.last_marking_end > rest);
}

void policy_begin_marking(u32 old_regions)
{
    policy.marking_start = os_nanos();
    policy.compaction_cost = LEAST_COMPACTION_COST;
    policy.old_at_start = old_regions;
}

void policy_end_marking(u32 old_before, u32 old_after)
{
    i64 now = os_nanos();
    /* Memory is traded for time only when marking would otherwise seldom rest. */
    bool busy = 3 * (now - policy.marking_start) > now - policy.last_marking_end;
    policy.last_marking_end = now;
    policy.last_marking_nanos = now - policy.marking_start;
    policy.old_alive = old_after;
    policy.found_garbage = old_after <= old_before - old_before / 10;
    /* What was promoted meanwhile has mostly been marked, whether or not it replaced something else. */
    u32 unproven = MIN(old_before - MIN(policy.old_at_start, old_before), old_after / 2);
    u32 growth = (old_after - unproven) * (busy ? BUSY_GROWTH_PERCENT : GROWTH_PERCENT) / 100;
    /* A marking costs several young collections, so it must not follow each. */
    growth = MAX(growth - MIN(unproven, growth / 2), policy.streak ? 0 : policy.eden + policy.eden / 2);
    set_marking_threshold(old_after, growth);
    /* If that little of all that was promoted is alive, it would have died in a larger eden. */
    if (policy.streak == LONGEST_STREAK && old_after < 2 * eden_step()) {
        policy.streak = policy.promotions_left = 0;
        set_eden(MAX(policy.eden, 2 * old_after));
        set_marking_threshold(old_after, policy.eden + policy.eden / 2);
    }
}

/* Compaction costs most when it suspends promotion in place. */
Eagerness policy_compaction_eagerness(void)
{
    return policy.streak && region_counts.used < region_counts.max / 2 ? CHOOSE_PATIENTLY : CHOOSE_SPARSE;
}

/* While the heap is only filling up, a marking is not worth waiting for. */
i64 policy_stall_nanos(u32 old_regions)
{
    u32 room = region_counts.max - MIN(policy.marking_threshold, region_counts.max);
    u32 allowance = MAX(policy.marking_threshold / 2, (u32)LEAST_ALLOWANCE);
    u32 limit = policy.marking_threshold + MIN(policy.found_garbage ? allowance : 4 * allowance, room / 3);
    if (old_regions <= limit)
        return 0;
    u32 slope = MAX(MIN(allowance, room / 6), 1u);
    return MIN((i64)STALL_PER_ALLOWANCE * (old_regions - limit) / slope, (i64)LONGEST_STALL);
}
