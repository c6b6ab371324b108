#include "heap/thread_roots.h"

#include "heap/host.h"
#include "heap/region.h"

#include <string.h>

/* Never 0, which is a thread that has run. Changed with the world stopped. */
static u32 epoch = 1;

void thread_roots_unsettle_all(void)
{
    epoch = epoch + 1 ?: 1;
}

typedef struct PinSearch {
    RefList *pinned;
    RegionKind least_kind;
    bool has_found_movable;
} PinSearch;

static void pin_object_around(PinSearch *search, uintptr_t address)
{
    if (address - (uintptr_t)heap_base >= region_bytes(region_counts.limit))
        return;
    Ref word = word_of((const void *)address);
    RegionKind kind = region_kinds[region_head(region_of(word))];
    Ref object = kind < MIN(search->least_kind, REGION_CANDIDATE) ? 0 : object_containing(word);
    search->has_found_movable |= object && kind >= REGION_CANDIDATE;
    if (object && kind >= search->least_kind)
        vector_push(search->pinned, object);
}

static void pin_ambiguous(void *search, uintptr_t word)
{
    pin_object_around(search, word);
    /* It may be the end of a loop over the object before. */
    if (word % OBJECT_ALIGNMENT == 0)
        pin_object_around(search, word - 1);
}

static int compare_refs(const void *left, const void *right)
{
    Ref a = *(const Ref *)left, b = *(const Ref *)right;
    return (a > b) - (a < b);
}

static void sort_distinct(RefList *list)
{
    if (!list->count)
        return;
    qsort(list->items, list->count, sizeof(Ref), compare_refs);
    u32 distinct = 1;
    for (u32 i = 1; i < list->count; i++)
        if (list->items[i] != list->items[distinct - 1])
            list->items[distinct++] = list->items[i];
    list->count = distinct;
}

void thread_roots_find_pinned(RefList *pinned)
{
    pinned->count = 0;
    for (u32 i = 0; i < host_thread_count(); i++)
        host_visit_ambiguous_roots(host_thread_at(i), pin_ambiguous, &(PinSearch){pinned, REGION_OLD, false});
    sort_distinct(pinned);
}

void thread_roots_visit_all(RootVisitor *visitor)
{
    for (u32 i = 0; i < host_thread_count(); i++)
        host_visit_thread(host_thread_at(i), visitor);
}

void thread_roots_find_unsettled(UnsettledThreads *unsettled, RefList *pinned)
{
    unsettled->count = pinned->count = 0;
    for (u32 i = 0; i < host_thread_count(); i++) {
        Thread *thread = host_thread_at(i);
        if (thread_tlab(thread)->settled_in == epoch)
            continue;
        PinSearch search = {pinned, REGION_YOUNG, false};
        host_visit_ambiguous_roots(thread, pin_ambiguous, &search);
        thread_tlab(thread)->settled_in = search.has_found_movable ? 0 : epoch;
        vector_push(unsettled, thread);
    }
    sort_distinct(pinned);
}

typedef struct Sieve {
    RootVisitor visitor;
    RootVisitor *next;
    Tlab *tlab;
} Sieve;

static void pass_if_movable(RootVisitor *visitor, Ref *root)
{
    const Sieve *sieve = (const Sieve *)visitor;
    Ref ref;
    memcpy(&ref, root, sizeof ref);
    if (region_kind(ref) < REGION_CANDIDATE)
        return;
    sieve->tlab->settled_in = 0;
    sieve->next->visit(sieve->next, root);
}

void thread_roots_visit_movable(Thread *thread, RootVisitor *visitor)
{
    host_visit_thread(thread, &(Sieve){{.visit = pass_if_movable}, visitor, thread_tlab(thread)}.visitor);
}
