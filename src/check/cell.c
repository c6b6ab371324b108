#include "check/cell.h"

#include "base/os.h"
#include "check/strand.h"
#include "heap/heap.h"
#include "heap/shadow.h"

#include <sched.h>

enum { LOCK_COUNT = 256, KEYED_CELL_BITS = 12 };

void *heap_shadow;
u64 *shared_reads;
Cell *cells;
u8 *shadow_pages_used;

static size_t cell_count;
static u8 *pages_that_own; /* a flag for each page, like shadow_pages_used */
static struct {
    _Alignas(64) bool held;
} locks[LOCK_COUNT];

bool cells_init(void)
{
    /* The keyed cells follow the heap's. */
    cell_count = heap_reserved_size() / CELL_BYTES;
    size_t total = cell_count + (1 << KEYED_CELL_BITS), pages = total / CELLS_PER_PAGE + 1;
    cells = os_reserve(total * sizeof(Cell));
    shadow_pages_used = os_reserve(pages);
    pages_that_own = os_reserve(pages);
    shared_reads = low_space_allocate(SHARED_READ_PARTS * sizeof(u64) << SHARED_READ_BITS);
    heap_shadow = cells;
    return cells && shadow_pages_used && pages_that_own;
}

static bool *lock_of(const Cell *cell)
{
    return &locks[(size_t)(cell - cells) * LOOKUP_MULTIPLIER / 65536 % LOCK_COUNT].held;
}

void cell_lock(const Cell *cell)
{
    enum { SPINS = 50 };
    bool *held = lock_of(cell);
    while (UNLIKELY(exchange(held, true))) {
        for (u32 spin = 0; load_relaxed(held); spin++) {
            if (spin < SPINS)
                cpu_relax();
            else
                sched_yield();
        }
    }
}

void cell_unlock(const Cell *cell)
{
    store_release(lock_of(cell), false);
}

Cell *cell_for_key(u64 key)
{
    return &cells[cell_count + (key * GOLDEN_RATIO >> (64 - KEYED_CELL_BITS))];
}

static size_t page_of(const Cell *cell)
{
    return (size_t)(cell - cells) / CELLS_PER_PAGE;
}

static void note_ownership(const Cell *cell)
{
    if (!load_relaxed(&pages_that_own[page_of(cell)]))
        store_relaxed(&pages_that_own[page_of(cell)], true);
}

void cell_set_pointer(Cell *cell, CellTag tag, void *pointer)
{
    cell_note_use(cell);
    note_ownership(cell);
    store_release(&cell->write, (u64)tag << TAG_SHIFT | (uintptr_t)pointer);
}

static void free_owned(u64 word)
{
    if (has_tag(word, CELL_SYNC)) {
        clock_release(tagged_pointer(word));
    } else if (has_tag(word, CELL_THREAD)) {
        strand_free(tagged_pointer(word));
    } else {
        for (History *history = tagged_pointer(word), *more; history; history = more) {
            more = history->more;
            free(history);
        }
    }
}

/* For this and the next, the cells lie within one page. */
static void free_all_owned(const Cell *start, size_t count)
{
    if (load_relaxed(&pages_that_own[page_of(start)]))
        for (const Cell *cell = start; cell < start + count; cell++)
            if (is_tagged(cell->write))
                free_owned(cell->write);
}

static void clear_part(Cell *start, size_t count)
{
    size_t page = page_of(start);
    if (!load_relaxed(&shadow_pages_used[page]))
        return;
    free_all_owned(start, count);
    memset(start, 0, count * sizeof(Cell));
    if (count == CELLS_PER_PAGE)
        shadow_pages_used[page] = pages_that_own[page] = false;
}

static size_t left_in_page(const Cell *cell)
{
    return CELLS_PER_PAGE - (size_t)(cell - cells) % CELLS_PER_PAGE;
}

void shadow_clear(Ref start, Ref end)
{
    const Cell *last = cell_at(end, 0);
    for (Cell *cell = cell_at(start, 0); cell < last; cell += left_in_page(cell))
        clear_part(cell, MIN(left_in_page(cell), (size_t)(last - cell)));
}

void shadow_discard(Ref start, Ref end)
{
    shadow_clear(start, end);
    os_discard(cell_at(start, 0), (size_t)(cell_at(end, 0) - cell_at(start, 0)) * sizeof(Cell));
}

/* What a cell owns has one owner. The rest of the source stays until its memory is used again. */
void shadow_move(Ref from, Ref to, size_t size)
{
    Cell *source = cell_at(from, 0), *target = cell_at(to, 0);
    size_t distance = (size_t)(source > target ? source - target : target - source);
    for (size_t left = size / CELL_BYTES, count; left; left -= count, source += count, target += count) {
        count = MIN(MIN(left, distance), MIN(left_in_page(source), left_in_page(target)));
        if (!load_relaxed(&shadow_pages_used[page_of(source)])) {
            clear_part(target, count);
            continue;
        }
        free_all_owned(target, count);
        cell_note_use(target);
        memcpy(target, source, count * sizeof(Cell));
        for (size_t index = 0; load_relaxed(&pages_that_own[page_of(source)]) && index < count; index++) {
            if (is_tagged(source[index].write)) {
                note_ownership(target);
                source[index].write = 0;
            }
        }
    }
}
