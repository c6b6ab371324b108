#include "check/sync.h"

/* Under the cell's lock. A cell that has held plain accesses forgets them. */
static Clock *released_clock(const Cell *cell)
{
    return has_tag(cell->write, CELL_SYNC) ? tagged_pointer(cell->write) : NULL;
}

static Epoch released_epoch(const Cell *cell)
{
    return has_tag(cell->write, CELL_SYNC) ? cell->read & ~(u64)SYNC_FLAGS : 0;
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
        if (!is_sound_release(cell->read)) {
            clock_release(strand->joined);
            strand->joined = clock_retain(clock);
        }
    }
    strand_learn_epoch(strand, released_epoch(cell));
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
    Epoch epoch = strand_publish(self);
    Strand *strand = self->race.strand;
    if (!knows_cell(strand, cell))
        replace_clock(cell, joined_with_cell(cell, strand->clock, epoch));
    else if (cell->write != sync_word(strand->clock))
        replace_clock(cell, clock_retain(strand->clock));
    store_release(&cell->read, epoch | (cell->write == sync_word(strand->clock) ? SELF_CONTAINED : 0));
}

void sync_acquire(Strand *strand, Cell *cell)
{
    if (strand_is_abreast(strand, cell))
        return;
    cell_lock(cell);
    acquire_locked(strand, cell);
    cell_unlock(cell);
}

void sync_release(Thread *self, Cell *cell)
{
    const Strand *strand = self->race.strand;
    if (!strand_has_news(strand) && load_relaxed(&cell->read) == (strand->published | SELF_CONTAINED) &&
        has_tag(load_relaxed(&cell->write), CELL_SYNC))
        return;
    cell_lock(cell);
    release_locked(self, cell);
    cell_unlock(cell);
}

void sync_release_owned(Thread *self, Cell *cell)
{
    Epoch epoch = strand_publish(self);
    const Strand *strand = self->race.strand;
    if (cell->write == sync_word(strand->clock) && knows_cell(strand, cell))
        store_release(&cell->read, epoch | SELF_CONTAINED);
    else
        sync_release(self, cell);
}

void sync_begin_update(Cell *cell)
{
    cell_lock(cell);
    bool is_new = !has_tag(cell->write, CELL_SYNC);
    store_release(&cell->read, (is_new ? 0 : cell->read) | UPDATING);
    if (is_new)
        cell_set_pointer(cell, CELL_SYNC, NULL);
}

void sync_end_update(Thread *self, Cell *cell, bool acquires, bool releases)
{
    if (acquires)
        acquire_locked(self->race.strand, cell);
    if (releases)
        release_locked(self, cell);
    else
        store_release(&cell->read, cell->read & ~(u64)UPDATING);
    cell_unlock(cell);
}

Clock *sync_clock(Cell *cell)
{
    cell_lock(cell);
    Clock *clock = clock_retain(released_clock(cell));
    clock_add(&clock, released_epoch(cell));
    cell_unlock(cell);
    return clock;
}

void sync_add_clock(Cell *cell, Clock *clock)
{
    cell_lock(cell);
    replace_clock(cell, joined_with_cell(cell, clock, 0));
    store_release(&cell->read, 0);
    cell_unlock(cell);
}
