/* quick.c: the probes that need no lock and no allocation, which are nearly all.
 *
 * Compiled code calls this without saving its floating-point registers, so the file is compiled to use none,
 * and must call nothing outside itself. */
#include "check/access.h"
#include "check/sync.h"

static ALWAYS_INLINE bool try_access(Thread *self, const Probe *probe, u32 context, Ref object, size_t offset,
                                     Access kind)
{
    Strand *strand = self->race.strand;
    if (!context_is_checked(context))
        return true;
    if (UNLIKELY(!strand || strand->recorder.optimistic) ||
        !context_find(context_hash(context, probe->site) + strand->recorder.lock_salt, &context))
        return false;
    strand->recorder.has_news = true;
    Cell *cell = cell_at(object, offset);
    return record_without_lock(self, cell, cell_contents(cell),
                               strand->epoch | (u64)node_of(context) << ACCESS_NODE_SHIFT | kind, object);
}

/* 0 if the class's first use is still to be seen to. */
static ALWAYS_INLINE Ref holder_of_field(const Thread *self, const Probe *probe, const Slot *operands)
{
    const Class *cls = low_address(probe->cls);
    if (LIKELY(!probe->cls))
        return (Ref)operands[0];
    return cls->trusted || self->race.used_classes[used_class_index(probe->cls)] == probe->cls ? cls->mirror
                                                                                               : 0;
}

/* The first cell of a long or double stands for both. */
static ALWAYS_INLINE bool try_field(Thread *self, const Probe *probe, const Slot *operands, Access kind)
{
    Ref object = holder_of_field(self, probe, operands);
    return object &&
           try_access(self, probe, (u32)operands[!probe->cls], object, probe->offset, kind | ALL_BYTES);
}

static ALWAYS_INLINE bool try_element(Thread *self, const Probe *probe, const Slot *operands, Access kind)
{
    size_t offset = element_offset(probe, operands);
    if (probe->shift >= 2)
        return try_access(self, probe, (u32)operands[2], (Ref)operands[0], offset, kind | ALL_BYTES);
    return try_access(self, probe, (u32)operands[2], (Ref)operands[0], offset,
                      kind | (2u * probe->shift + 1) << offset % CELL_BYTES);
}

static ALWAYS_INLINE bool try_acquire(const Thread *self, Ref object, size_t offset)
{
    return object && self->race.strand && strand_is_abreast(self->race.strand, cell_at(object, offset));
}

#define ATTEMPT(name, result)                                                \
    static bool name(Thread *self, const Probe *probe, const Slot *operands) \
    {                                                                        \
        return result;                                                       \
    }

ATTEMPT(read_field, try_field(self, probe, operands, 0))
ATTEMPT(write_field, try_field(self, probe, operands, ACCESS_WRITES))
ATTEMPT(read_element, try_element(self, probe, operands, 0))
ATTEMPT(write_element, try_element(self, probe, operands, ACCESS_WRITES))
ATTEMPT(acquire_field, try_acquire(self, holder_of_field(self, probe, operands), probe->offset))
ATTEMPT(acquire_element, try_acquire(self, (Ref)operands[0], element_offset(probe, operands)))

bool (*const probe_attempts[PROBE_OTHER])(Thread *, const Probe *, const Slot *) = {
    [PROBE_READ_FIELD] = read_field,       [PROBE_WRITE_FIELD] = write_field,
    [PROBE_READ_ELEMENT] = read_element,   [PROBE_WRITE_ELEMENT] = write_element,
    [PROBE_ACQUIRE_FIELD] = acquire_field, [PROBE_ACQUIRE_ELEMENT] = acquire_element,
};
