#include "link/metadata_room.h"

#include "base/options.h"
#include "heap/host.h"

/* As parts of the capacity. */
static size_t room_for_new_classes(void)
{
    return metadata_capacity / 6;
}

static size_t room_for_compilers(void)
{
    return metadata_capacity / 8;
}

static size_t room_for_first_calls(void)
{
    return metadata_capacity / 16;
}

size_t metadata_limit(void)
{
    return MIN(options.MaxMetaspaceSize ?: SIZE_MAX, metadata_capacity / 4 * 3);
}

bool metadata_is_tight(void)
{
    return low_space_used() > metadata_limit() / 2;
}

bool metadata_is_short(void)
{
    return low_space_room() < room_for_compilers();
}

/* Realms that a compiler may still be reading are as good as freed. */
static bool is_full(size_t unfreed)
{
    return low_space_used() - unfreed > metadata_limit() ||
           low_space_room() + unfreed < room_for_new_classes();
}

bool metadata_admit_class(Thread *self, const Loader *loader)
{
    if (loader == boot_loader)
        return true;
    heap_note_metadata_growth(self);
    if (!is_full(0))
        return true;
    heap_collect(self, "Metadata GC Threshold");
    if (is_full(realms_unfreed_size()))
        heap_collect_soft_references(self, "Metadata GC Clear Soft References");
    if (is_full(realms_unfreed_size()) || low_space_room() < room_for_first_calls())
        host_throw_out_of_memory(self, "Metaspace");
    return !has_exception(self);
}

static NOINLINE bool collect_before_call(Thread *self, const Method *method, const Slot *arguments)
{
    /* The arguments are in no frame yet. These pin them. */
    Object *volatile pins[MAX_ARGUMENT_SLOTS] __attribute__((unused));
    u32 slot = !(method->access & ACC_STATIC);
    pins[0] = slot ? slot_object(arguments[0]) : NULL;
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type)) {
        BasicType basic = type_of_letter(*type);
        pins[slot] = basic == TYPE_OBJECT ? slot_object(arguments[slot]) : NULL;
        slot += type_facts[basic].slots;
    }
    heap_collect_soft_references(self, "Metadata GC Clear Soft References");
    if (low_space_room() + realms_unfreed_size() < room_for_first_calls() ||
        low_space_room() < room_for_first_calls() / 2)
        host_throw_out_of_memory(self, "Metaspace");
    return !has_exception(self);
}

bool metadata_admit_method(Thread *self, const Method *method, const Slot *arguments)
{
    return LIKELY(low_space_room() >= room_for_first_calls()) || method->holder->loader == boot_loader ||
           collect_before_call(self, method, arguments);
}
