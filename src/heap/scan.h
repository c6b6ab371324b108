/* scan.h: where the references in an object are. Each tracer inlines these with its own function.
 *
 * Slots come last to first, so that a tracer with a stack follows the first one first. */
#ifndef WEFT_SCAN_H
#define WEFT_SCAN_H
#include "heap/region.h"

typedef void SlotFunction(void *context, Ref *slot);

static ALWAYS_INLINE void scan_slots(Ref *first, size_t count, SlotFunction *function, void *context)
{
    for (Ref *slot = first + count; slot != first;)
        function(context, --slot);
}

/* All that a SHAPE_PLAIN object has. */
static ALWAYS_INLINE void scan_declared_fields(Object *object, const Class *cls, SlotFunction *function,
                                               void *context)
{
    const RefRun *first = cls->ref_runs;
    for (u32 run = cls->ref_run_count; run--;)
        scan_slots(&FIELD_AT(Ref, object, first[run].offset), first[run].count, function, context);
}

static inline bool is_reference_class(const Class *cls)
{
    return cls->shape >= SHAPE_SOFT_REFERENCE;
}

static inline Ref *referent_slot(Object *reference)
{
    return &FIELD_AT(Ref, reference, offsets.Reference_referent);
}

/* All but an array's elements, a reference's referent and a chunk's frames. */
static ALWAYS_INLINE void scan_fields(Object *object, const Class *cls, SlotFunction *function, void *context)
{
    if (UNLIKELY(cls->shape == SHAPE_MIRROR) && mirror_class(object))
        scan_slots(&FIELD_AT(Ref, object, cls->instance_size), mirror_class(object)->static_ref_count,
                   function, context);
    else if (UNLIKELY(is_reference_class(cls)))
        function(context, &FIELD_AT(Ref, object, offsets.Reference_discovered));
    scan_declared_fields(object, cls, function, context);
}

/* All but a chunk's frames. */
static ALWAYS_INLINE void scan_object(Object *object, const Class *cls, SlotFunction *function, void *context)
{
    if (cls->shape == SHAPE_OBJECT_ARRAY) {
        scan_slots(ARRAY_DATA(Ref, object), (size_t)array_length(object), function, context);
        return;
    }
    scan_fields(object, cls, function, context);
    if (is_reference_class(cls))
        function(context, referent_slot(object));
}

/* Long arrays are scanned in slices, to bound both a tracer's stack and the time between its polls. */
enum { SLICE_LENGTH = 512 };

/* Adjacent cards of one region. */
typedef struct CardRun {
    u32 first, count;
} CardRun;

static inline Ref card_run_start(CardRun run)
{
    return run.first * CARD_WORDS;
}

static inline Ref card_run_end(CardRun run)
{
    return (run.first + run.count) * CARD_WORDS;
}

/* Shows each object in `starts` that overlaps the cards. */
static ALWAYS_INLINE void scan_cards(const u64 *starts, CardRun run,
                                     void (*function)(void *context, Ref object, CardRun run), void *context)
{
    Ref start = card_run_start(run), end = card_run_end(run);
    u32 head = region_head(region_of(start));
    Ref first = start_at_or_before(starts, regions[head].large ? region_start(head) : start);
    if (first && first < start && first + words_in(object_size(object_at(first))) > start)
        function(context, first, run);
    for (Ref card_start = start; card_start < end; card_start += CARD_WORDS)
        for (u64 bits = starts[card_start / CARD_WORDS]; bits; bits &= bits - 1)
            function(context, card_start + (u32)__builtin_ctzll(bits), run);
}

/* The elements of an array of references that lie on the cards. */
static ALWAYS_INLINE void scan_elements_on_cards(Object *array, CardRun run, SlotFunction *function,
                                                 void *context)
{
    Ref *elements = ARRAY_DATA(Ref, array);
    Ref *first = MAX(elements, (Ref *)object_at(card_run_start(run)));
    Ref *end = MIN(elements + array_length(array), (Ref *)object_at(card_run_end(run)));
    if (first < end)
        scan_slots(first, (size_t)(end - first), function, context);
}
#endif
