#include "heap/references.h"

#include "base/os.h"
#include "heap/host.h"
#include "heap/scan.h"
#include "heap/shadow.h"

#include <limits.h>

/* An unused soft reference lasts this long for each megabyte by which the heap could still grow. */
enum { SOFT_MILLIS_PER_FREE_MB = 1000 };

bool references_are_held;

static Ref pending;
static i64 soft_clock;

/* An active FinalReference has no `next`. Unlike the others it keeps its referent when it goes inactive. */
static Ref *next_slot(Object *reference)
{
    return &FIELD_AT(Ref, reference, offsets.Reference_next);
}

bool reference_discover(Discovered *discovered, Object *reference, const Class *cls, i64 soft_cutoff)
{
    if (references_are_held)
        return false;
    if (cls->shape == SHAPE_SOFT_REFERENCE &&
        load_relaxed(&FIELD_AT(i64, reference, offsets.SoftReference_timestamp)) >= soft_cutoff)
        return false;
    if (cls->shape == SHAPE_FINAL_REFERENCE && load_relaxed(next_slot(reference)))
        return false;
    vector_push(cls->shape == SHAPE_FINAL_REFERENCE     ? &discovered->final
                : cls->shape == SHAPE_PHANTOM_REFERENCE ? &discovered->phantom
                                                        : &discovered->weak,
                word_of(reference));
    return true;
}

static void move_list(RefList *to, RefList *from)
{
    while (from->count)
        vector_push(to, vector_pop(from));
}

void references_merge(Discovered *to, Discovered *from)
{
    move_list(&to->weak, &from->weak);
    move_list(&to->final, &from->final);
    move_list(&to->phantom, &from->phantom);
}

void references_forget(Discovered *discovered)
{
    vector_free(&discovered->weak);
    vector_free(&discovered->final);
    vector_free(&discovered->phantom);
}

static void add_pending(Object *reference)
{
    set_object(reference, offsets.Reference_discovered, decode(pending));
    pending = word_of(reference);
}

static void keep_card_for(Ref *referent)
{
    if (heap_is_young(*referent))
        write_barrier(referent);
}

static bool referent_is_dead(Object *reference, const Tracer *tracer)
{
    Ref *referent = referent_slot(reference);
    if (*referent && !tracer->survives(referent))
        return true;
    keep_card_for(referent);
    return false;
}

static void clear_dead(RefList *list, const Tracer *tracer)
{
    while (list->count) {
        Object *reference = object_at(vector_pop(list));
        if (referent_is_dead(reference, tracer)) {
            *referent_slot(reference) = 0;
            add_pending(reference);
        }
    }
}

/* All are judged before any is revived, so that objects which die together are finalized together. */
static void revive_finalizable(RefList *list, const Tracer *tracer)
{
    RefList due = {0};
    while (list->count) {
        Object *reference = object_at(vector_pop(list));
        if (!*next_slot(reference) && referent_is_dead(reference, tracer)) {
            set_object(reference, offsets.Reference_next, reference);
            add_pending(reference);
            vector_push(&due, word_of(reference));
        }
    }
    VECTOR_FOR_EACH (reference, &due) {
        Ref *referent = referent_slot(object_at(*reference));
        tracer->visitor->visit(tracer->visitor, referent);
        keep_card_for(referent);
    }
    vector_free(&due);
    tracer->complete();
}

void references_process(Discovered *discovered, const Tracer *tracer, bool young_only)
{
    clear_dead(&discovered->weak, tracer);
    while (discovered->final.count)
        revive_finalizable(&discovered->final, tracer);
    /* Those that only revived objects lead to. */
    clear_dead(&discovered->weak, tracer);
    clear_dead(&discovered->phantom, tracer);
    roots_sweep_weak_handles(tracer->survives, young_only);
    if (heap_shadow && pending)
        shadow_note_cleared_references();
}

void references_visit_pending(RootVisitor *visitor)
{
    visitor->visit(visitor, &pending);
}

void references_tick(void)
{
    static i64 first_tick;
    i64 now = os_nanos();
    if (!first_tick)
        first_tick = now;
    soft_clock = (now - first_tick) / NANOS_PER_MILLI;
    const Class *soft = known_classes[KNOWN_SoftReference];
    if (soft && soft->mirror)
        FIELD_AT(i64, class_mirror(soft), offsets.SoftReference_clock) = soft_clock;
}

i64 references_soft_cutoff(size_t free_bytes)
{
    return soft_clock - (i64)(free_bytes / MB) * SOFT_MILLIS_PER_FREE_MB;
}

void references_announce(void)
{
    if (heap_has_pending_references())
        futex_wake(&pending, INT_MAX);
}

Object *heap_take_pending_references(void)
{
    return decode(exchange(&pending, 0));
}

bool heap_has_pending_references(void)
{
    return load_relaxed(&pending) != 0;
}

static void wait_for_pending(void *unused)
{
    while (!heap_has_pending_references())
        futex_wait(&pending, 0, NO_DEADLINE);
}

void heap_await_pending_references(Thread *self)
{
    host_block(self, wait_for_pending, NULL);
}
