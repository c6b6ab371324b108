/* cell.h: the state that the race detector keeps for each four bytes of the heap.
 *
 * Under -Xrace no field is smaller than that, so only the elements of small arrays share a cell.
 *
 *     63      50 49        27 26 25      5   4   3  0
 *    +----------+------------+--+---------+-----+-----+
 *    |   slot   |   count    |  |  node   |write|bytes|     an Access
 *    +----------+------------+--+---------+-----+-----+
 *
 * A cell usually holds the last write and the last read. Otherwise its first word has a tag in place of the
 * slot, and points at something that the cell owns. */
#ifndef WEFT_CELL_H
#define WEFT_CELL_H
#include "check/clock.h"
#include "check/context.h"

typedef u64 Access;

enum { CELL_BYTES = 4 };

/* The two cells of an object's header are free for synchronisation: its monitor, and the completion of a
 * class's initialisation or of a container's threads. A read-write lock has what writers release in the
 * first, and what readers do in the second. */
enum { MONITOR_OFFSET = 0, COMPLETION_OFFSET = 4 };

static inline NodeId access_node(Access access)
{
    return (NodeId)(access >> ACCESS_NODE_SHIFT) & ((1 << NODE_BITS) - 1);
}

typedef struct Cell {
    u64 write, read;
} Cell;

typedef enum CellTag {
    CELL_THREAD = LOWEST_TAG,  /* at Thread.tid: its Strand, or NULL once it has ended */
    CELL_HISTORY = SHARED_TAG, /* a History, for accesses that two words cannot hold; `read` is the latest */
    CELL_SYNC = 0xFFFF,        /* the Clock that has been released here; `read` has one more epoch */
} CellTag;

enum { TAG_SHIFT = 48 };

static inline bool is_tagged(u64 word)
{
    return word >> TAG_SHIFT >= LOWEST_TAG;
}

static inline bool has_tag(u64 word, CellTag tag)
{
    return word >> TAG_SHIFT == tag;
}

static inline void *tagged_pointer(u64 word)
{
    return (void *)(word & (((u64)1 << TAG_SHIFT) - 1));
}

/* Zero entries are unused. It only grows, so that it can be searched without its cell's lock. */
typedef struct History {
    Access entries[7];
    struct History *more;
} History;

#define FOR_EACH_ENTRY(entry, history)                                          \
    for (History *part_ = (history); part_; part_ = load_acquire(&part_->more)) \
        for (Access *entry = part_->entries; entry < part_->entries + COUNT_OF(part_->entries); entry++)

enum { CELLS_PER_PAGE = 1 << (SHADOW_PAGE_SHIFT - SHADOW_CELL_SHIFT) };
extern Cell *cells;

/* Of the table in Note [Shared reads]; threads whose slots are equal modulo this use the same. */
enum { SHARED_READ_PARTS = 32 };

bool cells_init(void);

static inline Cell *cell_at(Ref object, size_t offset)
{
    return &cells[((size_t)object << REF_SHIFT) / CELL_BYTES + offset / CELL_BYTES];
}

/* Before an empty cell is written. */
static ALWAYS_INLINE void cell_note_use(const Cell *cell)
{
    u8 *used = &shadow_pages_used[(size_t)(cell - cells) / CELLS_PER_PAGE];
    if (UNLIKELY(!load_relaxed(used)))
        store_relaxed(used, true);
}

/* One of a few spin locks, each held for some dozens of instructions. A Mutex costs twice as much. */
void cell_lock(const Cell *cell);
void cell_unlock(const Cell *cell);
/* Under that lock. */
void cell_set_pointer(Cell *cell, CellTag tag, void *pointer);
/* Stands in for memory outside the heap, or for anything else that has no object. */
Cell *cell_for_key(u64 key);
#endif
