/* allocate.c: what happens when an object does not fit in its thread's buffer.
 *
 * Buffers are cut from one shared region. A thread's first is small and each is twice the last, so a thread
 * never holds much more than it has used. A buffer is zeroed in steps, just ahead of its use, so that
 * constructors write to lines that are in the first-level cache. */
#include "heap/heap.h"

#include "base/activity.h"
#include "base/options.h"
#include "heap/backing.h"
#include "heap/collect.h"
#include "heap/eden.h"
#include "heap/host.h"
#include "heap/record_hooks.h"
#include "heap/region.h"
#include "heap/shadow.h"

#include <string.h>

enum {
    SMALLEST_BUFFER = 1 * KB,
    ZEROING_STEP = 16 * KB,
    /* A buffer is given up only if less than this fraction of it is left. */
    WASTE_FRACTION = 16,
};

/* Guarded by heap_lock. */
static struct {
    u32 budget;
    EdenUse use;
    u32 current;
    u32 overdraft; /* the region for heap_materialize, once the heap is full */
} eden;

static i64 allocations_since_stress;

typedef struct Block {
    Ref start, end;
    bool is_zero;
} Block;

EdenUse eden_use(void)
{
    return eden.use;
}

u32 eden_regions_left(void)
{
    u32 used = load_relaxed(&eden.use.regions);
    return eden.budget - MIN(used, eden.budget);
}

size_t eden_unused_bytes(void)
{
    u32 current = load_relaxed(&eden.current);
    return current ? (size_t)(region_end(current) - load_relaxed(&regions[current].top)) << REF_SHIFT : 0;
}

void eden_close(void)
{
    for (u32 i = 0; i < host_thread_count(); i++) {
        Tlab *tlab = thread_tlab(host_thread_at(i));
        heap_retire_tlab(tlab);
        tlab->last_size /= 4;
    }
    eden.current = eden.overdraft = NO_REGION;
}

void eden_open(u32 regions_allowed)
{
    eden.budget = regions_allowed;
    eden.use = (EdenUse){0};
}

void heap_retire_tlab(Tlab *tlab)
{
    write_filler(tlab->top, tlab->limit);
    tlab->allocated_bytes = heap_allocated_bytes(tlab);
    tlab->top = tlab->end = tlab->limit = 0;
}

u64 heap_allocated_bytes(const Tlab *tlab)
{
    /* Another thread may ask while the buffer is being replaced. */
    u32 unused = load_relaxed(&tlab->limit) - load_relaxed(&tlab->top);
    return load_relaxed(&tlab->allocated_bytes) - (unused <= REGION_WORDS ? (u64)unused << REF_SHIFT : 0);
}

/* A large object may overdraw the budget, or one that is larger than all of it could never be had. */
static u32 take_eden_regions(u32 count)
{
    ASSERT_LOCKED(&heap_lock);
    u32 index = eden.use.regions < eden.budget && count <= collect_room() ? regions_take(count) : NO_REGION;
    if (index) {
        regions[index].serial = eden.use.regions;
        eden.use.regions += count;
    }
    return index;
}

/* Between `least` and `most` words; empty if it is time to collect. */
static Block cut_block(u32 least, u32 most)
{
    Block block = {0};
    mutex_lock(&heap_lock);
    if (eden_unused_bytes() < (size_t)least << REF_SHIFT) {
        u32 index = take_eden_regions(1);
        if (!index) {
            mutex_unlock(&heap_lock);
            return block;
        }
        region_open(index, REGION_YOUNG);
        eden.current = index;
    }
    Region *region = &regions[eden.current];
    block = (Block){region->top, region->top + MIN(most, region_end(eden.current) - region->top),
                    region_is_fresh(eden.current)};
    region->top = block.end;
    eden.use.small_bytes += (size_t)(block.end - block.start) << REF_SHIFT;
    mutex_unlock(&heap_lock);
    return block;
}

static void zero_words(Ref start, Ref end)
{
    if (UNLIKELY(heap_shadow))
        shadow_clear(start, end);
    memset(object_at(start), 0, (size_t)(end - start) << REF_SHIFT);
}

/* Under stress nothing is zeroed ahead, so that every allocation comes here, compiled code's too. */
static Object *bump(Tlab *tlab, u32 words)
{
    Ref start = tlab->top;
    tlab->top += words;
    if (tlab->top > tlab->end) {
        u32 ahead = options.CollectALot ? 0 : MIN(words_in(ZEROING_STEP), tlab->limit - tlab->top);
        zero_words(tlab->end, tlab->top + ahead);
        tlab->end = tlab->top + ahead;
    }
    return object_at(start);
}

static Object *allocate_small(Thread *self, size_t size)
{
    Tlab *tlab = thread_tlab(self);
    u32 words = words_in(size);
    if (words <= tlab->limit - tlab->top)
        return bump(tlab, words);
    if (eden_unused_bytes() < size && eden_regions_left()) {
        collect_pace(self, 1);
        backing_prepare(self);
    }
    bool keeps_buffer = tlab->limit - tlab->top > words_in(tlab->last_size) / WASTE_FRACTION;
    u32 buffer_size = MIN(MAX(2 * tlab->last_size, (u32)SMALLEST_BUFFER), (u32)REGION_SIZE);
    Block block = cut_block(words, keeps_buffer ? words : MAX(words, words_in(buffer_size)));
    if (!block.start)
        return NULL;
    tlab->allocated_bytes += (u64)(block.end - block.start) << REF_SHIFT;
    if (keeps_buffer) {
        if (!block.is_zero)
            zero_words(block.start, block.end);
        return object_at(block.start);
    }
    heap_retire_tlab(tlab);
    tlab->last_size = buffer_size;
    tlab->top = block.start;
    tlab->end = block.is_zero && !options.CollectALot ? block.end : block.start;
    tlab->limit = block.end;
    return bump(tlab, words);
}

static void zero_large_block(void *argument)
{
    const Block *block = argument;
    for (Ref start = block->start; start < block->end; start += REGION_WORDS)
        if (!region_is_fresh(region_of(start)))
            zero_words(start, MIN(block->end, region_end(region_of(start))));
}

/* Until they are opened its regions are no part of the heap, so zeroing them holds up no pause. */
static Object *allocate_large(Thread *self, const Class *cls, size_t size)
{
    collect_pace(self, regions_for(size));
    mutex_lock(&heap_lock);
    u32 index = take_eden_regions(regions_for(size));
    mutex_unlock(&heap_lock);
    if (!index)
        return NULL;
    Block block = {region_start(index), region_start(index) + words_in(size), false};
    host_block(self, zero_large_block, &block);
    mutex_lock(&heap_lock);
    regions[index].top = block.end;
    regions[index].large = true;
    regions[index].holds_references = cls->shape != SHAPE_PRIMITIVE_ARRAY;
    region_open(index, REGION_YOUNG);
    mutex_unlock(&heap_lock);
    thread_tlab(self)->allocated_bytes += size;
    return object_at(block.start);
}

/* Only with `may_open` does it take a region for the purpose. */
static Object *allocate_on_overdraft(size_t size, bool may_open)
{
    Object *object = NULL;
    mutex_lock(&heap_lock);
    if (may_open && !eden.overdraft) {
        eden.overdraft = regions_overdraw();
        if (eden.overdraft)
            region_open(eden.overdraft, REGION_YOUNG);
    }
    Region *region = &regions[eden.overdraft];
    if (eden.overdraft && size < LARGE_OBJECT_SIZE &&
        words_in(size) <= region_end(eden.overdraft) - region->top) {
        object = memset(object_at(region->top), 0, size);
        region->top += words_in(size);
    }
    mutex_unlock(&heap_lock);
    return object;
}

/* Zeroed memory, or NULL if the heap is full. */
static Object *allocate_or_collect(Thread *self, const Class *cls, size_t size)
{
    activity_note();
    if (UNLIKELY(options.CollectALot) && fetch_add(&allocations_since_stress, 1) + 1 >= options.CollectALot) {
        store_relaxed(&allocations_since_stress, 0);
        collect_for_stress(self);
    }
    for (;;) {
        u64 collections = collect_count();
        Object *object =
            size < LARGE_OBJECT_SIZE ? allocate_small(self, size) : allocate_large(self, cls, size);
        if (LIKELY(object) || !collect_for_allocation(self, regions_for(size), collections))
            return object;
    }
}

static Object *initialize_or_throw(Thread *self, Object *object, Class *cls, u32 length_offset, u32 length)
{
    if (UNLIKELY(!object)) {
        host_throw_out_of_memory(self, "Java heap space");
        return NULL;
    }
    object->cls = low_pointer(cls);
    if (length_offset)
        FIELD_AT(u32, object, length_offset) = length;
    fence_release();
    return object;
}

typedef struct Allocation {
    Thread *self;
    Class *cls;
    size_t size;
    Object *object;
} Allocation;

static void find_room(void *argument)
{
    Allocation *allocation = argument;
    host_before_allocation(allocation->self, allocation->size);
    allocation->object = allocate_or_collect(allocation->self, allocation->cls, allocation->size);
}

static Object *finish(Allocation allocation, u32 length_offset, u32 length)
{
    Object *object =
        initialize_or_throw(allocation.self, allocation.object, allocation.cls, length_offset, length);
    if (object)
        RECORD(EVENT_BIT(EVENT_ALLOCATION_SAMPLE),
               record_allocation(allocation.self, object, allocation.size));
    return object;
}

Object *heap_allocate_slow(Thread *self, Class *cls, size_t size, u32 length_offset, u32 length)
{
    Allocation allocation = {self, cls, size, NULL};
    find_room(&allocation);
    return finish(allocation, length_offset, length);
}

Object *heap_allocate_unpinned(Thread *self, Class *cls, size_t size, u32 length_offset, u32 length)
{
    Allocation allocation = {self, cls, size, NULL};
    host_unpinned(self, find_room, &allocation);
    return finish(allocation, length_offset, length);
}

Object *heap_materialize(Thread *self, Class *cls, i32 length)
{
    bool is_array = class_is_array(cls);
    size_t size = is_array ? array_size(cls, length) : cls->instance_size;
    Object *object = allocate_on_overdraft(size, false);
    if (!object)
        object = allocate_or_collect(self, cls, size);
    if (!object)
        object = allocate_on_overdraft(size, true);
    return initialize_or_throw(self, object, cls, is_array ? ARRAY_LENGTH_OFFSET : 0, (u32)length);
}
