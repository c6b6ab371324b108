#include "heap/search.h"

#include "heap/collect.h"
#include "heap/eden.h"
#include "heap/host.h"
#include "heap/region.h"

/* The most of eden that is left to the pause, and how often the search tries to catch up with the program. */
enum { SMALL_EDEN = 4 * MB, MAX_PASSES = 3 };

typedef struct SearchedRegion {
    u16 incarnation;
    Ref searched; /* up to here; 0 at first */
    VECTOR(Ref) found;
} SearchedRegion;

/* By R1, but without indexing the region, which takes a pause. Also steps over fillers. */
static Ref next_object(const Region *region, Ref from)
{
    if (from < region->indexed)
        from = region->large ? from : (Ref)bitset_next(object_starts, from, region->indexed);
    while (from < region->top && !object_at(from)->cls)
        from += object_at(from)->mark;
    return from;
}

static SearchedRegion *search_region(HeapSearch *search, u32 index)
{
    while (search->regions.count <= index)
        vector_push(&search->regions, (SearchedRegion){0});
    SearchedRegion *notes = &search->regions.items[index];
    const Region *region = &regions[index];
    if (!notes->searched || notes->incarnation != region->incarnation) {
        notes->incarnation = region->incarnation;
        notes->searched = region_start(index);
        notes->found.count = 0;
    }
    for (Ref ref = notes->searched; (ref = next_object(region, ref)) < region->top;) {
        if (search->wants(object_at(ref), search->context))
            vector_push(&notes->found, ref);
        /* Not to the top, which is the region's end while pauses are still promoting into it. */
        notes->searched = ref += words_in(object_size(object_at(ref)));
    }
    return notes;
}

/* Whether only a pause can add objects to the region. */
static bool is_settled(u32 index)
{
    mutex_lock(&heap_lock);
    bool settled = region_is_old(index) || (region_kinds[index] == REGION_YOUNG && regions[index].age);
    mutex_unlock(&heap_lock);
    return settled;
}

void heap_search_prepare(Thread *self, HeapSearch *search, const char *cause)
{
    for (u32 pass = 1; pass <= MAX_PASSES; pass++) {
        u64 pauses = collect_count();
        for (u32 index = 1; index < load_relaxed(&region_counts.limit); index++) {
            if (is_settled(index))
                search_region(search, index);
            host_poll(self);
        }
        if (eden_use().small_bytes > SMALL_EDEN)
            collect_young(self, cause);
        if (collect_count() == pauses)
            return;
    }
}

void heap_search_finish(HeapSearch *search, void (*visit)(Object *object, void *context))
{
    eden_close();
    FOR_EACH_REGION (index) {
        if (!region_has_objects(index))
            continue;
        const SearchedRegion *notes = search_region(search, index);
        VECTOR_FOR_EACH (ref, &notes->found) {
            /* A marking may have dropped it since. */
            if (*ref >= regions[index].indexed || bitset_has(object_starts, *ref))
                visit(object_at(*ref), search->context);
        }
    }
    VECTOR_FOR_EACH (notes, &search->regions)
        vector_free(&notes->found);
    vector_free(&search->regions);
}
