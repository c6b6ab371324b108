/* unsafe.c: what the access modes of Unsafe, and so of VarHandle, mean for happens-before.
 *
 * A plain access is checked, and blamed on the caller. An opaque one is neither checked nor an edge, except
 * between fences: a release fence passes the thread's clock to its later stores, and an acquire fence joins
 * what its earlier loads saw. */
#include "check/access.h"
#include "check/classes.h"
#include "check/race.h"
#include "check/sync.h"

static bool acquires(UnsafeOrder order)
{
    return order == UNSAFE_ACQUIRE || order == UNSAFE_VOLATILE;
}

static bool releases(UnsafeOrder order)
{
    return order == UNSAFE_RELEASE || order == UNSAFE_VOLATILE;
}

static UnsafeOrder order_of(const Thread *self, UnsafeAccess access)
{
    return self->race.context & MODE_CONCURRENT && access.type == TYPE_OBJECT ? UNSAFE_VOLATILE
                                                                              : access.order;
}

/* NULL in plumbing. */
static Strand *audible_strand(Thread *self)
{
    return self->race.context & MODE_MUTED ? NULL : strand_of(self);
}

/* NULL if the access means nothing. That of a static field is also a use of its class. */
static ALWAYS_INLINE Cell *accessed_cell(Thread *self, const Slot *place)
{
    if (!audible_strand(self))
        return NULL;
    if (!(Ref)place[0])
        return cell_for_key(place[1]);
    const Object *object = decode_nonnull((Ref)place[0]);
    if (UNLIKELY(class_of(object)->shape == SHAPE_MIRROR) && place[1] >= class_of(object)->instance_size)
        use_mirrored(self, object);
    return cell_at((Ref)place[0], place[1]);
}

void race_unsafe_range(Thread *self, Ref base, size_t offset, size_t size, bool writes)
{
    u32 context = self->race.context;
    if (!base || !context_is_checked(context))
        return;
    const Object *object = decode_nonnull(base);
    bool is_array = class_is_array(class_of(object));
    if (is_array ? offset + size <= object_size(object) : has_checked_field_at(object, offset))
        check_access(self, context, NULL, base, offset, is_array ? size : CELL_BYTES, writes);
}

static ALWAYS_INLINE void check_plain(Thread *self, UnsafeAccess access, const Slot *place, const Cell *cell)
{
    if (context_is_checked(self->race.context) && !has_tag(load_relaxed(&cell->write), CELL_SYNC))
        race_unsafe_range(self, (Ref)place[0], place[1], (size_t)1 << type_facts[access.type].shift,
                          access.operation == UNSAFE_PUT);
}

static NOINLINE void keep_for_fence(Strand *strand, Cell *cell)
{
    Clock *clock = sync_clock(cell);
    clock_join(&strand->seen, clock);
    clock_release(clock);
}

void race_after_load(Thread *self, UnsafeAccess access, const Slot *place)
{
    Cell *cell = accessed_cell(self, place);
    UnsafeOrder order = order_of(self, access);
    if (cell && order == UNSAFE_PLAIN)
        check_plain(self, access, place, cell);
    else if (cell && !strand_is_abreast(self->race.strand, cell))
        (acquires(order) ? sync_acquire : keep_for_fence)(self->race.strand, cell);
}

void race_before_store(Thread *self, UnsafeAccess access, const Slot *place)
{
    Cell *cell = accessed_cell(self, place);
    UnsafeOrder order = order_of(self, access);
    if (!cell)
        return;
    if (order == UNSAFE_PLAIN)
        check_plain(self, access, place, cell);
    else if (releases(order))
        sync_release(self, cell);
    else if (self->race.strand->fenced)
        sync_add_clock(cell, self->race.strand->fenced);
}

Cell *race_before_update(Thread *self, UnsafeAccess access, const Slot *place)
{
    Cell *cell = accessed_cell(self, place);
    if (cell && !releases(order_of(self, access)) && self->race.strand->fenced)
        sync_add_clock(cell, self->race.strand->fenced);
    if (cell)
        sync_begin_update(cell);
    return cell;
}

void race_after_update(Thread *self, UnsafeAccess access, Cell *cell, bool stored)
{
    UnsafeOrder order = order_of(self, access);
    sync_end_update(self, cell, acquires(order), releases(order) && stored);
    if (!acquires(order) && !strand_is_abreast(self->race.strand, cell))
        keep_for_fence(self->race.strand, cell);
}

void race_fence(Thread *self, UnsafeOrder order)
{
    Strand *strand = audible_strand(self);
    if (strand && acquires(order)) {
        strand_learn(strand, strand->seen);
        clock_release(strand->seen);
        strand->seen = NULL;
    }
    if (strand && releases(order)) {
        clock_release(strand->fenced);
        strand->fenced = strand_snapshot(self);
    }
}
