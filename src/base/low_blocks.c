#include "base/low_blocks.h"

#include "base/bitset.h"
#include "base/list.h"
#include "base/low_space.h"
#include "base/os.h"

/* The start of a free block. Its last word repeats the size, for the block that follows. */
typedef struct FreeBlock {
    Link link;
    size_t size;
} FreeBlock;

enum {
    BINS_PER_DOUBLING = 8,
    BIN_COUNT = 32 * BINS_PER_DOUBLING,
    /* Memory goes back in aligned spans of this size, which is a multiple of every page size. */
    SPAN = 64 * KB,
    SPANS_AT_ONCE = 64,
};

static List bins[BIN_COUNT];
static u64 filled_bins[BIN_COUNT / 64];
static size_t roomy_bytes;

/* Both count from the start of the metadata, and are made when a block is first given back. */
static u64 *edges;        /* by grain: the first and the last of each free block */
static u64 *backed_spans; /* that may have free pages to return */
static bool has_backed_spans;

static size_t offset_of(const void *address)
{
    return (size_t)((const u8 *)address - code_space) - CODE_SPACE_SIZE;
}

/* Every block in a bin is larger than all in those before. */
static size_t bin_of(size_t size)
{
    size_t order = 63 - (size_t)__builtin_clzl(size);
    return order * BINS_PER_DOUBLING + (size * BINS_PER_DOUBLING >> order) % BINS_PER_DOUBLING;
}

static void set_edges(const FreeBlock *block, bool is_free)
{
    bitset_set(edges, offset_of(block) / LOW_GRAIN, is_free);
    bitset_set(edges, (offset_of(block) + block->size) / LOW_GRAIN - 1, is_free);
}

static void enlist(u8 *start, size_t size)
{
    FreeBlock *block = (FreeBlock *)start;
    size_t *footer = (size_t *)(start + size) - 1;
    unpoison(block, sizeof *block);
    unpoison(footer, sizeof *footer);
    block->size = *footer = size;
    list_append(&bins[bin_of(size)], &block->link);
    bitset_add(filled_bins, bin_of(size));
    set_edges(block, true);
    store_relaxed(&roomy_bytes, roomy_bytes + (size >= SPAN ? size : 0));
}

/* Returns its size. */
static size_t delist(FreeBlock *block)
{
    List *bin = &bins[bin_of(block->size)];
    list_remove(bin, &block->link);
    bitset_set(filled_bins, bin_of(block->size), bin->first != NULL);
    set_edges(block, false);
    store_relaxed(&roomy_bytes, roomy_bytes - (block->size >= SPAN ? block->size : 0));
    return block->size;
}

void *low_blocks_take(size_t size)
{
    FreeBlock *block = bins[bin_of(size)].last;
    if (!block || block->size < size) {
        size_t bin = bitset_next(filled_bins, bin_of(size) + 1, BIN_COUNT);
        if (bin == BIN_COUNT)
            return NULL;
        block = bins[bin].last;
    }
    size_t rest = delist(block) - size;
    if (rest)
        enlist((u8 *)block + size, rest);
    return block;
}

void low_blocks_give(void *start, size_t size)
{
    VM_ASSERT(((uintptr_t)start | size) % LOW_GRAIN == 0, "%zu bytes at %p are no block", size, start);
    if (!edges) {
        edges = allocate(bitset_words(METADATA_SPACE_SIZE / LOW_GRAIN + 1) * sizeof(u64));
        backed_spans = allocate(bitset_words(METADATA_SPACE_SIZE / SPAN + 1) * sizeof(u64));
    }
    poison(start, size);
    u8 *low = start, *high = low + size;
    /* The neighbours' own words, one on either side, may cease to be needed too. */
    for (size_t span = (MAX(offset_of(low), 1) - 1) / SPAN; span <= offset_of(high) / SPAN; span++)
        bitset_add(backed_spans, span);
    has_backed_spans = true;

    if (bitset_has(edges, offset_of(high) / LOW_GRAIN))
        high += delist((FreeBlock *)high);
    if (offset_of(low) && bitset_has(edges, offset_of(low) / LOW_GRAIN - 1))
        low -= delist((FreeBlock *)(low - ((size_t *)low)[-1]));
    enlist(low, (size_t)(high - low));
}

size_t low_blocks_roomy_bytes(void)
{
    return load_relaxed(&roomy_bytes);
}

/* Returns how many spans that was, at most `limit`. */
static size_t discard_inside(FreeBlock *block, size_t limit)
{
    size_t end = (offset_of(block) + block->size - sizeof(size_t)) / SPAN, count = 0;
    for (size_t span = offset_of(block) / SPAN + 1;
         count < limit && (span = bitset_next(backed_spans, span, end)) < end;) {
        size_t first = span;
        for (; span < end && count < limit && bitset_has(backed_spans, span); span++, count++)
            bitset_remove(backed_spans, span);
        os_discard(code_space + CODE_SPACE_SIZE + first * SPAN, (span - first) * SPAN);
    }
    return count;
}

bool low_blocks_discard_some(void)
{
    size_t count = 0;
    for (size_t bin = bin_of(SPAN); has_backed_spans && bin < BIN_COUNT; bin++)
        for (FreeBlock *block = bins[bin].first; block && count < SPANS_AT_ONCE; block = block->link.next)
            count += discard_inside(block, SPANS_AT_ONCE - count);
    has_backed_spans = count == SPANS_AT_ONCE;
    return count;
}
