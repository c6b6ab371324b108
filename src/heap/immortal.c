#include "heap/immortal.h"

#include "heap/scan.h"

#include <string.h>

enum { LARGEST_SHARE = 8, FIRST_REGION = 1 };

Ref immortals_find(const Immortals *immortals, const Object *original)
{
    return (Ref)(uintptr_t)map_get(&immortals->copies, original);
}

static Object *copy_at(const Immortals *immortals, Ref ref)
{
    return (Object *)(immortals->bytes + ((size_t)(ref - region_start(FIRST_REGION)) << REF_SHIFT));
}

/* No object crosses the end of a region. */
static Ref place(Immortals *immortals, size_t size)
{
    size_t left = ALIGN_UP(immortals->size, REGION_SIZE) - immortals->size;
    if (size > left) {
        if (left)
            *(Object *)(immortals->bytes + immortals->size) = (Object){.mark = words_in(left)};
        immortals->size += left;
        immortals->bytes = reallocate(immortals->bytes, immortals->size + REGION_SIZE);
        memset(immortals->bytes + immortals->size, 0, REGION_SIZE);
    }
    immortals->size += size;
    return region_start(FIRST_REGION) + words_in(immortals->size - size);
}

static void add(Immortals *immortals, Object *original, Object *referrer)
{
    if (!original || immortals_find(immortals, original))
        return;
    map_put(&immortals->copies, original,
            (void *)(uintptr_t)place(immortals, MIN(object_size(original), (size_t)LARGE_OBJECT_SIZE)));
    vector_push(&immortals->originals, original);
    if (referrer)
        map_put(&immortals->referrers, original, referrer);
    if (class_of(original) == known_classes[KNOWN_String])
        add(immortals, get_object(original, offsets.String_value), original);
}

/* Roots are in the order in which they were first needed, and the oldest realm is the boot loader's. */
static void add_roots(Immortals *immortals, const Realm *realm, bool mirrors)
{
    if (realm->next)
        add_roots(immortals, realm->next, mirrors);
    VECTOR_FOR_EACH (root, &realm->roots)
        if (**root && (class_of(object_at(**root))->shape == SHAPE_MIRROR) == mirrors)
            add(immortals, object_at(**root), NULL);
}

typedef struct Scan {
    Immortals *immortals;
    Object *original;
} Scan;

static void add_slot(void *context, Ref *slot)
{
    Scan *scan = context;
    add(scan->immortals, decode(*slot), scan->original);
}

static void forward_slot(void *immortals, Ref *slot)
{
    if (*slot)
        *slot = immortals_find(immortals, object_at(*slot));
}

const char *immortals_copy(Immortals *immortals)
{
    /* Mirrors lie together, since they are the objects that get written. */
    add_roots(immortals, realms, true);
    add_roots(immortals, realms, false);
    for (u32 index = 0; index < immortals->originals.count; index++) {
        Object *original = immortals->originals.items[index];
        if (object_size(original) >= LARGE_OBJECT_SIZE)
            return format_string("a %s is too large", class_external_name(class_of(original)));
        scan_object(original, class_of(original), add_slot, &(Scan){immortals, original});
    }
    VECTOR_FOR_EACH (original, &immortals->originals) {
        Object *copy = copy_at(immortals, immortals_find(immortals, *original));
        memcpy(copy, *original, object_size(*original));
        copy->mark = copy->mark >> MARK_HASH_SHIFT << MARK_HASH_SHIFT;
        scan_object(copy, class_of(copy), forward_slot, immortals);
    }
    return NULL;
}

void immortals_take_over(const Immortals *immortals)
{
    for (Realm *realm = realms; realm; realm = realm->next) {
        VECTOR_FOR_EACH (root, &realm->roots)
            forward_slot((void *)immortals, *root);
        vector_free(&realm->roots);
        realm->permanent = true;
    }
}

bool immortals_fit(size_t size)
{
    return regions_for(size) <= region_counts.max / LARGEST_SHARE;
}

void *immortals_make_room(size_t size)
{
    mutex_lock(&heap_lock);
    VM_CHECK(region_counts.used == 0, "the heap is in use");
    for (size_t done = 0; done < size; done += REGION_SIZE) {
        u32 index = regions_take(1);
        regions[index].top += words_in(MIN(size - done, (size_t)REGION_SIZE));
        regions[index].immortal = true;
        region_open(index, REGION_OLD);
    }
    regions_start_small();
    mutex_unlock(&heap_lock);
    return object_at(region_start(FIRST_REGION));
}
