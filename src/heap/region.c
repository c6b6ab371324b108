#include "heap/region.h"

#include "base/machine.h"
#include "base/os.h"
#include "heap/shadow.h"

#include <string.h>
#include <sys/mman.h>

#define HUGE_PAGE_SIZE (2 * MB)

enum {
    /* Large objects never move, so there is more address space than heap for them to find a gap in. */
    ADDRESS_SPACE_FACTOR = 4,
    SET_WORDS = (MAX_REGIONS + 63) / 64,
    OVERDRAFT = 4,
    POISON = 0xDB,
};

u8 *heap_base;
Mutex heap_lock = {.rank = RANK_HEAP};
u8 region_kinds[MAX_REGIONS + 1];
Region *regions;
u64 *object_starts, *object_marks, *object_greys;
RegionCounts region_counts;

/* Free regions below the limit: all of them, and those that are backed by memory. */
static u64 free_set[SET_WORDS], spare_set[SET_WORDS];
/* Regions that held something before they were last taken. */
static u64 soiled_set[SET_WORDS];
static u32 least_spare;
/* The first two take turns as `object_starts` and `object_marks`. */
static u64 *bitmaps[3];

static bool reserve_heap(u32 count)
{
    /* The slack at the end lets a copy read a little too far. */
    u8 *start = os_reserve(CARD_TABLE_SIZE + region_bytes(count + 1) + HUGE_PAGE_SIZE);
    if (!start)
        return false;
    heap_base = (u8 *)ALIGN_UP((uintptr_t)start + CARD_TABLE_SIZE, HUGE_PAGE_SIZE);
    region_counts.reserved = count;
    return mprotect(heap_base, REGION_SIZE, PROT_NONE) == 0;
}

bool regions_init(size_t max_size)
{
    u32 max = MIN(regions_for(max_size), MAX_REGIONS - 1u);
    region_counts.max = max;
    region_counts.limit = 1;
    u32 generous = MIN(max * ADDRESS_SPACE_FACTOR, (u32)MAX_REGIONS);
    bool affordable = region_bytes(generous) <= machine_address_space() / 2;
    if (!(affordable && reserve_heap(generous)) && !reserve_heap(max + 1))
        return false;
    size_t bitmap_words = (size_t)region_counts.reserved * REGION_CARDS;
    u64 *tables =
        os_reserve(COUNT_OF(bitmaps) * bitmap_words * sizeof(u64) + region_counts.reserved * sizeof(Region));
    if (!tables)
        return false;
    for (u32 i = 0; i < COUNT_OF(bitmaps); i++, tables += bitmap_words)
        bitmaps[i] = tables;
    object_starts = bitmaps[0];
    object_marks = bitmaps[1];
    object_greys = bitmaps[2];
    regions = (Region *)tables;
    return true;
}

void regions_start_small(void)
{
    size_t start = region_bytes(region_counts.limit);
    size_t end =
        MIN(ALIGN_UP(start + HUGE_PAGE_SIZE / 2, HUGE_PAGE_SIZE), region_bytes(region_counts.reserved));
    madvise(heap_base + start, end - start, MADV_NOHUGEPAGE);
}

void *regions_reserve_table(size_t bytes_per_region)
{
    void *table = os_reserve(region_counts.reserved * bytes_per_region);
    VM_REQUIRE(table, "no address space for the collector's tables");
    return table;
}

/* The lowest run of `count` members of the set. A run that reaches the limit goes on into unused space. */
static u32 find_run(const u64 *set, u32 count, bool beyond_limit)
{
    u32 limit = region_counts.limit;
    for (u32 start = (u32)bitset_next(set, 1, limit);;) {
        u32 end = start;
        while (end < limit && end - start < count && bitset_has(set, end))
            end++;
        if (end - start == count)
            return start;
        if (end == limit)
            return beyond_limit && count <= region_counts.reserved - start ? start : NO_REGION;
        start = (u32)bitset_next(set, end, limit);
    }
}

static u32 find_free(u32 count, u32 most_used)
{
    if ((u64)count + region_counts.used > most_used)
        return NO_REGION;
    u32 start = count <= region_counts.spare ? find_run(spare_set, count, false) : NO_REGION;
    return start ? start : find_run(free_set, count, true);
}

bool regions_can_take(u32 count)
{
    return find_free(count, region_counts.max) != NO_REGION;
}

static void reserve_region(u32 index)
{
    bool spare = bitset_has(spare_set, index);
    region_counts.spare -= spare;
    least_spare = MIN(least_spare, region_counts.spare);
    bitset_set(soiled_set, index, spare);
    bitset_remove(spare_set, index);
    bitset_remove(free_set, index);
    region_kinds[index] = REGION_RESERVED;
}

static u32 take(u32 count, u32 most_used)
{
    u32 start = find_free(count, most_used);
    if (!start)
        return NO_REGION;
    for (u32 index = start; index < start + count; index++)
        reserve_region(index);
    regions[start] = (Region){.top = region_start(start),
                              .indexed = region_start(start),
                              .span = count,
                              .incarnation = regions[start].incarnation};
    region_counts.used += count;
    region_counts.limit = MAX(region_counts.limit, start + count);
    return start;
}

u32 regions_take(u32 count)
{
    return take(count, region_counts.max);
}

u32 regions_overdraw(void)
{
    return take(1, region_counts.max + OVERDRAFT);
}

bool region_is_fresh(u32 index)
{
    return !bitset_has(soiled_set, index);
}

void region_open(u32 index, RegionKind kind)
{
    u32 span = regions[index].span;
    for (u32 distance = 1; distance < span; distance++) {
        regions[index + distance].span = distance;
        region_kinds[index + distance] = REGION_TAIL;
    }
    region_kinds[index] = kind;
    region_set_cards(index, kind == REGION_YOUNG ? CARD_DIRTY : CARD_CLEAN);
}

void region_set_cards(u32 index, u8 value)
{
    if (region_may_hold_references(index))
        memset(region_cards(index), value, (size_t)regions[index].span * REGION_CARDS);
}

void region_forget_objects(u32 index)
{
    Region *region = &regions[index];
    Ref start = region_start(index);
    u32 indexed_words = region->large ? region->indexed > start : region->indexed - start;
    memset(&object_starts[start / CARD_WORDS], 0, bitset_words(indexed_words) * sizeof(u64));
    region->indexed = region->top;
    region->incarnation++;
}

void region_free(u32 index)
{
    Region *region = &regions[index];
    region_forget_objects(index);
    if (DEBUG_BUILD)
        memset(object_at(region_start(index)), POISON,
               (size_t)(MIN(region->top, region_end(index)) - region_start(index)) << REF_SHIFT);
    regions_unreserve((RegionRun){index, region->span}, true);
    region_counts.used -= region->span;
}

u32 regions_never_needed(void)
{
    u32 count = least_spare;
    least_spare = region_counts.spare;
    return count;
}

/* The lowest, since allocation prefers those. */
RegionRun regions_reserve_unbacked(void)
{
    u32 index = region_counts.limit;
    if (region_counts.used + region_counts.spare >= region_counts.max)
        return (RegionRun){0};
    for (u32 word = 0; word < bitset_words(region_counts.limit); word++) {
        u64 unbacked = free_set[word] & ~spare_set[word];
        if (unbacked) {
            index = word * 64 + (u32)__builtin_ctzll(unbacked);
            break;
        }
    }
    if (index == region_counts.reserved)
        return (RegionRun){0};
    reserve_region(index);
    region_counts.limit = MAX(region_counts.limit, index + 1);
    return (RegionRun){index, 1};
}

RegionRun regions_reserve_last_spare(u32 most)
{
    RegionRun run = {region_counts.limit, 0};
    if (!region_counts.spare)
        return run;
    while (!bitset_has(spare_set, run.start - 1))
        run.start--;
    for (; run.count < most && bitset_has(spare_set, run.start - 1); run.count++)
        reserve_region(--run.start);
    return run;
}

void regions_unreserve(RegionRun run, bool backed)
{
    for (u32 index = run.start; index < run.start + run.count; index++) {
        region_kinds[index] = REGION_FREE;
        bitset_add(free_set, index);
        bitset_set(spare_set, index, backed);
    }
    region_counts.spare += backed ? run.count : 0;
}

size_t heap_reserved_size(void)
{
    return region_bytes(region_counts.reserved);
}

void regions_discard(RegionRun run)
{
    if (heap_shadow)
        shadow_discard(region_start(run.start), region_start(run.start + run.count));
    os_discard(object_at(region_start(run.start)), region_bytes(run.count));
    size_t bitmap_bytes = REGION_CARDS * sizeof(u64);
    if (bitmap_bytes % os_page_size() == 0)
        for (u32 i = 0; i < COUNT_OF(bitmaps); i++)
            os_discard(bitmaps[i] + (size_t)run.start * REGION_CARDS, run.count * bitmap_bytes);
}

void region_index(u32 index, Ref end)
{
    Region *region = &regions[index];
    u64 *starts = object_starts;
    Ref ref = region->indexed;
    for (end = MIN(end, region->top); ref < end;) {
        const Object *object = object_at(ref);
        if (object->cls)
            bitset_add(starts, ref);
        ref += object->cls ? words_in(object_size(object)) : object->mark;
    }
    region->indexed = ref;
}

Ref object_containing(Ref word)
{
    u32 index = region_head(region_of(word));
    if (!region_has_objects(index) || word >= regions[index].top)
        return 0;
    if (regions[index].large)
        return region_start(index);
    region_index(index, word + 1);
    Ref start = start_at_or_before(object_starts, word);
    return start && word - start < words_in(object_size(object_at(start))) ? start : 0;
}
