#include "heap/backing.h"

#include "base/options.h"
#include "heap/collect.h"
#include "heap/eden.h"
#include "heap/host.h"
#include "heap/policy.h"
#include "heap/region.h"

#include <malloc.h>
#include <sys/mman.h>

#define HUGE_PAGE_RETRY (10 * NANOS_PER_SECOND)

enum {
    /* A program that stays within these touches only the pages that it uses. */
    LAZY_REGIONS = 1 * MB / REGION_SIZE,
    SMALL_PAGE_REGIONS = 8 * MB / REGION_SIZE,
    /* More than it takes to fault in all of a huge page's small ones. */
    SLOW_HUGE_PAGE = 3 * NANOS_PER_MILLI / 2,
    /* One for the thread, and one towards the collector's reserve. */
    PREPARED_AT_ONCE = 2,
    GIVE_BACK_BATCH = 64,
};

/* When to ask for huge pages; NO_DEADLINE while they are in use. A race only repeats some advice. */
static i64 huge_pages_from;
static i64 next_give_back;

/* It is only advice, so its failure does not matter. */
static void advise_huge_pages(int advice, i64 next_time)
{
    store_relaxed(&huge_pages_from, next_time);
    madvise(object_at(region_start(SMALL_PAGE_REGIONS)),
            region_bytes(region_counts.reserved - SMALL_PAGE_REGIONS), advice);
}

static void populate(void *argument)
{
    const RegionRun *run = argument;
    bool may_be_huge = run->start >= SMALL_PAGE_REGIONS;
    if (may_be_huge && os_nanos() >= load_relaxed(&huge_pages_from))
        advise_huge_pages(MADV_HUGEPAGE, NO_DEADLINE);
    bool timed = may_be_huge && load_relaxed(&huge_pages_from) == NO_DEADLINE;
    i64 start = timed ? os_thread_nanos() : 0;
    os_populate(object_at(region_start(run->start)), region_bytes(run->count));
    if (timed && os_thread_nanos() - start > SLOW_HUGE_PAGE)
        advise_huge_pages(MADV_NOHUGEPAGE, os_nanos() + HUGE_PAGE_RETRY);
}

static void work_on_run(Thread *self, void (*work)(void *), RegionRun run, bool leaves_backed)
{
    host_block(self, work, &run);
    mutex_lock(&heap_lock);
    regions_unreserve(run, leaves_backed);
    mutex_unlock(&heap_lock);
}

void backing_prepare(Thread *self)
{
    if (!collect_count() && eden_use().regions < LAZY_REGIONS)
        return;
    for (u32 i = 0; i < PREPARED_AT_ONCE && region_counts.spare <= policy_copy_reserve(); i++) {
        mutex_lock(&heap_lock);
        RegionRun run = regions_reserve_unbacked();
        mutex_unlock(&heap_lock);
        if (!run.count)
            return;
        work_on_run(self, populate, run, true);
    }
}

static u32 surplus_regions(void)
{
    u32 initial = regions_for(options.InitialHeapSize);
    u32 kept = MAX(eden_regions_left() + policy_copy_reserve(), initial - MIN(region_counts.used, initial));
    return region_counts.spare - MIN(kept, region_counts.spare);
}

bool backing_has_surplus(void)
{
    return surplus_regions() > MAX(eden_regions_left(), region_counts.used / 2);
}

static void discard(void *argument)
{
    regions_discard(*(const RegionRun *)argument);
}

static void give_back(Thread *self, u32 count)
{
    while (count) {
        mutex_lock(&heap_lock);
        RegionRun run = regions_reserve_last_spare(MIN(count, (u32)GIVE_BACK_BATCH));
        mutex_unlock(&heap_lock);
        if (!run.count)
            return;
        work_on_run(self, discard, run, false);
        count -= run.count;
    }
}

static void give_back_metadata(Thread *self)
{
    while (low_space_discard_some())
        host_poll(self);
}

void backing_give_back_all(Thread *self)
{
    give_back_metadata(self);
    give_back(self, surplus_regions());
}

/* The C library keeps what is freed in the middle of its arenas. Trimming locks each in turn, so it is done
 * seldom. */
static void trim_c_heap(void *unused)
{
    enum { LEAST_REST_SECONDS = 10, REST_FACTOR = 1000 };
    static i64 next_time;
    i64 start = os_nanos();
    if (start < next_time)
        return;
    if (next_time)
        malloc_trim(0);
    next_time = start + MAX(LEAST_REST_SECONDS * NANOS_PER_SECOND, REST_FACTOR * (os_nanos() - start));
}

bool backing_give_back_unneeded(Thread *self)
{
    give_back_metadata(self);
    host_block(self, trim_c_heap, NULL);
    i64 now = os_nanos();
    if (now >= next_give_back) {
        next_give_back = now + GIVE_BACK_INTERVAL;
        mutex_lock(&heap_lock);
        u32 unneeded = regions_never_needed();
        mutex_unlock(&heap_lock);
        give_back(self, MIN(unneeded, surplus_regions()));
    }
    return surplus_regions() > 0;
}
