#include "heap/verify.h"

#include "heap/host.h"
#include "heap/root_set.h"
#include "heap/scan.h"
#include "heap/thread_roots.h"

typedef struct Verifier {
    RootVisitor visitor;
    const char *when;
    const char *roots; /* what is being checked, unless it is `holder` */
    Object *holder;
} Verifier;

static _Noreturn void fail(const Verifier *self, const Ref *slot, const char *problem)
{
    fatal("the heap is damaged %s: %#x at %p, in %s at %p, %s", self->when, *slot, (const void *)slot,
          self->holder ? class_external_name(class_of(self->holder)) : self->roots, (void *)self->holder,
          problem);
}

static void check_slot(void *context, Ref *slot)
{
    const Verifier *self = context;
    Ref ref = *slot;
    if (!ref)
        return;
    if (!region_has_objects(region_of(ref)) || !bitset_has(object_starts, ref))
        fail(self, slot, "is not an object");
    if (self->holder && heap_is_young(ref) && !heap_is_young(word_of(self->holder)) &&
        *card_of(slot) != CARD_DIRTY &&
        (class_is_array(class_of(self->holder)) || *card_of(self->holder) != CARD_DIRTY))
        fail(self, slot, "is young, and the card is clean");
}

static void check_root(RootVisitor *visitor, Ref *root)
{
    check_slot(visitor, root);
}

static void check_region(Verifier *self, u32 index)
{
    Ref previous_end = 0;
    FOR_EACH_START (ref, object_starts, region_start(index), region_end(index)) {
        Object *object = object_at(ref);
        const Class *cls = class_of(object);
        VM_CHECK(cls && object->cls % OBJECT_ALIGNMENT == 0 && object->cls <= INT32_MAX &&
                     ref >= previous_end,
                 "the heap is damaged %s: no object begins at %p", self->when, (void *)object);
        previous_end = ref + words_in(object_size(object));
        VM_CHECK(previous_end <= regions[index].top,
                 "the heap is damaged %s: the %s at %p overruns its region", self->when,
                 class_external_name(cls), (void *)object);
        self->holder = object;
        scan_object(object, cls, check_slot, self);
        if (cls->shape == SHAPE_STACK_CHUNK)
            host_visit_stack_chunk(object, &self->visitor);
    }
}

void verify_heap(const char *when)
{
    Verifier verifier = {{.visit = check_root}, when, "a thread's roots", NULL};
    u32 used = 0;
    FOR_EACH_REGION (index) {
        if (region_has_objects(index)) {
            region_index(index, region_end(index));
            used += regions[index].span;
        }
    }
    VM_CHECK(used <= region_counts.used, "the heap is damaged %s: regions are miscounted", when);
    thread_roots_visit_all(&verifier.visitor);
    verifier.roots = "the global roots";
    roots_visit_global(&verifier.visitor, ROOTS_ALL);
    roots_visit_weak_handles(&verifier.visitor);
    FOR_EACH_REGION (index) {
        if (region_has_objects(index))
            check_region(&verifier, index);
    }
}
