#include "check/access.h"

#include "check/report.h"

/* A History keeps this many times its seven accesses; then a new read replaces an old one. */
enum { MAX_HISTORY_PARTS = 8 };

static bool is_same_epoch(Access a, Access b)
{
    return !((a ^ b) >> EPOCH_SHIFT);
}

static bool covers_bytes(Access outer, Access inner)
{
    return !(inner & ~outer & ALL_BYTES);
}

/* Whether the earlier access makes this one redundant. */
static bool implies(Access earlier, Access access)
{
    return is_same_epoch(earlier, access) && covers_bytes(earlier, access) &&
           (earlier | ~access) & ACCESS_WRITES;
}

/* What stands for both in one word; 0 if nothing does. Neighbouring bytes of one epoch share a stack. */
static Access merged(Access earlier, Access access)
{
    if (covers_bytes(access, earlier))
        return access;
    return is_same_epoch(earlier, access) && !((earlier ^ access) & ACCESS_WRITES)
               ? access | (earlier & ALL_BYTES)
               : 0;
}

/* The cell's two words will do, and hold no race, if the thread knows of both. A write also stands in the
 * second word, for the sake of Note [Shadow fast path]. */
static ALWAYS_INLINE bool try_simple_update(const Strand *strand, Cell *cell, u64 write, Access access,
                                            bool locked)
{
    u64 read = load_relaxed(&cell->read);
    u32 slot = epoch_slot(access);
    bool writes = access & ACCESS_WRITES;
    if (locked ? !strand_knows(strand, write) || !strand_knows(strand, read)
               : (read && epoch_slot(read) != slot) || (write && epoch_slot(write) != slot &&
                                                        !(read && !writes && strand_knows(strand, write))))
        return false;
    Access new_write = writes ? merged(write, access) : write;
    Access new_read = read & ACCESS_WRITES ? writes ? new_write : access : merged(read, access);
    if ((writes && !new_write) || !new_read)
        return false;
    if (!read)
        cell_note_use(cell);
    if (writes)
        store_relaxed(&cell->write, new_write);
    store_relaxed(&cell->read, new_read);
    return true;
}

#define FOR_EACH_ENTRY(entry, history)                                          \
    for (History *part_ = (history); part_; part_ = load_acquire(&part_->more)) \
        for (Access *entry = part_->entries; entry < part_->entries + COUNT_OF(part_->entries); entry++)

/* A thread that reads what many read only renews its own entry: had a write come since, that would be gone.
 */
static bool try_renew(History *history, Access access)
{
    FOR_EACH_ENTRY(entry, history)
    {
        Access own = load_relaxed(entry);
        if (!own || epoch_slot(own) != epoch_slot(access))
            continue;
        if (implies(own, access))
            return true;
        if (!((own | access) & ACCESS_WRITES) && (own & ALL_BYTES) == (access & ALL_BYTES)) {
            store_relaxed(entry, access);
            return true;
        }
    }
    return false;
}

static Access *room_in(History *history, Access access)
{
    Access *victim = NULL;
    u32 parts = 1, reads = 0;
    for (History *part = history;; part = part->more, parts++) {
        for (Access *entry = part->entries; entry < part->entries + COUNT_OF(part->entries); entry++) {
            if (!*entry)
                return entry;
            if (!(*entry & ACCESS_WRITES) && epoch_slot(access) % ++reads == 0)
                victim = entry;
        }
        if (!part->more && parts == MAX_HISTORY_PARTS)
            return victim ? victim : part->entries;
        if (!part->more)
            store_release(&part->more, (History *)allocate(sizeof(History)));
    }
}

/* Returns an earlier access that races with this one, or 0. A write takes the place of all that it meets, so
 * that each race is found once and not at every later access. */
static Access update_history(const Strand *strand, History *history, Access access)
{
    Access rival = 0;
    FOR_EACH_ENTRY(entry, history)
    {
        Access earlier = *entry;
        if (is_same_epoch(earlier, access) && !((earlier ^ access) & ACCESS_WRITES)) {
            access |= earlier & ALL_BYTES;
            store_relaxed(entry, 0);
        } else if (earlier & access & ALL_BYTES) {
            bool known = strand_knows(strand, earlier);
            if (!known && (earlier | access) & ACCESS_WRITES && !(rival & ACCESS_WRITES))
                rival = earlier;
            if (access & ACCESS_WRITES || (known && !(earlier & ACCESS_WRITES))) {
                earlier &= ~(access & ALL_BYTES);
                store_relaxed(entry, earlier & ALL_BYTES ? earlier : 0);
            }
        }
    }
    store_relaxed(room_in(history, access), access);
    return rival;
}

static NOINLINE Access update_shared(const Strand *strand, Cell *cell, Access access)
{
    u64 word = load_acquire(&cell->write);
    if (has_tag(word, CELL_HISTORY) && try_renew(tagged_pointer(word), access))
        return 0;
    Access rival = 0;
    mutex_lock(cell_lock(cell));
    word = cell->write;
    if (!is_tagged(word) && !try_simple_update(strand, cell, word, access, true)) {
        History *history = allocate(sizeof(History));
        history->entries[0] = word;
        history->entries[1] = cell->read & ACCESS_WRITES ? 0 : cell->read;
        store_relaxed(&cell->read, 0);
        cell_set_pointer(cell, CELL_HISTORY, history);
        word = (u64)CELL_HISTORY << TAG_SHIFT | (uintptr_t)history;
    }
    if (has_tag(word, CELL_HISTORY))
        rival = update_history(strand, tagged_pointer(word), access);
    mutex_unlock(cell_lock(cell));
    return rival;
}

void check_access(Thread *self, u32 context, const Probe *probe, Ref object, size_t offset, size_t size,
                  bool writes)
{
    Strand *strand = context_is_checked(context) ? strand_of(self) : NULL;
    if (!strand || (strand->optimistic && !writes))
        return;
    Access base = strand->epoch | (writes ? ACCESS_WRITES : 0);
    bool has_node = false;
    for (size_t at = offset, end = offset + size; at < end; at = (at | (CELL_BYTES - 1)) + 1) {
        u32 bytes = ((1u << MIN(end - at, (size_t)CELL_BYTES)) - 1) << at % CELL_BYTES & ALL_BYTES;
        Cell *cell = cell_at(object, at);
        u64 write = load_relaxed(&cell->write);
        if (implies(writes ? write : load_relaxed(&cell->read), base | bytes))
            continue;
        if (!has_node) {
            NodeId node = node_of(probe ? context_extend(context, probe) : context);
            if (UNLIKELY(strand->locks.count))
                node = context_child(node, LABEL_LOCKS, strand_locks(strand));
            base |= (u64)node << ACCESS_NODE_SHIFT;
            strand->accessed = has_node = true;
        }
        if (LIKELY(!is_tagged(write) && try_simple_update(strand, cell, write, base | bytes, false)))
            continue;
        Access rival = update_shared(strand, cell, base | bytes);
        if (UNLIKELY(rival))
            race_found(self, &(Race){decode(object), at, base | bytes, rival});
    }
}
