#include "check/strand.h"

#include "check/report.h"
#include "check/sync.h"
#include "link/strings.h"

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
    slot_set_identity(strand->epoch, &strand->identity);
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
        strand->epoch = slot_take(&strand->identity, 0);
        strand->recorder.has_news = true;
    }
    self->race.epoch = strand->epoch;
    self->race.strand = strand;
    self->race.shared_reads = epoch_slot(strand->epoch) % SHARED_READ_PARTS << SHARED_READ_BITS;
    return strand;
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
        slot_leave(strand->epoch);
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
    sync_release(self, cell_at(self->current, offsets.Thread_eetop));
    cell_set_pointer(strand_cell(self->current), CELL_THREAD, NULL);
    race_state_reset(&self->race);
    strand_free(strand);
}

/* Knowledge */

void strand_renew_epoch(Thread *self)
{
    Strand *strand = self->race.strand;
    u32 count;
    while (UNLIKELY((count = fetch_add(&clock_slots[epoch_slot(strand->epoch)].count, 2) + 2) > MAX_COUNT)) {
        clock_add(&strand->clock, epoch_of(epoch_slot(strand->epoch), MAX_COUNT));
        strand->epoch = slot_take(&strand->identity, strand->epoch);
    }
    strand->published = epoch_of(epoch_slot(strand->epoch), count - 1);
    self->race.epoch = strand->epoch = epoch_of(epoch_slot(strand->epoch), count);
    strand->recorder.has_news = false;
}

Clock *strand_snapshot(Thread *self)
{
    Epoch published = strand_publish(self);
    Clock *clock = clock_retain(self->race.strand->clock);
    clock_add(&clock, published);
    return clock;
}

void strand_learn(Strand *strand, Clock *clock)
{
    const Clock *old = strand->clock;
    clock_join(&strand->clock, clock);
    strand->recorder.has_news |= strand->clock != old;
}

void strand_learn_epoch(Strand *strand, Epoch epoch)
{
    if (!strand_knows(strand, epoch)) {
        clock_add(&strand->clock, epoch);
        strand->recorder.has_news = true;
    }
}

void strand_excuse(Strand *strand, Epoch epoch)
{
    if (!strand_knows(strand, epoch))
        slot_distrust(epoch);
    strand_learn_epoch(strand, epoch);
}

void strand_learn_present(Strand *strand)
{
    slots_add_all(&strand->clock);
    strand->recorder.has_news = true;
}

/* Taken with the world stopped, since one slot at a time would not keep to Note [Known release]. */
static Clock *at_collection;

void shadow_note_cleared_references(void)
{
    slots_add_all(&at_collection);
}

void strand_learn_collection(Strand *strand)
{
    strand_learn(strand, at_collection);
}

/* Locks */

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
