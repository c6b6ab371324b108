#include "heap/candidates.h"

#include "heap/host.h"
#include "heap/root_set.h"
#include "heap/scan.h"
#include "heap/thread_roots.h"

enum {
    /* How much of a region is alive. */
    SPARSE_PERCENT = 75,
    HOLLOW_PERCENT = 30,
    /* How much of the heap emptying all of them would gain. */
    WORTHWHILE_PERCENT = 10,
    URGENT_PERCENT = 30,
    WORTHWHILE_REGIONS = 8,
    /* A region that more slots refer into than this would make a pause of its own, so it is left alone. */
    MAX_INCOMING = 128 * 1024,
    WORDS_PER_OBJECT = 4, /* for estimating the cost of copying */
    /* Candidates of about the same density stay in order of address, which keeps neighbours together. */
    DENSITY_CLASSES = 8,
    SEARCH_WORDS = 16 * CARD_WORDS,
};

/* Sparsest first. Those before `next` have been dealt with. */
static VECTOR(u32) candidates;
static u32 next;
/* The search for references into them reads the handles first. Then it has got this far, and ends there. */
static u32 unsearched_handle_blocks;
static Ref search_at, search_end;
/* Of the candidates that remain. */
static size_t free_words;

static u32 free_words_of(u32 index)
{
    return REGION_WORDS - regions[index].live_words;
}

/* Which regions to take. */
typedef struct Choice {
    u32 live_percent;
    u32 sparse_markings;
} Choice;

static bool is_chosen(u32 index, Choice choice)
{
    const Region *region = &regions[index];
    return region_kinds[index] == REGION_OLD && !region->large && !region->immortal &&
           region->live_words * 100 <= REGION_WORDS * choice.live_percent &&
           region->sparse_markings >= choice.sparse_markings;
}

static size_t words_gained(Choice choice)
{
    size_t words = 0;
    FOR_EACH_REGION (index) {
        if (is_chosen(index, choice))
            words += free_words_of(index);
    }
    return words;
}

static bool gains(Choice choice, u32 percent)
{
    return words_gained(choice) / REGION_WORDS >=
           MAX(region_counts.used * percent / 100, (u32)WORTHWHILE_REGIONS);
}

static void choose(Choice choice)
{
    free_words = words_gained(choice);
    for (u32 step = 1; step <= DENSITY_CLASSES; step++) {
        FOR_EACH_REGION (index) {
            if (is_chosen(index,
                          (Choice){choice.live_percent * step / DENSITY_CLASSES, choice.sparse_markings})) {
                region_kinds[index] = REGION_CANDIDATE;
                vector_push(&candidates, index);
            }
        }
    }
    unsearched_handle_blocks = roots_handle_block_count();
    search_at = region_start(1);
    search_end = region_start(region_counts.limit);
}

void candidates_choose(Eagerness eagerness)
{
    const Choice sparse = {SPARSE_PERCENT, 0}, still_sparse = {SPARSE_PERCENT, 2},
                 hollow = {HOLLOW_PERCENT, 0};
    FOR_EACH_REGION (index) {
        if (is_chosen(index, sparse) && regions[index].sparse_markings < still_sparse.sparse_markings)
            regions[index].sparse_markings++;
    }
    if (eagerness == CHOOSE_ALL)
        choose((Choice){100, 0});
    else if (eagerness == CHOOSE_SPARSE && gains(sparse, WORTHWHILE_PERCENT))
        choose(sparse);
    else if (gains(hollow, URGENT_PERCENT))
        choose(hollow);
    else if (gains(still_sparse, WORTHWHILE_PERCENT))
        choose(still_sparse);
    if (candidates_exist())
        thread_roots_unsettle_all();
}

u32 candidates_gain(void)
{
    return (u32)(free_words / REGION_WORDS);
}

bool candidates_exist(void)
{
    return next < candidates.count;
}

static void withdraw(u32 index)
{
    if (region_kinds[index] == REGION_CANDIDATE) {
        region_kinds[index] = REGION_OLD;
        free_words -= free_words_of(index);
        vector_free(&regions[index].incoming);
    }
}

void candidates_abandon(void)
{
    while (candidates_exist())
        withdraw(candidates.items[next++]);
    vector_free(&candidates);
    next = 0;
}

static u32 holder_of(Entry entry)
{
    return region_head(region_of(word_of(entry_address(entry))));
}

static void remember(Entry entry, u32 candidate)
{
    u32 holder = holder_of(entry);
    Region *region = &regions[candidate];
    /* A young object is scanned by every collection that it survives. */
    if (holder == candidate || !region_is_old(holder) || region_kinds[candidate] != REGION_CANDIDATE)
        return;
    entry |= (u64)regions[holder].incarnation << ENTRY_OFFSET_BITS;
    if (region->incoming.count == MAX_INCOMING)
        withdraw(candidate);
    else if (!region->incoming.count || vector_last(&region->incoming) != entry)
        vector_push(&region->incoming, entry);
}

void candidates_note(Entries *noted, Entry entry, Ref target)
{
    vector_push(noted, (NotedEntry){entry, region_of(target)});
}

void candidates_remember(Entries *noted)
{
    VECTOR_FOR_EACH (note, noted)
        remember(note->entry, note->candidate);
    vector_free(noted);
}

static ALWAYS_INLINE void search_slot(void *unused, Ref *slot)
{
    Ref target = load_relaxed(slot);
    if (region_kind(target) == REGION_CANDIDATE)
        remember(slot_entry(slot), region_of(target));
}

typedef struct ChunkSearch {
    RootVisitor visitor;
    Object *chunk;
} ChunkSearch;

static void search_chunk_root(RootVisitor *visitor, Ref *root)
{
    if (region_kind(*root) == REGION_CANDIDATE)
        remember(chunk_entry(((ChunkSearch *)visitor)->chunk), region_of(*root));
}

static ALWAYS_INLINE void search_object(void *unused, Ref ref, CardRun run)
{
    Object *object = object_at(ref);
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_OBJECT_ARRAY) {
        scan_elements_on_cards(object, run, search_slot, NULL);
    } else if (ref >= card_run_start(run)) {
        scan_object(object, cls, search_slot, NULL);
        if (cls->shape == SHAPE_STACK_CHUNK) {
            heap_lock_chunk(object);
            host_visit_stack_chunk(object, &(ChunkSearch){{.visit = search_chunk_root}, object}.visitor);
            heap_end_chunk_access(object);
        }
    }
}

/* Objects that have become old since the marking need no search, and it does them no harm. */
bool candidates_search_step(void)
{
    if (!candidates_exist() || search_at == search_end)
        return false;
    if (unsearched_handle_blocks) {
        roots_search_handle_block(--unsearched_handle_blocks);
        return true;
    }
    u32 head = region_head(region_of(search_at));
    if (region_is_old(head) && region_may_hold_references(head)) {
        scan_cards(object_starts, (CardRun){search_at / CARD_WORDS, SEARCH_WORDS / CARD_WORDS}, search_object,
                   NULL);
        search_at += SEARCH_WORDS;
    } else {
        search_at = region_end(region_of(search_at));
    }
    return true;
}

/* The holder may have been emptied since, or be about to be: its objects are scanned as they are copied. */
static void take_incoming(Region *region, EntryList *slots)
{
    VECTOR_FOR_EACH (entry, &region->incoming) {
        u32 holder = holder_of(*entry);
        if (!region_is_old(holder) || regions[holder].incarnation != *entry >> ENTRY_OFFSET_BITS)
            continue;
        if (*entry & 1)
            write_barrier(entry_address(*entry));
        else
            vector_push(slots, *entry);
    }
    vector_free(&region->incoming);
}

u32 candidates_condemn(CompactionGoal goal, EntryList *slots)
{
    if (!candidates_exist() || search_at != search_end)
        return 0;
    u32 first = next, cost = 1;
    i64 missing_words = (i64)goal.gain * REGION_WORDS;
    while (candidates_exist() && cost <= goal.most_cost && missing_words > 0) {
        u32 index = candidates.items[next++];
        if (region_kinds[index] == REGION_CANDIDATE) {
            region_kinds[index] = REGION_FROM_OLD;
            region_set_cards(index, CARD_CLEAN);
            missing_words -= free_words_of(index);
            free_words -= free_words_of(index);
            cost += regions[index].incoming.count + regions[index].live_words / WORDS_PER_OBJECT;
        }
    }
    for (u32 i = first; i < next; i++)
        take_incoming(&regions[candidates.items[i]], slots);
    if (!candidates_exist())
        candidates_abandon();
    return cost;
}
