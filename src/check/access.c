#include "check/access.h"

#include "check/report.h"

/* A History keeps this many times its seven accesses; then a new read replaces an old one. */
enum { MAX_HISTORY_PARTS = 8 };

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
    FOR_EACH_ENTRY (entry, history) {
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

static NOINLINE Access record_with_lock(const Strand *strand, Cell *cell, Access access, Ref object)
{
    Access rival = 0;
    cell_lock(cell);
    Cell seen = cell_contents(cell);
    if (!is_tagged(seen.write) && !(strand_knows(strand, seen.write) && strand_knows(strand, seen.read) &&
                                    record_in_cell(cell, seen, access, object))) {
        History *history = allocate(sizeof(History));
        history->entries[0] = seen.write;
        history->entries[1] = seen.read & ACCESS_WRITES ? 0 : seen.read;
        cell_set_pointer(cell, CELL_HISTORY, history);
    }
    u64 word = load_relaxed(&cell->write);
    if (has_tag(word, CELL_HISTORY)) {
        rival = update_history(strand, tagged_pointer(word), access);
        store_relaxed(&cell->read, access);
    }
    cell_unlock(cell);
    return rival;
}

/* Returns a rival, as update_history does. */
static Access record(Thread *self, Cell *cell, Cell seen, Access access, Ref object)
{
    self->race.strand->recorder.has_news = true;
    return record_without_lock(self, cell, seen, access, object)
               ? 0
               : record_with_lock(self->race.strand, cell, access, object);
}

static bool is_unknown_write(const Strand *strand, Access earlier, Access access)
{
    return earlier & ACCESS_WRITES && earlier & access & ALL_BYTES && !strand_knows(strand, earlier);
}

/* An optimistic read leaves no trace, since the next writer is not meant to wait for it. */
static Access unknown_write(const Strand *strand, Cell seen, Access access)
{
    if (!is_tagged(seen.write))
        return is_unknown_write(strand, seen.write, access) ? seen.write : 0;
    FOR_EACH_ENTRY (entry, has_tag(seen.write, CELL_HISTORY) ? tagged_pointer(seen.write) : NULL) {
        Access earlier = load_relaxed(entry);
        if (is_unknown_write(strand, earlier, access))
            return earlier;
    }
    return 0;
}

static NodeId node_for_access(Strand *strand, u32 context, const Site *site)
{
    u64 hash = context_hash(context, low_pointer(site)) + strand->recorder.lock_salt;
    u32 extended;
    if (context_find(hash, &extended))
        return node_of(extended);
    NodeId node = node_of(probe_extend_context(context, site));
    if (strand->recorder.lock_salt) {
        node = context_child(node, LABEL_LOCKS, strand_locks(strand));
        context_remember(hash, node << MODE_BITS);
    }
    return node;
}

void check_access(Thread *self, u32 context, const Site *site, Ref object, size_t offset, size_t size,
                  bool writes)
{
    Strand *strand = context_is_checked(context) ? strand_of(self) : NULL;
    if (!strand)
        return;
    Access base = strand->epoch | (writes ? ACCESS_WRITES : 0) |
                  (u64)node_for_access(strand, context, site) << ACCESS_NODE_SHIFT;
    for (size_t at = offset, end = offset + size; at < end; at = (at | (CELL_BYTES - 1)) + 1) {
        Access access =
            base | (((1u << MIN(end - at, (size_t)CELL_BYTES)) - 1) << at % CELL_BYTES & ALL_BYTES);
        Cell *cell = cell_at(object, at), seen = cell_contents(cell);
        if (access_implies(writes ? seen.write : seen.read, access))
            continue;
        Access rival = strand->recorder.optimistic && !writes ? unknown_write(strand, seen, access)
                                                              : record(self, cell, seen, access, object);
        if (UNLIKELY(rival)) {
            size_t first_byte = ALIGN_DOWN(at, CELL_BYTES) + (size_t)__builtin_ctzl(access & rival);
            race_found(self, &(Race){decode(object), first_byte, access, rival});
        }
    }
}
