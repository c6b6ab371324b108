#include "heap/evacuate.h"

#include "heap/host.h"
#include "heap/shadow.h"
#include "heap/workers.h"

#include <string.h>

/* Tags in the low bits of a header's class. A forwarded header has the new Ref in place of the mark. */
enum { TAG_FORWARDED = 1, TAG_KEPT = 2, TAG_BITS = 7 };
#define HEADER_TAG(tag) ((u64)(tag) << 32)

enum {
    /* Small objects are copied in one piece of this size, so a space ends that far before its region. */
    COPY_UNIT = 32,
    WRITE_AHEAD = 512,
    LONG_COPY = 256,
    INITIAL_TASKS = 2 * SLICE_LENGTH,
};

/* A task is the address of a slot in the heap, or, with its low bit set, an object to scan and the index
 * at which to go on. */
static inline u64 object_task(Ref object, u32 index)
{
    return (u64)object << 32 | index << 1 | 1;
}

/* The hot part of an Evacuator. It is a local variable, so that it stays in registers across stores. */
typedef struct Cursor {
    u8 *base;
    u64 *top;
} Cursor;

static ALWAYS_INLINE Object *object_from(const Cursor *cursor, Ref ref)
{
    return (Object *)(cursor->base + ((size_t)ref << REF_SHIFT));
}

static ALWAYS_INLINE bool is_condemned(RegionKind kind)
{
    return kind >= REGION_FROM_NEWEST;
}

static ALWAYS_INLINE const Class *untagged_class(const Object *object)
{
    return low_address(load_relaxed(&object->cls) & ~(u32)TAG_BITS);
}

static NOINLINE u64 *grow_stack(Evacuator *self, u64 *top, size_t needed)
{
    size_t count = (size_t)(top - self->bottom), capacity = 2 * (count + needed);
    self->bottom = reallocate(self->bottom, capacity * sizeof(u64));
    self->end = self->bottom + capacity;
    return self->bottom + count;
}

static ALWAYS_INLINE void make_room(Evacuator *self, Cursor *cursor, size_t tasks)
{
    if (UNLIKELY((size_t)(self->end - cursor->top) < tasks))
        cursor->top = grow_stack(self, cursor->top, tasks);
}

static ALWAYS_INLINE void push_slot(void *context, Ref *slot)
{
    Cursor *cursor = context;
    Ref ref = load_relaxed(slot);
    if (region_kind(ref) >= REGION_CANDIDATE) {
        __builtin_prefetch(object_from(cursor, ref), 1);
        *cursor->top++ = (uintptr_t)slot;
    }
}

static ALWAYS_INLINE void push_contents(Evacuator *self, Cursor *cursor, Ref ref, const Class *cls)
{
    if (LIKELY(cls->shape == SHAPE_PLAIN)) {
        make_room(self, cursor, cls->instance_size / sizeof(Ref));
        scan_declared_fields(object_from(cursor, ref), cls, push_slot, cursor);
    } else if (cls->shape != SHAPE_PRIMITIVE_ARRAY) {
        make_room(self, cursor, 1);
        *cursor->top++ = object_task(ref, 0);
    }
}

static void close_space(Evacuator *self, u32 which)
{
    Space *space = &self->spaces[which];
    if (space->end) {
        Region *region = &regions[region_of(space->end)];
        region->top = region->indexed = space->top;
    }
    *space = (Space){0};
}

static NOINLINE bool open_space(Evacuator *self, u32 which)
{
    if (self->out_of_room)
        return false;
    mutex_lock(&heap_lock);
    u32 index = regions_take(1);
    if (index) {
        regions[index].age = 1;
        regions[index].top = regions[index].indexed = region_end(index);
        region_open(index, which == SPACE_YOUNG ? REGION_YOUNG : REGION_OLD);
    }
    mutex_unlock(&heap_lock);
    if (!index) {
        self->out_of_room = true;
        return false;
    }
    close_space(self, which);
    self->spaces[which] = (Space){region_start(index), region_end(index) - words_in(COPY_UNIT)};
    return true;
}

/* Where an object is, given a header that has a tag. */
static ALWAYS_INLINE Ref settled_at(Ref ref, u64 header)
{
    return header & HEADER_TAG(TAG_FORWARDED) ? (Ref)header : ref;
}

static NOINLINE Ref keep_in_place(Evacuator *self, Ref ref, u64 header)
{
    u64 found = compare_and_exchange((u64 *)object_at(ref), header, header | HEADER_TAG(TAG_KEPT));
    if (found != header)
        return settled_at(ref, found);
    vector_push(&self->kept, ref);
    /* It may end up old, and scanning it dirties the cards that it then needs. */
    if (regions[region_of(ref)].large)
        region_set_cards(region_of(ref), CARD_CLEAN);
    Cursor cursor = {heap_base, self->top};
    push_contents(self, &cursor, ref, low_address((LowPointer)(header >> 32)));
    self->top = cursor.top;
    return ref;
}

/* It may read past the object, and so into the copy. */
static ALWAYS_INLINE void copy_unit(u8 *to, const u8 *from)
{
    typedef u8 Half __attribute__((vector_size(COPY_UNIT / 2), aligned(1)));
    Half first = ((const Half *)from)[0], second = ((const Half *)from)[1];
    ((Half *)to)[0] = first;
    ((Half *)to)[1] = second;
}

static ALWAYS_INLINE void copy_words(u8 *to, const u8 *from, size_t size)
{
    copy_unit(to, from);
    if (size > LONG_COPY) {
        memcpy(to, from, size);
        return;
    }
    for (size_t done = COPY_UNIT; done < size; done += COPY_UNIT) {
        copy_unit(to + done, from + done);
        fence_compiler(); /* or the loop becomes a call */
    }
}

/* A worker claims an object before it copies it: the others need only the new address. */
static ALWAYS_INLINE Ref evacuate(Evacuator *self, Cursor *cursor, Ref ref, RegionKind kind, bool parallel)
{
    Object *from = object_from(cursor, ref);
    u64 header = load_relaxed((u64 *)from);
    if (header & HEADER_TAG(TAG_BITS))
        return settled_at(ref, header);
    const Class *cls = low_address((LowPointer)(header >> 32));
    size_t size = LIKELY(cls->shape == SHAPE_PLAIN) ? cls->instance_size : object_size_as(from, cls);
    u32 which = kind == REGION_FROM_NEWEST ? SPACE_YOUNG : SPACE_OLD;
    Space *space = &self->spaces[which];
    if (UNLIKELY(size >= LARGE_OBJECT_SIZE ||
                 (words_in(size) > space->end - space->top && !open_space(self, which)))) {
        self->top = cursor->top;
        ref = keep_in_place(self, ref, header);
        cursor->top = self->top;
        return ref;
    }
    Ref moved = space->top;
    Object *to = object_from(cursor, moved);
    u64 forwarding = HEADER_TAG(TAG_FORWARDED) | moved;
    if (parallel) {
        u64 found = compare_and_exchange((u64 *)from, header, forwarding);
        if (UNLIKELY(found != header))
            return settled_at(ref, found);
    }
    space->top = moved + words_in(size);
    __builtin_prefetch((u8 *)to + WRITE_AHEAD, 1);
    self->copied_words[kind - FIRST_CONDEMNED] += words_in(size);
    copy_words((u8 *)to, (const u8 *)from, size);
    if (parallel)
        *(u64 *)to = header;
    else
        *(u64 *)from = forwarding;
    if (UNLIKELY(heap_shadow))
        shadow_move(ref, moved, size);
    bitset_add(object_starts, moved);
    push_contents(self, cursor, moved, cls);
    return moved;
}

static void visit_root(RootVisitor *visitor, Ref *root)
{
    Evacuator *self = (Evacuator *)visitor;
    RegionKind kind = region_kind(*root);
    if (!is_condemned(kind))
        return;
    Cursor cursor = {heap_base, self->top};
    *root = evacuate(self, &cursor, *root, kind, self->parallel);
    self->top = cursor.top;
}

typedef struct ChunkVisitor {
    RootVisitor visitor;
    Evacuator *evacuator;
    Object *chunk;
} ChunkVisitor;

static void visit_chunk_root(RootVisitor *visitor, Ref *root)
{
    ChunkVisitor *self = (ChunkVisitor *)visitor;
    visit_root(&self->evacuator->visitor, root);
    RegionKind kind = region_kind(*root);
    if (kind >= REGION_YOUNG)
        write_barrier(self->chunk);
    else if (kind == REGION_CANDIDATE)
        candidates_note(&self->evacuator->remembered, chunk_entry(self->chunk), *root);
}

static void scan_frames(Evacuator *self, Object *chunk)
{
    host_visit_stack_chunk(chunk, &(ChunkVisitor){{.visit = visit_chunk_root}, self, chunk}.visitor);
}

/* An object that has just been copied or kept, and is not plain. */
static NOINLINE void scan_special(Evacuator *self, Ref ref, u32 index)
{
    Object *object = object_at(ref);
    const Class *cls = untagged_class(object);
    Cursor cursor = {heap_base, self->top};
    if (cls->shape == SHAPE_OBJECT_ARRAY) {
        u32 left = (u32)array_length(object) - index;
        make_room(self, &cursor, SLICE_LENGTH + 1);
        if (left > SLICE_LENGTH)
            *cursor.top++ = object_task(ref, index + SLICE_LENGTH);
        scan_slots(ARRAY_DATA(Ref, object) + index, MIN(left, (u32)SLICE_LENGTH), push_slot, &cursor);
        self->top = cursor.top;
        return;
    }
    make_room(self, &cursor, object_size_as(object, cls) / sizeof(Ref));
    scan_fields(object, cls, push_slot, &cursor);
    if (is_reference_class(cls) && !(is_condemned(region_kind(*referent_slot(object))) &&
                                     reference_discover(&self->discovered, object, cls, KEEP_ALL_SOFT)))
        push_slot(&cursor, referent_slot(object));
    self->top = cursor.top;
    if (cls->shape == SHAPE_STACK_CHUNK)
        scan_frames(self, object);
}

/* The oldest tasks are the ones that lead to most. */
static NOINLINE void share_tasks(Evacuator *self)
{
    u32 count = (u32)MIN(evacuator_backlog(self) / 2, (size_t)MAX_SHARED_TASKS);
    workers_share(self->bottom, count);
    self->top -= count;
    memcpy(self->bottom, self->top, count * sizeof(u64));
}

/* A slot may be on the stack twice, if its object overlaps two runs of cards. */
static ALWAYS_INLINE void update_slot(Evacuator *self, Cursor *cursor, Ref *slot, bool parallel)
{
    Ref ref = load_relaxed(slot);
    RegionKind kind = region_kind(ref);
    if (LIKELY(is_condemned(kind))) {
        ref = evacuate(self, cursor, ref, kind, parallel);
        store_relaxed(slot, ref);
        kind = region_kind(ref);
    }
    if (kind >= REGION_YOUNG)
        write_barrier(slot);
    else if (UNLIKELY(kind == REGION_CANDIDATE))
        candidates_note(&self->remembered, slot_entry(slot), ref);
}

static ALWAYS_INLINE void drain(Evacuator *self, bool parallel)
{
    Cursor cursor = {heap_base, self->top};
    while (cursor.top != self->bottom) {
        if (parallel && UNLIKELY(load_relaxed(&workers_are_hungry)) && cursor.top - self->bottom > 3) {
            self->top = cursor.top;
            share_tasks(self);
            cursor.top = self->top;
        }
        u64 task = *--cursor.top;
        if (LIKELY(!(task & 1))) {
            update_slot(self, &cursor, (Ref *)task, parallel);
        } else {
            self->top = cursor.top;
            scan_special(self, (Ref)(task >> 32), (u32)task >> 1);
            cursor.top = self->top;
        }
    }
    self->top = cursor.top;
}

void evacuate_drain(Evacuator *self)
{
    if (self->parallel)
        drain(self, true);
    else
        drain(self, false);
}

void evacuate_finish_together(Evacuator *self)
{
    do {
        evacuate_drain(self);
        self->top += workers_take(self->top);
    } while (evacuator_backlog(self));
}

void evacuate_pin(Evacuator *self, Ref object)
{
    if (is_condemned(region_kind(object)))
        keep_in_place(self, object, *(u64 *)object_at(object));
}

/* An old reference object keeps its referent: it is not known to be reachable, so it cannot be enqueued. */
static ALWAYS_INLINE void scan_on_cards(void *context, Ref ref, CardRun run)
{
    Evacuator *self = context;
    Object *object = object_at(ref);
    const Class *cls = class_of(object);
    Cursor cursor = {heap_base, self->top};
    if (cls->shape == SHAPE_OBJECT_ARRAY) {
        make_room(self, &cursor, run.count * (1u << CARD_SHIFT) / sizeof(Ref));
        scan_elements_on_cards(object, run, push_slot, &cursor);
    } else if (cls->shape != SHAPE_PRIMITIVE_ARRAY) {
        make_room(self, &cursor, object_size_as(object, cls) / sizeof(Ref));
        scan_object(object, cls, push_slot, &cursor);
    }
    self->top = cursor.top;
    if (UNLIKELY(cls->shape == SHAPE_STACK_CHUNK) && ref >= card_run_start(run))
        scan_frames(self, object);
}

void evacuate_cards(Evacuator *self, CardRun run)
{
    scan_cards(object_starts, run, scan_on_cards, self);
}

void evacuate_entry(Evacuator *self, Entry entry)
{
    Cursor cursor = {heap_base, self->top};
    make_room(self, &cursor, 1);
    push_slot(&cursor, entry_address(entry));
    self->top = cursor.top;
}

bool evacuate_survives(Ref *root)
{
    if (!is_condemned(region_kind(*root)))
        return true;
    u64 header = *(u64 *)object_at(*root);
    *root = settled_at(*root, header);
    return header & HEADER_TAG(TAG_BITS);
}

void evacuate_release_kept(Ref object)
{
    object_at(object)->cls &= ~(u32)TAG_BITS;
}

void evacuator_begin(Evacuator *self, bool parallel)
{
    if (!self->bottom)
        self->top = grow_stack(self, NULL, INITIAL_TASKS);
    self->visitor.visit = visit_root;
    self->parallel = parallel;
    self->out_of_room = false;
    /* No card may hold both objects that are being scanned and objects that are being written. */
    Space *old = &self->spaces[SPACE_OLD];
    old->top = MIN(ALIGN_UP(old->top, CARD_WORDS), old->end);
    memset(self->copied_words, 0, sizeof self->copied_words);
}

void evacuator_end(Evacuator *self)
{
    close_space(self, SPACE_YOUNG);
}

void evacuator_drop_old_space(Evacuator *self)
{
    self->spaces[SPACE_OLD] = (Space){0};
}
