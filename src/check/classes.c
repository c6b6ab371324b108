#include "check/classes.h"

#include "check/policy.h"
#include "check/sync.h"

enum { CACHED_FIELD_BITS = 8 };

/* A class, an offset and, in the lowest bit, whether the field there is checked. */
static u64 cached_fields[1 << CACHED_FIELD_BITS];

static void acquire_initialization(Strand *strand, const Class *cls)
{
    if (!cls->trusted && cls->mirror)
        sync_acquire(strand, cell_at(cls->mirror, COMPLETION_OFFSET));
}

void use_class(Thread *self, const Class *cls)
{
    LowPointer *used = &self->race.used_classes[used_class_index(low_pointer(cls))];
    if (LIKELY(*used == low_pointer(cls)))
        return;
    if (class_is_initialized(cls))
        *used = low_pointer(cls);
    for (u32 index = 0; index < cls->all_interface_count; index++)
        acquire_initialization(self->race.strand, cls->all_interfaces[index]);
    for (; cls; cls = cls->super)
        acquire_initialization(self->race.strand, cls);
}

void use_mirrored(Thread *self, const Object *mirror)
{
    const Class *cls = mirror_class(mirror);
    if (cls && cls->file)
        use_class(self, cls);
}

bool has_checked_field_at(const Object *object, size_t offset)
{
    u64 key = (u64)object->cls << 32 | offset << 1;
    u64 *entry = &cached_fields[key * GOLDEN_RATIO >> (64 - CACHED_FIELD_BITS)], cached = load_relaxed(entry);
    if ((cached ^ key) <= 1)
        return cached & 1;
    const Field *field = offset < object_size(object) ? field_at(object, offset) : NULL;
    bool checked = field && field_is_checked(field);
    if (class_of(object)->shape != SHAPE_MIRROR)
        store_relaxed(entry, key | checked);
    return checked;
}

void race_forget_classes(void)
{
    memset(cached_fields, 0, sizeof(cached_fields));
    VECTOR_FOR_EACH (thread, &threads)
        memset((*thread)->race.used_classes, 0, sizeof((*thread)->race.used_classes));
}
