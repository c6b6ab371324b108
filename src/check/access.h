/* access.h: checking a plain access against the earlier ones (FastTrack).
 *
 * A cell keeps every access that is not ordered before a later one that would conflict with the same
 * accesses. Mostly that is one write and one read. Threads update a cell that is theirs alone without a lock,
 * so two first accesses within nanoseconds of each other may miss one another. */
#ifndef WEFT_ACCESS_H
#define WEFT_ACCESS_H
#include "check/strand.h"

/* `context` ends with the access's own frame, unless `site` is that. */
void check_access(Thread *self, u32 context, const Site *site, Ref object, size_t offset, size_t size,
                  bool writes);

static inline size_t element_offset(const Probe *probe, const Slot *operands)
{
    return probe->offset + ((size_t)(u32)operands[1] << probe->shift);
}

static inline bool is_same_epoch(Access a, Access b)
{
    return !((a ^ b) >> EPOCH_SHIFT);
}

static inline bool covers_bytes(Access outer, Access inner)
{
    return !(inner & ~outer & ALL_BYTES);
}

/* Whether the earlier access makes this one redundant. */
static inline bool access_implies(Access earlier, Access access)
{
    return is_same_epoch(earlier, access) && covers_bytes(earlier, access) &&
           (earlier | ~access) & ACCESS_WRITES;
}

/* A buffer that is filled again and again would end up with a History in each cell. So in a long array, an
 * access to some bytes of a cell may take the place of one to the others that is ordered before it. */
static inline bool is_buffer(Ref array)
{
    enum { SHORTEST_BUFFER = 64 };
    return array_length(decode(array)) >= SHORTEST_BUFFER;
}

/* What stands for both in one word; 0 if nothing does. Neighbouring bytes of one epoch share a stack. */
static ALWAYS_INLINE Access merged_access(Access earlier, Access access, Ref object)
{
    if (covers_bytes(access, ALL_BYTES) || covers_bytes(access, earlier))
        return access;
    if (is_same_epoch(earlier, access))
        return access | (earlier & ALL_BYTES);
    return is_buffer(object) ? access : 0;
}

/* Records an access that is ordered after both words of an untagged cell; false if two words will not do. A
 * write also stands in the second word, for the sake of Note [Shadow fast path]. */
static ALWAYS_INLINE bool record_in_cell(Cell *cell, Cell seen, Access access, Ref object)
{
    Access read = access;
    if (access & ACCESS_WRITES) {
        read = access = merged_access(seen.write, access, object);
        if (access && !(seen.read & ACCESS_WRITES) && !covers_bytes(access, seen.read))
            read = epoch_slot(seen.read) == epoch_slot(access) ? seen.read : is_buffer(object) ? access : 0;
        if (read)
            store_relaxed(&cell->write, access);
    } else if (!(seen.read & ACCESS_WRITES)) {
        read = merged_access(seen.read, access, object);
    }
    if (!read)
        return false;
    if (!seen.read)
        cell_note_use(cell);
    store_relaxed(&cell->read, read);
    return true;
}

/* A thread that reads what many read only renews its own entry: had a write come since, that would be gone.
 */
static ALWAYS_INLINE bool renew_in_history(Thread *self, Cell *cell, History *history, Access access)
{
    FOR_EACH_ENTRY (entry, history) {
        Access own = load_relaxed(entry);
        if (!own || epoch_slot(own) != epoch_slot(access))
            continue;
        if (access_implies(own, access)) {
            if (covers_bytes(own, ALL_BYTES))
                note_shared_read(&self->race, cell);
            return true;
        }
        if (!((own | access) & ACCESS_WRITES) && covers_bytes(access, own)) {
            store_relaxed(entry, access);
            store_relaxed(&cell->read, access);
            return true;
        }
    }
    return false;
}

static inline Cell cell_contents(const Cell *cell)
{
    return (Cell){load_acquire(&cell->write), load_relaxed(&cell->read)};
}

/* All that can be done without the cell's lock. The thread in the second word has been checked against the
 * first, so it need not be again. What has been used to synchronise is not checked at all. */
static ALWAYS_INLINE bool record_without_lock(Thread *self, Cell *cell, Cell seen, Access access, Ref object)
{
    if (is_tagged(seen.write))
        return !has_tag(seen.write, CELL_HISTORY) ||
               renew_in_history(self, cell, tagged_pointer(seen.write), access);
    return (!seen.read || epoch_slot(seen.read) == epoch_slot(access)) &&
           record_in_cell(cell, seen, access, object);
}
#endif
