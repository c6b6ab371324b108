#include "heap/mark.h"

#include "base/os.h"
#include "heap/cards.h"
#include "heap/grey.h"
#include "heap/host.h"
#include "heap/references.h"
#include "heap/thread_roots.h"

#include <string.h>

enum {
    SHORT_ARRAY = 32,
    STEPS_PER_CLOCK_READING = 8,
    TIDY_REGIONS = 8,
    CARD_SEARCH = 64 * 1024,
};

/* The rest of a long array, and of a realm's roots. */
typedef struct GreyArray {
    Ref array;
    u32 index;
} GreyArray;

typedef struct GreyRealm {
    Realm *realm;
    u32 index;
} GreyRealm;

/* Owned by the collector's thread while it is ACTIVE, and by whoever has stopped the world. */
static struct {
    bool active;
    i64 soft_cutoff;
    bool kept_soft_references;
    VECTOR(GreyArray) arrays;
    VECTOR(GreyRealm) realms;
    u32 unread_handle_blocks;
    Discovered discovered;
    RefList pinned;
    /* Cards to scan again, and how far a pass over them has got; 0 between passes. */
    u64 *noted_cards;
    u32 noted_count, next_card;
    /* Regions from here on have no bits in `object_marks`. */
    u32 untidy_regions;
} marking;

static ALWAYS_INLINE bool is_unmarked(Ref ref)
{
    return region_kind(ref) == REGION_OLD && !bitset_has(object_marks, ref);
}

static ALWAYS_INLINE void mark(Ref ref)
{
    if (region_kind(ref) == REGION_OLD)
        grey_add(ref);
}

static ALWAYS_INLINE void mark_slot(void *unused, Ref *slot)
{
    mark(load_relaxed(slot));
}

static ALWAYS_INLINE void mark_realm(Realm *realm)
{
    if (UNLIKELY(!realm->marked)) {
        realm->marked = true;
        vector_push(&marking.realms, (GreyRealm){realm, 0});
    }
}

static void visit_root(RootVisitor *visitor, Ref *root)
{
    mark(load_relaxed(root));
}

static void visit_realm(RootVisitor *visitor, Realm *realm)
{
    mark_realm(realm);
}

static RootVisitor marker = {visit_root, visit_realm};

/* A young reference keeps its referent, since it will have moved by the time that references are settled. */
static void scan_referent(Object *reference, const Class *cls)
{
    Ref referent = load_relaxed(referent_slot(reference));
    if (!is_unmarked(referent) ||
        (!heap_is_young(word_of(reference)) &&
         reference_discover(&marking.discovered, reference, cls, marking.soft_cutoff)))
        return;
    marking.kept_soft_references |= cls->shape == SHAPE_SOFT_REFERENCE;
    mark(referent);
}

static NOINLINE void scan_special(Object *object, const Class *cls)
{
    scan_fields(object, cls, mark_slot, NULL);
    if (is_reference_class(cls)) {
        scan_referent(object, cls);
    } else if (cls->shape == SHAPE_MIRROR && mirror_class(object)) {
        mark_realm(mirror_class(object)->realm);
    } else if (cls->shape == SHAPE_LOADER) {
        Realm *realm = load_acquire(&FIELD_AT(Realm *, object, offsets.ClassLoader_vm_realm));
        if (realm)
            mark_realm(realm);
    } else if (cls->shape == SHAPE_STACK_CHUNK) {
        heap_lock_chunk(object);
        host_visit_stack_chunk(object, &marker);
        heap_end_chunk_access(object);
    }
}

static ALWAYS_INLINE void scan_instance(Object *object, const Class *cls)
{
    if (LIKELY(cls->shape == SHAPE_PLAIN))
        scan_declared_fields(object, cls, mark_slot, NULL);
    else if (cls->shape != SHAPE_PRIMITIVE_ARRAY)
        scan_special(object, cls);
}

static ALWAYS_INLINE void scan_slice(GreyArray grey)
{
    Object *array = object_at(grey.array);
    u32 left = (u32)array_length(array) - grey.index, count = MIN(left, (u32)SLICE_LENGTH);
    if (left > count)
        vector_push(&marking.arrays, (GreyArray){grey.array, grey.index + count});
    scan_slots(ARRAY_DATA(Ref, array) + grey.index, count, mark_slot, NULL);
}

static void scan_some_objects(void)
{
    Ref batch[GREY_BATCH];
    for (u32 i = 0, count = grey_take(batch); i < count; i++) {
        Object *object = object_at(batch[i]);
        const Class *cls = class_of(object);
        regions[region_of(batch[i])].live_words += words_in(object_size_as(object, cls));
        mark_realm(cls->realm);
        if (cls->shape != SHAPE_OBJECT_ARRAY)
            scan_instance(object, cls);
        else if (array_length(object) <= SHORT_ARRAY)
            scan_slice((GreyArray){batch[i], 0});
        else
            vector_push(&marking.arrays, (GreyArray){batch[i], 0});
    }
}

/* A root that is added later, or refers to a young object, comes through roots_forget_old. */
static void scan_some_of_a_realm(void)
{
    GreyRealm grey = vector_pop(&marking.realms);
    Realm *realm = grey.realm;
    mutex_lock(&realm->lock);
    u32 end = MIN(realm->roots.count, grey.index + SLICE_LENGTH);
    for (u32 i = grey.index; i < end; i++)
        mark_slot(NULL, realm->roots.items[i]);
    if (end < realm->roots.count)
        vector_push(&marking.realms, (GreyRealm){realm, end});
    mutex_unlock(&realm->lock);
}

/* Most of what a card refers to was marked when it was first scanned. */
static ALWAYS_INLINE void mark_slot_again(void *unused, Ref *slot)
{
    Ref ref = load_relaxed(slot);
    if (is_unmarked(ref))
        grey_add(ref);
}

static ALWAYS_INLINE void scan_again(void *unused, Ref ref, CardRun run)
{
    Object *object = object_at(ref);
    const Class *cls = class_of(object);
    if (cls->shape == SHAPE_OBJECT_ARRAY)
        scan_elements_on_cards(object, run, mark_slot_again, NULL);
    else if (cls->shape == SHAPE_PLAIN)
        scan_declared_fields(object, cls, mark_slot_again, NULL);
    else
        scan_instance(object, cls);
}

static void scan_some_cards(void)
{
    u32 limit = region_counts.limit * REGION_CARDS;
    u32 card = marking.next_card, end = MIN(card + CARD_SEARCH, limit);
    for (u32 done = 0;
         done < MAX_CARD_RUN && (card = (u32)bitset_next(marking.noted_cards, card, end)) < end;) {
        CardRun run = {card, 0};
        do {
            bitset_remove(marking.noted_cards, card++);
            run.count++;
        } while (card % MAX_CARD_RUN && bitset_has(marking.noted_cards, card));
        scan_cards(object_marks, run, scan_again, NULL);
        marking.noted_count -= run.count;
        done += run.count;
    }
    marking.next_card = card < limit && marking.noted_count ? card : 0;
}

bool marking_step(void)
{
    /* Objects come late, so that their regions gather more of them. */
    if (marking.arrays.count)
        scan_slice(vector_pop(&marking.arrays));
    else if (marking.realms.count)
        scan_some_of_a_realm();
    else if (marking.unread_handle_blocks)
        roots_visit_handle_block(--marking.unread_handle_blocks, &marker);
    else if (!grey_is_empty() && !marking.next_card)
        scan_some_objects();
    else if (marking.noted_count)
        scan_some_cards();
    else
        return false;
    return true;
}

void marking_note_cards(CardRun run)
{
    for (u32 card = run.first; card < run.first + run.count; card++) {
        marking.noted_count += !bitset_has(marking.noted_cards, card);
        bitset_add(marking.noted_cards, card);
    }
}

bool marking_tidy_step(void)
{
    if (!marking.untidy_regions || marking.active)
        return false;
    for (u32 done = 0; done < TIDY_REGIONS && marking.untidy_regions; done++) {
        u32 index = --marking.untidy_regions;
        /* Looking first leaves untouched pages so. */
        if (bitset_next(object_marks, region_start(index), region_end(index)) < region_end(index))
            memset(object_marks + (size_t)index * REGION_CARDS, 0, REGION_CARDS * sizeof(u64));
    }
    return true;
}

static void mark_immortals(void)
{
    for (u32 index = 1; index < region_counts.limit && regions[index].immortal; index++) {
        region_index(index, region_end(index));
        FOR_EACH_START (ref, object_starts, region_start(index), region_end(index))
            mark(ref);
    }
}

void marking_begin(i64 soft_cutoff)
{
    while (marking_tidy_step())
        ;
    if (!marking.noted_cards) {
        marking.noted_cards = regions_reserve_table(REGION_CARDS / 8);
        grey_init();
    }
    marking.active = true;
    marking.soft_cutoff = soft_cutoff;
    marking.kept_soft_references = false;
    marking.unread_handle_blocks = roots_handle_block_count();
    FOR_EACH_REGION (index)
        regions[index].live_words = 0;
    for (Realm *realm = realms; realm; realm = realm->next) {
        realm->marked = false;
        if (realm->permanent)
            mark_realm(realm);
    }
    mark_immortals();
    host_marking_begins();
    roots_forget_old(&marker);
}

void marking_abandon(void)
{
    if (marking.noted_count)
        memset(marking.noted_cards, 0, (size_t)region_counts.limit * REGION_CARDS / 8);
    marking.noted_count = marking.next_card = 0;
    for (Ref batch[GREY_BATCH]; !grey_is_empty();)
        grey_take(batch);
    vector_free(&marking.arrays);
    vector_free(&marking.realms);
    references_forget(&marking.discovered);
    marking.untidy_regions = region_counts.limit;
    marking.active = false;
}

bool marking_is_active(void)
{
    return marking.active;
}

RootVisitor *marking_visitor(void)
{
    return marking.active ? &marker : NULL;
}

static void mark_from_young_objects(void)
{
    FOR_EACH_REGION (index) {
        if (region_kinds[index] != REGION_YOUNG)
            continue;
        FOR_EACH_START (ref, object_starts, region_start(index), region_end(index)) {
            Object *object = object_at(ref);
            const Class *cls = class_of(object);
            mark_realm(cls->realm);
            if (cls->shape == SHAPE_OBJECT_ARRAY)
                scan_object(object, cls, mark_slot, NULL);
            else
                scan_instance(object, cls);
        }
    }
}

static bool mark_until(i64 deadline)
{
    for (u32 steps = 0; marking_step(); steps++)
        if (steps % STEPS_PER_CLOCK_READING == 0 && os_nanos() > deadline)
            return false;
    return true;
}

bool marking_try_to_complete(i64 deadline)
{
    thread_roots_find_pinned(&marking.pinned);
    VECTOR_FOR_EACH (object, &marking.pinned)
        mark(*object);
    thread_roots_visit_all(&marker);
    roots_visit_handles(&marker, true);
    mark_from_young_objects();
    return mark_until(deadline);
}

static bool survives(Ref *root)
{
    return !is_unmarked(*root);
}

static void mark_everything(void)
{
    mark_until(NO_DEADLINE);
}

/* Leaves the region as it should be once the bitmaps have changed places. */
static void conclude_region(u32 index)
{
    Region *region = &regions[index];
    size_t first_card = (size_t)index * REGION_CARDS;
    if (region_kinds[index] == REGION_YOUNG) {
        memcpy(object_marks + first_card, object_starts + first_card, REGION_CARDS * sizeof(u64));
    } else if (region_kinds[index] == REGION_OLD) {
        region->indexed = region->live_words ? region->top : region_start(index);
        if (!region->live_words)
            region_free(index);
    }
}

static bool is_live(Ref object)
{
    return survives(&object);
}

MarkingResult marking_finish(void)
{
    references_process(&marking.discovered, &(Tracer){&marker, survives, mark_everything}, false);
    host_marking_ends(is_live);
    FOR_EACH_REGION (index)
        conclude_region(index);
    u64 *stale = object_starts;
    object_starts = object_marks;
    object_marks = stale;
    marking_abandon();
    return (MarkingResult){marking.kept_soft_references, &marking.pinned};
}

void heap_lock_chunk(Object *chunk)
{
    for (u32 spins = 0; load_relaxed(&chunk->lock) || exchange(&chunk->lock, 1);)
        os_spin(&spins);
}
