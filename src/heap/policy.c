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
    /* Beyond this, eden grows only in proportion to the old generation or to the number of processors. */
    AMPLE_EDEN = MEGABYTES(32),
    EDEN_PER_PROCESSOR = MEGABYTES(8),
    /* Shares of the time spent in young pauses, in thousandths, at which eden grows and shrinks. */
    GROW_SHARE = 30,
    SHRINK_SHARE = 5,
    LONG_PAUSE = 15 * NANOS_PER_MILLI,

    /* Promotion in place begins when most of so much allocation has survived. It is checked by copying a
     * small eden, after twice as many promotions each time. */
    MOSTLY_PERCENT = 75,
    CONVINCING_SURVIVAL = MEGABYTES(20),
    SAMPLE_EDEN = MEGABYTES(4),
    LONGEST_STREAK = 32,

    /* Helpers take some 50 microseconds to wake, and make each object dearer by an atomic operation. */
    WORK_PER_WORKER = 1 * NANOS_PER_MILLI,
    LONGEST_SERIAL_SPELL = 64,
    /* For each so much of eden. */
    COMPACTION_BUDGET = 64 * 1024,
    COMPACTION_EDEN = MEGABYTES(16),

    SPARSE_PERCENT = 75,
    VERY_SPARSE_PERCENT = 30,

    LEAST_GROWTH = MEGABYTES(12),
    LEAST_METADATA_GROWTH = 32 * MB,
    STALL = NANOS_PER_MILLI / 2,
    LONGEST_STALL = 16 * STALL,
};

static struct {
    u32 eden;
    i64 last_end;      /* of a young collection */
    i64 share;         /* see GROW_SHARE; a moving average */
    i64 expected_work; /* of the next young collection, for one worker */
    u32 workers;       /* of the current one */
    u32 serial_spell, serial_left;
    u32 copy_reserve;
    u64 survived_in_a_row;
    u32 streak, promotions_left;

    u32 old_base, marking_threshold;
    size_t metadata_threshold;
    u32 old_at_start;
    i64 marking_start, last_marking_end;
} policy;

static void set_marking_threshold(u32 old_regions, u32 growth)
{
    u32 room = region_counts.max - MIN(old_regions, region_counts.max);
    u32 initial = regions_for(options.InitialHeapSize) / 2;
    growth = MAX(MAX(growth, (u32)LEAST_GROWTH), initial - MIN(initial, old_regions));
    policy.old_base = old_regions;
    policy.marking_threshold = old_regions + MAX(MIN(growth, room / 3), 1u);
    policy.metadata_threshold = low_space_used() + MAX(low_space_used() / 2, (size_t)LEAST_METADATA_GROWTH);
}

void policy_init(void)
{
    policy.eden = LEAST_EDEN;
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

YoungPlan policy_plan_young(EdenUse use)
{
    i64 worthwhile = policy.serial_left ? 1 : policy.expected_work / WORK_PER_WORKER;
    policy.workers = worthwhile < 2 ? 1 : (u32)MIN(worthwhile, MIN(machine_processors(), MAX_WORKERS));
    /* Compaction must keep pace with allocation, however large eden is. */
    return (YoungPlan){policy.workers, COMPACTION_BUDGET * (size_t)MAX(use.regions / COMPACTION_EDEN, 1u)};
}

bool policy_promotes_in_place(void)
{
    return policy.promotions_left > 0;
}

static u32 largest_eden(void)
{
    u32 wanted =
        MAX(MAX((u32)AMPLE_EDEN, policy.old_base / 2), (u32)machine_processors() * EDEN_PER_PROCESSOR);
    return MAX(MIN(wanted, region_counts.max / 3), (u32)LEAST_EDEN);
}

static void resize_eden(i64 pause, i64 interval, i64 work)
{
    policy.share = (policy.share + 1000 * pause / MAX(interval, 1)) / 2;
    if (policy.share > GROW_SHARE && work < LONG_PAUSE)
        policy.eden = MIN(2 * policy.eden, largest_eden());
    else if (policy.share < SHRINK_SHARE || (work > 2 * LONG_PAUSE && policy.eden > AMPLE_EDEN))
        policy.eden = MAX(policy.eden - policy.eden / 4, (u32)LEAST_EDEN);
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

void policy_note_copying(EdenUse use, YoungResult result, i64 start, i64 work)
{
    i64 end = os_nanos(), interval = end - policy.last_end;
    policy.last_end = end;
    note_parallelism(result);
    if (!was_full(use))
        return;
    policy.expected_work = work * policy.workers;
    policy.copy_reserve = regions_for(result.survived + result.promoted) + policy.workers;
    bool mostly_survived = use.small_bytes >= region_bytes(use.regions) / 2 &&
                           result.survived >= use.small_bytes / 100 * MOSTLY_PERCENT;
    policy.survived_in_a_row = mostly_survived ? policy.survived_in_a_row + use.regions : 0;
    if (policy.survived_in_a_row >= CONVINCING_SURVIVAL) {
        policy.streak = MIN(MAX(2 * policy.streak, 2u), (u32)LONGEST_STREAK);
        policy.promotions_left = policy.streak;
        return;
    }
    if (!policy.streak)
        resize_eden(end - start, interval, work);
    policy.streak = policy.promotions_left = 0;
}

void policy_note_promotion(EdenUse use, i64 end)
{
    policy.last_end = end;
    if (policy.promotions_left && was_full(use))
        policy.promotions_left--;
}

bool policy_wants_marking(u32 old_regions)
{
    return old_regions >= policy.marking_threshold || low_space_used() >= policy.metadata_threshold;
}

void policy_begin_marking(u32 old_regions)
{
    policy.marking_start = os_nanos();
    policy.old_at_start = old_regions;
}

void policy_end_marking(u32 old_before, u32 old_after)
{
    i64 now = os_nanos();
    /* Memory is traded for time only when marking would otherwise seldom rest. */
    bool busy = 4 * (now - policy.marking_start) > now - policy.last_marking_end;
    policy.last_marking_end = now;
    /* What was promoted meanwhile has mostly been marked, whether or not it replaced something else. */
    u32 unproven = MIN(old_before - MIN(policy.old_at_start, old_before), old_after / 2);
    u32 growth = (old_after - unproven) / (busy ? 1 : 2);
    set_marking_threshold(old_after, growth - MIN(unproven, growth / 2));
    /* If that little of all that was promoted is alive, it would have died in a larger eden. */
    if (policy.streak == LONGEST_STREAK && old_after < largest_eden()) {
        policy.streak = policy.promotions_left = 0;
        policy.eden = largest_eden();
    }
}

/* Compaction suspends promotion in place, and data that dies in the order of its birth needs none. */
u32 policy_sparse_percent(void)
{
    return policy.streak && region_counts.used < region_counts.max / 2 ? VERY_SPARSE_PERCENT : SPARSE_PERCENT;
}

i64 policy_stall_nanos(u32 old_regions)
{
    u32 room = region_counts.max - MIN(policy.marking_threshold, region_counts.max);
    u32 allowance = MAX(MIN(MAX(policy.marking_threshold / 2, 2u * AMPLE_EDEN), room / 3), 1u);
    u32 limit = policy.marking_threshold + allowance;
    if (old_regions <= limit)
        return 0;
    return MIN(STALL + (i64)LONGEST_STALL * (old_regions - limit) / allowance, (i64)LONGEST_STALL);
}
