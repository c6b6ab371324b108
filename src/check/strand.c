#include "check/strand.h"

#include "base/os.h"
#include "link/strings.h"

#include <stdio.h>

typedef struct StrandSlot {
    u32 count;       /* the last that was handed out */
    u32 first_count; /* of the newest occupant */
    u32 occupants;
    Identity identity;
} StrandSlot;

/* Beside the epoch in a synchronising cell: an update is under way, so its value may be newer than its clock.
 */
enum { UPDATING = 1 };

bool race_is_watching;

static Mutex slots_lock = {.rank = RANK_LEAF};
static StrandSlot *slots;
static u32 slots_used, next_slot;

/* One that has counts left: free, if there is one not far ahead. */
static u32 choose_slot(void)
{
    enum { PATIENCE = 64 };
    for (u32 tried = 0; tried < USABLE_SLOTS + PATIENCE; tried++) {
        u32 slot = next_slot;
        next_slot = (slot + 1) % USABLE_SLOTS;
        slots_used = MAX(slots_used, slot + 1);
        if (load_relaxed(&slots[slot].count) < MAX_COUNT / 2 && (!slots[slot].occupants || tried >= PATIENCE))
            return slot;
    }
    if (exchange(&race_is_watching, false))
        fputs("Weft: the race detector has run out of clock values, and checks nothing from here on\n",
              stderr);
    return 0;
}

static void take_slot(Strand *strand)
{
    mutex_lock(&slots_lock);
    if (!slots)
        slots = os_reserve(USABLE_SLOTS * sizeof(StrandSlot));
    VM_CHECK(slots, "no memory for the race detector's threads");
    if (strand->epoch)
        slots[epoch_slot(strand->epoch)].occupants--;
    u32 index = choose_slot();
    StrandSlot *slot = &slots[index];
    slot->occupants++;
    slot->first_count = fetch_add(&slot->count, 1) + 1;
    slot->identity = strand->identity;
    strand->epoch = epoch_of(index, slot->first_count & MAX_COUNT);
    mutex_unlock(&slots_lock);
}

bool identity_at(Epoch epoch, Identity *identity)
{
    mutex_lock(&slots_lock);
    const StrandSlot *slot = &slots[epoch_slot(epoch)];
    bool known = epoch_count(epoch) >= slot->first_count;
    *identity = slot->identity;
    mutex_unlock(&slots_lock);
    return known;
}

static void identify(Identity *identity, const Object *thread)
{
    const Object *name = get_object(thread, offsets.Thread_name);
    i32 length = name ? MIN(string_length(name), (i32)sizeof(identity->name)) : 0;
    while (length && string_utf8_length(name, 0, length) >= sizeof(identity->name))
        length--;
    identity->name[0] = '\0';
    if (length)
        string_write_utf8(name, 0, length, identity->name);
    identity->id = FIELD_AT(i64, thread, offsets.Thread_tid);
    const Class *virtual_thread = known_classes[KNOWN_BaseVirtualThread];
    identity->is_virtual = virtual_thread && is_instance(thread, virtual_thread);
}

void strand_rename(Thread *self)
{
    Strand *strand = self->race.strand;
    identify(&strand->identity, decode(self->current));
    mutex_lock(&slots_lock);
    StrandSlot *slot = &slots[epoch_slot(strand->epoch)];
    if (epoch_count(strand->epoch) >= slot->first_count && slot->occupants == 1)
        slot->identity = strand->identity;
    mutex_unlock(&slots_lock);
}

static Cell *strand_cell(Ref thread)
{
    return cell_at(thread, offsets.Thread_tid);
}

Strand *strand_adopt(Thread *self)
{
    if (!load_relaxed(&race_is_watching) || !self->current)
        return NULL;
    Cell *cell = strand_cell(self->current);
    if (!has_tag(load_acquire(&cell->write), CELL_THREAD))
        cell_set_pointer(cell, CELL_THREAD, allocate(sizeof(Strand)));
    Strand *strand = tagged_pointer(cell->write);
    if (!strand)
        return NULL;
    if (!strand->epoch) {
        identify(&strand->identity, decode(self->current));
        take_slot(strand);
    }
    self->race.epoch = strand->epoch;
    self->race.strand = strand;
    return strand;
}

void strand_switch(Thread *self)
{
    race_state_reset(&self->race);
}

/* Ends the epoch, unless nothing happened in it. Returns the last one in which something did. */
static Epoch publish(Thread *self)
{
    Strand *strand = self->race.strand;
    if (strand->accessed) {
        strand->accessed = false;
        strand->published = strand->epoch;
        u32 slot = epoch_slot(strand->epoch), count = fetch_add(&slots[slot].count, 1) + 1;
        if (LIKELY(count <= MAX_COUNT)) {
            strand->epoch = epoch_of(slot, count);
        } else {
            clock_add(&strand->clock, strand->published);
            take_slot(strand);
        }
        self->race.epoch = strand->epoch;
    }
    return strand->published;
}

Clock *strand_snapshot(Thread *self)
{
    Epoch published = publish(self);
    Clock *clock = clock_retain(self->race.strand->clock);
    clock_add(&clock, published);
    return clock;
}

void strand_start(Thread *self, Ref thread, NodeId at)
{
    Cell *cell = strand_cell(thread);
    if (has_tag(load_acquire(&cell->write), CELL_THREAD))
        return;
    Strand *child = allocate(sizeof(Strand));
    child->clock = strand_snapshot(self);
    child->identity.started_at = at;
    mutex_lock(cell_lock(cell));
    bool first = !has_tag(cell->write, CELL_THREAD);
    if (first)
        cell_set_pointer(cell, CELL_THREAD, child);
    mutex_unlock(cell_lock(cell));
    if (!first)
        strand_free(child);
}

void strand_free(Strand *strand)
{
    if (!strand)
        return;
    if (strand->epoch)
        fetch_add(&slots[epoch_slot(strand->epoch)].occupants, -1);
    clock_release(strand->clock);
    clock_release(strand->joined);
    clock_release(strand->fenced);
    clock_release(strand->seen);
    vector_free(&strand->locks);
    free(strand);
}

void strand_end(Thread *self)
{
    Strand *strand = self->race.strand;
    strand_rename(self);
    strand_release(self, cell_at(self->current, offsets.Thread_eetop));
    cell_set_pointer(strand_cell(self->current), CELL_THREAD, NULL);
    strand_switch(self);
    strand_free(strand);
}

/* Under the cell's lock. A cell that has held plain accesses forgets them. */
static Clock *released_clock(const Cell *cell)
{
    return has_tag(cell->write, CELL_SYNC) ? tagged_pointer(cell->write) : NULL;
}

static Epoch released_epoch(const Cell *cell)
{
    return has_tag(cell->write, CELL_SYNC) ? cell->read & ~(u64)UPDATING : 0;
}

static void acquire_locked(Strand *strand, const Cell *cell)
{
    Clock *clock = released_clock(cell);
    if (clock != strand->clock && clock != strand->joined) {
        clock_join(&strand->clock, clock);
        clock_release(strand->joined);
        strand->joined = clock_retain(clock);
    }
    if (!strand_knows(strand, released_epoch(cell)))
        clock_add(&strand->clock, released_epoch(cell));
}

/* A reader without the lock loads the epoch first, so the clock that it then finds covers any older one. */
static void release_locked(Cell *cell, Clock *known, Epoch epoch)
{
    Clock *old = released_clock(cell), *clock = old;
    Epoch old_epoch = released_epoch(cell);
    bool superseded =
        !epoch_count(old_epoch) || (epoch_slot(old_epoch) == epoch_slot(epoch) && old_epoch <= epoch);
    if (old != known || !superseded || !has_tag(cell->write, CELL_SYNC)) {
        /* The releaser's own clock comes first, so that the cell shares it whenever that is enough. */
        clock = clock_retain(known);
        clock_join(&clock, old);
        if (!superseded)
            clock_add(&clock, old_epoch);
        cell_set_pointer(cell, CELL_SYNC, clock);
        clock_release(old);
    }
    store_release(&cell->read, epoch);
}

void strand_acquire(Strand *strand, Cell *cell)
{
    u64 epoch = load_acquire(&cell->read), word = load_acquire(&cell->write);
    const Clock *clock = tagged_pointer(word);
    if (!has_tag(word, CELL_SYNC) ||
        (!(epoch & UPDATING) && (clock == strand->clock || clock == strand->joined || !clock) &&
         strand_knows(strand, epoch)))
        return;
    mutex_lock(cell_lock(cell));
    acquire_locked(strand, cell);
    mutex_unlock(cell_lock(cell));
}

void strand_release(Thread *self, Cell *cell)
{
    Epoch epoch = publish(self);
    Clock *clock = self->race.strand->clock;
    if (load_relaxed(&cell->read) == epoch &&
        load_relaxed(&cell->write) == ((u64)CELL_SYNC << TAG_SHIFT | (uintptr_t)clock))
        return;
    mutex_lock(cell_lock(cell));
    release_locked(cell, clock, epoch);
    mutex_unlock(cell_lock(cell));
}

void strand_begin_update(Cell *cell)
{
    mutex_lock(cell_lock(cell));
    store_release(&cell->read, released_epoch(cell) | UPDATING);
    if (!has_tag(cell->write, CELL_SYNC))
        cell_set_pointer(cell, CELL_SYNC, NULL);
}

void strand_end_update(Thread *self, Cell *cell, bool acquires, bool releases)
{
    if (acquires)
        acquire_locked(self->race.strand, cell);
    if (releases) {
        Epoch epoch = publish(self);
        release_locked(cell, self->race.strand->clock, epoch);
    } else {
        store_release(&cell->read, released_epoch(cell));
    }
    mutex_unlock(cell_lock(cell));
}

Clock *cell_clock(Cell *cell)
{
    mutex_lock(cell_lock(cell));
    Clock *clock = clock_retain(released_clock(cell));
    clock_add(&clock, released_epoch(cell));
    mutex_unlock(cell_lock(cell));
    return clock;
}

void cell_add_clock(Cell *cell, Clock *clock)
{
    mutex_lock(cell_lock(cell));
    release_locked(cell, clock, 0);
    mutex_unlock(cell_lock(cell));
}

void strand_acquire_all(Strand *strand)
{
    for (u32 slot = 0; slot < load_relaxed(&slots_used); slot++)
        clock_add(&strand->clock, epoch_of(slot, MIN(load_relaxed(&slots[slot].count), (u32)MAX_COUNT)));
}

NodeId strand_locks(Strand *strand)
{
    NodeId list = 0;
    if (strand->locks.count && vector_last(&strand->locks).list)
        return vector_last(&strand->locks).list;
    VECTOR_FOR_EACH (lock, &strand->locks) {
        if (!lock->list)
            lock->list = context_child(context_child(list, LABEL_PROBE, low_pointer(lock->probe)),
                                       LABEL_LOCK_CLASS, low_pointer(lock->class_name));
        list = lock->list;
    }
    return list;
}
