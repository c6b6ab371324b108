#include "heap/young.h"

#include "heap/cards.h"
#include "heap/evacuate.h"
#include "heap/mark.h"
#include "heap/thread_roots.h"
#include "heap/workers.h"

enum {
    /* A large array of primitives costs nothing to keep young, where it is freed as soon as it dies;
     * but the cards that refer to it stay dirty meanwhile. */
    LARGE_PRIMITIVE_TENURE = 8,
    /* Enough tasks for their prefetches to overlap. */
    BACKLOG = 64,
    RUNS_PER_CLAIM = 32,
    SLOTS_PER_CLAIM = 256,
    CARD_LOOKAHEAD = 4,
};

static Evacuator evacuators[MAX_WORKERS];

/* What the workers of a collection start from. The vectors keep their memory from one to the next. */
static struct {
    bool young_only;
    RefList pinned;
    UnsettledThreads threads;
    CardRuns cards;
    EntryList slots;
    /* The first of each kind that no worker has claimed. */
    u32 next_thread, next_run, next_slot;
} work;

static VECTOR(u32) condemned;

static void take_dirty_cards(void)
{
    cards_take_dirty(&work.cards);
    if (marking_is_active())
        VECTOR_FOR_EACH (run, &work.cards)
            marking_note_cards(*run);
}

static void condemn_regions(u32 first_newest)
{
    condemned.count = 0;
    FOR_EACH_REGION (index) {
        if (region_kinds[index] == REGION_YOUNG)
            region_kinds[index] = regions[index].age                      ? REGION_FROM_SURVIVORS
                                  : regions[index].serial >= first_newest ? REGION_FROM_NEWEST
                                                                          : REGION_FROM_EDEN;
        if (region_kinds[index] > REGION_YOUNG)
            vector_push(&condemned, index);
    }
}

static void drain_if_backed_up(Evacuator *evacuator)
{
    if (evacuator_backlog(evacuator) >= BACKLOG)
        evacuate_drain(evacuator);
}

static void evacuate_from_cards(Evacuator *evacuator)
{
    for (u32 first; (first = fetch_add(&work.next_run, RUNS_PER_CLAIM)) < work.cards.count;) {
        for (u32 i = first; i < MIN(first + RUNS_PER_CLAIM, work.cards.count); i++) {
            if (i + CARD_LOOKAHEAD < work.cards.count) {
                CardRun coming = work.cards.items[i + CARD_LOOKAHEAD];
                __builtin_prefetch(&object_starts[coming.first]);
                __builtin_prefetch(object_at(card_run_start(coming)));
            }
            evacuate_cards(evacuator, work.cards.items[i]);
            drain_if_backed_up(evacuator);
        }
    }
}

static void evacuate_from_slots(Evacuator *evacuator)
{
    for (u32 first; (first = fetch_add(&work.next_slot, SLOTS_PER_CLAIM)) < work.slots.count;) {
        for (u32 i = first; i < MIN(first + SLOTS_PER_CLAIM, work.slots.count); i++)
            evacuate_entry(evacuator, work.slots.items[i]);
        evacuate_drain(evacuator);
    }
}

static void run_worker(u32 worker)
{
    Evacuator *evacuator = &evacuators[worker];
    if (worker == 0)
        roots_visit_global(&evacuator->visitor, work.young_only ? ROOTS_OF_YOUNG : ROOTS_OF_CANDIDATES);
    for (u32 thread; (thread = fetch_add(&work.next_thread, 1)) < work.threads.count;) {
        thread_roots_visit_movable(work.threads.items[thread], &evacuator->visitor);
        drain_if_backed_up(evacuator);
    }
    evacuate_from_cards(evacuator);
    evacuate_from_slots(evacuator);
    if (evacuator->parallel)
        evacuate_finish_together(evacuator);
    else
        evacuate_drain(evacuator);
}

static void drain_first_worker(void)
{
    evacuate_drain(&evacuators[0]);
}

/* False if the workers were short of processors. */
static bool trace(u32 workers)
{
    bool had_processors = true;
    Evacuator *first = &evacuators[0];
    for (u32 i = 0; i < workers; i++)
        evacuator_begin(&evacuators[i], workers > 1);
    VECTOR_FOR_EACH (object, &work.pinned)
        evacuate_pin(first, *object);
    work.next_thread = work.next_run = work.next_slot = 0;
    if (workers > 1)
        had_processors = workers_run(workers, run_worker);
    else
        run_worker(0);

    first->parallel = false;
    for (u32 i = 1; i < workers; i++)
        references_merge(&first->discovered, &evacuators[i].discovered);
    references_process(&first->discovered, &(Tracer){&first->visitor, evacuate_survives, drain_first_worker},
                       work.young_only);
    return had_processors;
}

/* From now on the kept objects are all that their regions hold. */
static void retain_kept(RefList *kept)
{
    while (kept->count) {
        Ref object = vector_pop(kept);
        u32 index = region_of(object);
        if (!regions[index].retained)
            region_forget_objects(index);
        regions[index].retained = true;
        bitset_add(object_starts, object);
        evacuate_release_kept(object);
    }
}

/* Pinned objects are few, so their region stays young: the next collection can probably free it. */
static bool stays_young(const Region *region)
{
    return !region->large || (!region->holds_references && region->age < LARGE_PRIMITIVE_TENURE);
}

static void release_condemned(void)
{
    VECTOR_FOR_EACH (index, &condemned) {
        Region *region = &regions[*index];
        if (!region->retained) {
            region_free(*index);
            continue;
        }
        region->retained = false;
        region->age += region->age < UINT8_MAX;
        region_kinds[*index] =
            region_kinds[*index] != REGION_FROM_OLD && stays_young(region) ? REGION_YOUNG : REGION_OLD;
    }
}

static u32 count_young_regions(void)
{
    u32 count = 0;
    FOR_EACH_REGION (index) {
        if (region_kinds[index] == REGION_YOUNG)
            count += regions[index].span;
    }
    return count;
}

static size_t bytes_copied_from(const Evacuator *evacuator, RegionKind kind)
{
    return evacuator->copied_words[kind - FIRST_CONDEMNED] << REF_SHIFT;
}

YoungResult young_collect(YoungPlan plan)
{
    YoungResult result = {.compacted = candidates_condemn(plan.compaction, &work.slots)};
    work.young_only = !result.compacted;
    condemn_regions(plan.first_newest);
    thread_roots_find_unsettled(&work.threads, &work.pinned);
    take_dirty_cards();
    VECTOR_FOR_EACH (run, &work.cards)
        region_index(region_head(region_of(card_run_start(*run))), card_run_end(*run));

    result.lacked_processors = !trace(plan.workers);

    for (Evacuator *evacuator = evacuators; evacuator < evacuators + plan.workers; evacuator++) {
        evacuator_end(evacuator);
        retain_kept(&evacuator->kept);
        result.spared += bytes_copied_from(evacuator, REGION_FROM_NEWEST);
        result.promoted_early += bytes_copied_from(evacuator, REGION_FROM_EDEN);
        result.promoted_late += bytes_copied_from(evacuator, REGION_FROM_SURVIVORS);
        result.moved += bytes_copied_from(evacuator, REGION_FROM_OLD);
        result.out_of_room |= evacuator->out_of_room;
    }
    release_condemned();
    for (u32 i = 0; i < plan.workers; i++)
        candidates_remember(&evacuators[i].remembered);
    vector_free(&work.slots);
    roots_forget_old(marking_visitor());
    result.young_regions = count_young_regions();
    return result;
}

void young_promote_in_place(void)
{
    VM_ASSERT(!candidates_exist(), "references into candidates would be lost");
    take_dirty_cards();
    FOR_EACH_REGION (index) {
        if (region_kinds[index] == REGION_YOUNG) {
            region_kinds[index] = REGION_OLD;
            region_set_cards(index, CARD_CLEAN);
        }
    }
    roots_forget_old(marking_visitor());
}

void young_drop_promotion_spaces(void)
{
    for (u32 i = 0; i < MAX_WORKERS; i++)
        evacuator_drop_old_space(&evacuators[i]);
}
