/* object.c: making, copying and hashing objects, on top of allocation. */
#include "heap/heap.h"

#include "base/atomic_copy.h"
#include "base/persistent.h"
#include "heap/host.h"

/* A few microseconds' worth, even from main memory. */
enum { COPY_SLICE = 32 * KB };

static ALWAYS_INLINE Object *new_array_or(SlowAllocation *slow, Thread *self, Class *cls, i32 length)
{
    if (UNLIKELY(length < 0)) {
        host_throw_negative_array_size(self, length);
        return NULL;
    }
    if (UNLIKELY(length > MAX_ARRAY_LENGTH)) {
        host_throw_out_of_memory(self, "Requested array size exceeds VM limit");
        return NULL;
    }
    return heap_allocate_or(slow, self, cls, array_size(cls, length), ARRAY_LENGTH_OFFSET, (u32)length);
}

Object *new_array(Thread *self, Class *cls, i32 length)
{
    return new_array_or(heap_allocate_slow, self, cls, length);
}

Object *new_array_unpinned(Thread *self, Class *cls, i32 length)
{
    return new_array_or(heap_allocate_unpinned, self, cls, length);
}

Object *heap_clone(Thread *self, Object *original)
{
    Class *cls = class_of(original);
    bool is_array = class_is_array(cls);
    Object *copy = is_array ? new_array(self, cls, array_length(original)) : new_instance(self, cls);
    if (!copy)
        return NULL;
    if (is_array)
        heap_copy_elements(self, original, 0, copy, 0, array_length(original));
    else
        atomic_copy(copy + 1, original + 1, cls->instance_size - sizeof(Object));
    fence_release();
    return copy;
}

static ALWAYS_INLINE void copy_slice(u8 *to, const u8 *from, size_t size, bool references)
{
    atomic_copy(to, from, size);
    if (references)
        write_barrier_range(to, size);
}

static NOINLINE void copy_in_slices(Thread *self, Object *from, size_t from_offset, Object *to,
                                    size_t to_offset, size_t size)
{
    bool references = class_of(to)->shape == SHAPE_OBJECT_ARRAY;
    bool backwards = from == to && from_offset < to_offset;
    /* These pin both arrays, whatever addresses the C compiler prefers to keep. */
    Object *volatile source = from, *volatile target = to;
    for (size_t done = 0; done < size;) {
        size_t slice = MIN(size - done, (size_t)COPY_SLICE), at = backwards ? size - done - slice : done;
        copy_slice((u8 *)target + to_offset + at, (u8 *)source + from_offset + at, slice, references);
        done += slice;
        host_poll(self);
    }
}

void heap_copy_elements(Thread *self, Object *from, i32 from_index, Object *to, i32 to_index, i32 count)
{
    const Class *cls = class_of(to);
    size_t from_offset = cls->instance_size + ((size_t)from_index << cls->element_shift);
    size_t to_offset = cls->instance_size + ((size_t)to_index << cls->element_shift);
    size_t size = (size_t)count << cls->element_shift;
    if (LIKELY(size <= COPY_SLICE))
        copy_slice((u8 *)to + to_offset, (u8 *)from + from_offset, size, cls->shape == SHAPE_OBJECT_ARRAY);
    else
        copy_in_slices(self, from, from_offset, to, to_offset, size);
}

/* Marsaglia's xorshift. Threads are seeded in the order of their first hash, so a program with one thread
 * sees the same hashes in every run. */
static u32 next_hash_bits(Tlab *tlab)
{
    static u32 seeds PERSISTENT;
    u32 state = tlab->hash_state;
    if (UNLIKELY(!state))
        state = (fetch_add(&seeds, 1) + 1) * HASH_SPREAD | 1;
    do {
        state ^= state << 13;
        state ^= state >> 17;
        state ^= state << 5;
    } while (!(state >> MARK_HASH_SHIFT));
    tlab->hash_state = state;
    return state >> MARK_HASH_SHIFT << MARK_HASH_SHIFT;
}

i32 identity_hash(Thread *self, Object *object)
{
    u32 mark = load_relaxed(&object->mark);
    while (!(mark >> MARK_HASH_SHIFT)) {
        u32 hashed = mark | next_hash_bits(thread_tlab(self));
        u32 found = compare_and_exchange(&object->mark, mark, hashed);
        mark = found == mark ? hashed : found;
    }
    return identity_hash_of_mark(mark);
}
