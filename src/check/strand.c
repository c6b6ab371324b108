#include "check/strand.h"

#include "base/os.h"
#include "check/report.h"
#include "link/strings.h"

#include <stdio.h>

typedef struct StrandSlot {
    u32 count;       /* the last that was handed out */
    u32 first_count; /* of the newest occupant */
    u32 occupants;
    Identity identity;
} StrandSlot;

typedef struct SlotRange {
    u32 first, count;
    u32 next, used; /* from the first */
} SlotRange;

enum { FOR_INDIVIDUALS, FOR_CROWDS };
/* A prime, so that threads a round number apart do not meet. */
enum { CROWD = 4096, CROWD_SLOTS = 251, FIRST_CROWD_SLOT = (1 << SLOT_BITS) - FAN * FAN, ORIGIN_BITS = 14 };

bool race_is_watching;
u32 unsound_counts[1 << SLOT_BITS];

static Mutex slots_lock = {.rank = RANK_LEAF};
static StrandSlot *slots;
static SlotRange ranges[] = {
    [FOR_INDIVIDUALS] = {.count = FIRST_CROWD_SLOT},
    [FOR_CROWDS] = {.first = FIRST_CROWD_SLOT, .count = CROWD_SLOTS},
};

static bool is_in_crowd(const Strand *strand)
{
    static u16 started[1 << ORIGIN_BITS]; /* by a hash of where */
    u16 *count = &started[strand->identity.started_at * GOLDEN_RATIO >> (64 - ORIGIN_BITS)];
    if (strand->epoch || *count == CROWD)
        return !strand->epoch;
    ++*count;
    return false;
}

/* One that has counts left: free, if there is one not far ahead. */
static bool next_in_range(SlotRange *range, u32 *slot)
{
    enum { PATIENCE = 16 };
    for (u32 tried = 0; tried < range->count + PATIENCE; tried++) {
        *slot = range->first + range->next;
        range->next = (range->next + 1) % range->count;
        range->used = MAX(range->used, *slot - range->first + 1);
        if (load_relaxed(&slots[*slot].count) < MAX_COUNT / 2 &&
            (!load_relaxed(&slots[*slot].occupants) || tried >= PATIENCE))
            return true;
    }
    return false;
}

static u32 choose_slot(const Strand *strand)
{
    u32 slot;
    if ((is_in_crowd(strand) && next_in_range(&ranges[FOR_CROWDS], &slot)) ||
        next_in_range(&ranges[FOR_INDIVIDUALS], &slot))
        return slot;
    if (exchange(&race_is_watching, false))
        fputs("Weft: the race detector has run out of clock values, and reports nothing from here on\n",
              stderr);
    store_relaxed(&slots[0].count, 0);
    return 0;
}

static void take_slot(Strand *strand)
{
    mutex_lock(&slots_lock);
    if (!slots)
        slots = os_reserve(USABLE_SLOTS * sizeof(StrandSlot));
    VM_REQUIRE(slots, "no memory for the race detector's threads");
    if (strand->epoch)
        fetch_add(&slots[epoch_slot(strand->epoch)].occupants, -1);
    u32 index = choose_slot(strand);
    StrandSlot *slot = &slots[index];
    slot->first_count = fetch_add(&slot->count, 1) + 1;
    store_relaxed(&unsound_counts[index],
                  fetch_add(&slot->occupants, 1) ? (u32)MAX_COUNT : slot->first_count);
    strand->recorder.has_news = true;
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
    self->race.shared_reads = epoch_slot(strand->epoch) % SHARED_READ_PARTS << SHARED_READ_BITS;
    return strand;
}

void strand_switch(Thread *self)
{
    race_state_reset(&self->race);
}

/* The epoch of a release. Unless nothing has happened since the last, it is new, and so is the one after. */
static Epoch publish(Thread *self)
{
    Strand *strand = self->race.strand;
    while (strand->recorder.has_news) {
        u32 slot = epoch_slot(strand->epoch), count = fetch_add(&slots[slot].count, 2) + 2;
        if (LIKELY(count <= MAX_COUNT)) {
            strand->published = epoch_of(slot, count - 1);
            self->race.epoch = strand->epoch = epoch_of(slot, count);
            strand->recorder.has_news = false;
        } else {
            clock_add(&strand->clock, strand->epoch);
            take_slot(strand);
        }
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
    cell_lock(cell);
    bool first = !has_tag(cell->write, CELL_THREAD);
    if (first)
        cell_set_pointer(cell, CELL_THREAD, child);
    cell_unlock(cell);
    if (!first)
        strand_free(child);
}

void strand_free(Strand *strand)
{
    if (!strand)
        return;
    race_settle(strand, false);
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
    race_settle(strand, true);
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
    return has_tag(cell->write, CELL_SYNC) ? cell->read & ~(u64)SYNC_FLAGS : 0;
}

void strand_learn(Strand *strand, Clock *clock)
{
    const Clock *old = strand->clock;
    clock_join(&strand->clock, clock);
    strand->recorder.has_news |= strand->clock != old;
}

static void learn_epoch(Strand *strand, Epoch epoch)
{
    if (!strand_knows(strand, epoch)) {
        clock_add(&strand->clock, epoch);
        strand->recorder.has_news = true;
    }
}

void strand_excuse(Strand *strand, Epoch epoch)
{
    if (strand_knows(strand, epoch))
        return;
    mutex_lock(&slots_lock);
    u32 *unsound = &unsound_counts[epoch_slot(epoch)];
    store_relaxed(unsound, MAX(*unsound, epoch_count(epoch)));
    mutex_unlock(&slots_lock);
    learn_epoch(strand, epoch);
}

static bool knows_cell(const Strand *strand, const Cell *cell)
{
    return has_tag(cell->write, CELL_SYNC) && strand_knows_release(strand, cell->read & ~(u64)UPDATING);
}

static void acquire_locked(Strand *strand, const Cell *cell)
{
    if (knows_cell(strand, cell))
        return;
    Clock *clock = released_clock(cell);
    if (clock != strand->clock && clock != strand->joined) {
        strand_learn(strand, clock);
        if (!(cell->read & SELF_CONTAINED)) {
            clock_release(strand->joined);
            strand->joined = clock_retain(clock);
        }
    }
    learn_epoch(strand, released_epoch(cell));
}

/* Takes over the reference. */
static void replace_clock(Cell *cell, Clock *clock)
{
    Clock *old = released_clock(cell);
    cell_set_pointer(cell, CELL_SYNC, clock);
    clock_release(old);
}

static Clock *joined_with_cell(const Cell *cell, Clock *known, Epoch epoch)
{
    Clock *clock = clock_retain(released_clock(cell));
    clock_join(&clock, known);
    if (epoch_slot(released_epoch(cell)) != epoch_slot(epoch) || released_epoch(cell) > epoch)
        clock_add(&clock, released_epoch(cell));
    return clock;
}

static u64 sync_word(const Clock *clock)
{
    return (u64)CELL_SYNC << TAG_SHIFT | (uintptr_t)clock;
}

static void release_locked(Thread *self, Cell *cell)
{
    Epoch epoch = publish(self);
    Strand *strand = self->race.strand;
    if (!knows_cell(strand, cell))
        replace_clock(cell, joined_with_cell(cell, strand->clock, epoch));
    else if (cell->write != sync_word(strand->clock))
        replace_clock(cell, clock_retain(strand->clock));
    store_release(&cell->read, epoch | (cell->write == sync_word(strand->clock) ? SELF_CONTAINED : 0));
}

void strand_acquire(Strand *strand, Cell *cell)
{
    if (strand_is_abreast(strand, cell))
        return;
    cell_lock(cell);
    acquire_locked(strand, cell);
    cell_unlock(cell);
}

void strand_release(Thread *self, Cell *cell)
{
    const Strand *strand = self->race.strand;
    if (!strand->recorder.has_news && load_relaxed(&cell->read) == (strand->published | SELF_CONTAINED) &&
        has_tag(load_relaxed(&cell->write), CELL_SYNC))
        return;
    cell_lock(cell);
    release_locked(self, cell);
    cell_unlock(cell);
}

void strand_release_owned(Thread *self, Cell *cell)
{
    Epoch epoch = publish(self);
    const Strand *strand = self->race.strand;
    if (cell->write == sync_word(strand->clock) && knows_cell(strand, cell))
        store_release(&cell->read, epoch | SELF_CONTAINED);
    else
        strand_release(self, cell);
}

void strand_begin_update(Cell *cell)
{
    cell_lock(cell);
    bool is_new = !has_tag(cell->write, CELL_SYNC);
    store_release(&cell->read, (is_new ? 0 : cell->read) | UPDATING);
    if (is_new)
        cell_set_pointer(cell, CELL_SYNC, NULL);
}

void strand_end_update(Thread *self, Cell *cell, bool acquires, bool releases)
{
    if (acquires)
        acquire_locked(self->race.strand, cell);
    if (releases)
        release_locked(self, cell);
    else
        store_release(&cell->read, cell->read & ~(u64)UPDATING);
    cell_unlock(cell);
}

Clock *cell_clock(Cell *cell)
{
    cell_lock(cell);
    Clock *clock = clock_retain(released_clock(cell));
    clock_add(&clock, released_epoch(cell));
    cell_unlock(cell);
    return clock;
}

void cell_add_clock(Cell *cell, Clock *clock)
{
    cell_lock(cell);
    replace_clock(cell, joined_with_cell(cell, clock, 0));
    store_release(&cell->read, 0);
    cell_unlock(cell);
}

void strand_acquire_all(Strand *strand)
{
    for (const SlotRange *range = ranges; range < ranges + COUNT_OF(ranges); range++)
        for (u32 slot = range->first; slot < range->first + load_relaxed(&range->used); slot++)
            learn_epoch(strand, epoch_of(slot, MIN(load_relaxed(&slots[slot].count), (u32)MAX_COUNT)));
}

/* Those from that index on. */
static void salt_locks(Strand *strand, u32 first)
{
    strand->recorder.lock_salt = first ? strand->locks.items[first - 1].salt : 0;
    for (HeldLock *lock = strand->locks.items + first; first++ < strand->locks.count; lock++)
        strand->recorder.lock_salt = lock->salt =
            lock_salt(strand->recorder.lock_salt, lock->site, lock->class_name);
}

void strand_hold(Strand *strand, const Site *site, const Symbol *class_name)
{
    enum { MOST_LISTED = 64 };
    if (strand->locks.count == MOST_LISTED)
        strand->locks.count = 0;
    vector_push(&strand->locks, (HeldLock){site, class_name, 0});
    salt_locks(strand, strand->locks.count - 1);
}

void strand_let_go(Strand *strand, const Symbol *class_name)
{
    HeldLock *locks = strand->locks.items;
    for (u32 index = strand->locks.count; index--;) {
        if (locks[index].class_name == class_name) {
            for (u32 later = index + 1; later < strand->locks.count; later++)
                locks[later - 1] = locks[later];
            strand->locks.count--;
            salt_locks(strand, index);
            return;
        }
    }
}

NodeId strand_locks(Strand *strand)
{
    NodeId list = 0;
    VECTOR_FOR_EACH (lock, &strand->locks)
        list = context_child(context_child(list, LABEL_SITE, low_pointer(lock->site)), LABEL_LOCK_CLASS,
                             low_pointer(lock->class_name));
    return list;
}
