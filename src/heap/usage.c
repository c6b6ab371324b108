#include "heap/usage.h"

#include "base/activity.h"
#include "base/options.h"
#include "base/os.h"
#include "heap/collect.h"
#include "heap/eden.h"
#include "heap/host.h"
#include "heap/region.h"

#include <limits.h>

/* A reader that falls further behind misses pauses, so that it cannot exhaust the C heap. */
enum { MAX_RECORDS = 1 << 16 };

/* Changed with the world stopped. A generation only shrinks in a pause, so that is when peaks are noted. */
static CollectorTotals totals[GENERATION_COUNT];
static HeapUsage before_pause[GENERATION_COUNT];
static size_t peaks[GENERATION_COUNT];
static u32 pauses;
static PauseRecords records; /* also emptied by their reader, whom no pause interrupts */

static bool anyone_has_waited, is_recorded[GENERATION_COUNT];

HeapUsage heap_usage(void)
{
    size_t max = region_bytes(region_counts.max), used = MIN(region_bytes(region_counts.used), max);
    size_t committed =
        MAX(used + region_bytes(MAX(region_counts.spare, eden_regions_left())), options.InitialHeapSize);
    return (HeapUsage){used - MIN(eden_unused_bytes(), used), MIN(committed, max), max};
}

HeapUsage heap_generation_usage(Generation generation)
{
    HeapUsage all = heap_usage();
    size_t old = MIN(region_bytes(collect_old_regions()), all.used);
    return generation == GENERATION_OLD ? (HeapUsage){old, old, all.max}
                                        : (HeapUsage){all.used - old, all.committed - old, all.max};
}

size_t heap_generation_peak(Generation generation)
{
    return MAX(peaks[generation], heap_generation_usage(generation).used);
}

void heap_reset_peak(Generation generation)
{
    peaks[generation] = 0;
}

CollectorTotals heap_collector_totals(Generation generation)
{
    return totals[generation];
}

void heap_record_pauses(Generation collector, bool is_wanted)
{
    store_relaxed(&is_recorded[collector], is_wanted);
}

PauseRecords heap_take_pause_records(void)
{
    PauseRecords taken = records;
    records = (PauseRecords){0};
    return taken;
}

void usage_begin_pause(void)
{
    for (Generation generation = 0; generation < GENERATION_COUNT; generation++) {
        before_pause[generation] = heap_generation_usage(generation);
        peaks[generation] = heap_generation_peak(generation);
    }
}

void usage_end_pause(Generation collector, const char *cause, i64 start, i64 end)
{
    CollectorTotals *total = &totals[collector];
    total->count++;
    total->nanos += end - start;
    total->last_start = start;
    total->last_end = end;
    total->last_cause = cause;
    for (Generation generation = 0; generation < GENERATION_COUNT; generation++) {
        total->before[generation] = before_pause[generation];
        total->after[generation] = heap_generation_usage(generation);
    }
    if (is_recorded[collector] && records.count < MAX_RECORDS)
        vector_push(&records, (PauseRecord){collector, *total});
    store_release(&pauses, pauses + 1);
}

void usage_announce(void)
{
    activity_note();
    if (load_relaxed(&anyone_has_waited))
        futex_wake(&pauses, INT_MAX);
}

static void wait_for_pause(void *seen)
{
    while (load_acquire(&pauses) == *(u32 *)seen)
        futex_wait(&pauses, *(u32 *)seen, NO_DEADLINE);
}

void heap_await_collection(Thread *self, u32 *seen)
{
    store_relaxed(&anyone_has_waited, true);
    host_block(self, wait_for_pause, seen);
    *seen = pauses;
}

void heap_for_each_object(void (*visit)(Object *object, void *context), void *context)
{
    eden_close();
    FOR_EACH_REGION (index) {
        if (!region_has_objects(index))
            continue;
        region_index(index, region_end(index));
        FOR_EACH_START (ref, object_starts, region_start(index), region_end(index))
            visit(object_at(ref), context);
    }
}
