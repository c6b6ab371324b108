/* heap.h: allocating objects, and asking for collections. */
#ifndef WEFT_HEAP_H
#define WEFT_HEAP_H
#include "heap/object.h"

/* A thread's allocation buffer, and the first member of Thread. The memory from `top` to `end` is zero
 * and young, and its cards are dirty; so allocating is a bump and a store of the class, and initialising
 * stores need no barrier until the next poll. Compiled code inlines it. All zeros is an empty buffer. */
typedef struct Tlab {
    Ref top, end;
    Ref limit;           /* the buffer goes on to here, not yet zeroed */
    u32 hash_state;      /* the generator of identity hashes; seeded on first use */
    u32 last_size;       /* of the latest buffer, in bytes */
    u32 settled_in;      /* see Note [Settled threads] */
    u64 allocated_bytes; /* counting all of the current buffer */
} Tlab;

static inline Tlab *thread_tlab(Thread *self)
{
    return (Tlab *)self;
}

/* The thread runs on after a stop, or another has changed its roots. */
static inline void heap_unsettle(Thread *thread)
{
    thread_tlab(thread)->settled_in = 0;
}

/* NULL, or a message for the user. */
const char *heap_init(void);

/* Zeroed memory with its class set and, unless `length_offset` is 0, `length` stored there: that is how
 * the size of an array, mirror or stack chunk is found. Throws OutOfMemoryError. */
typedef Object *SlowAllocation(Thread *self, Class *cls, size_t size, u32 length_offset, u32 length);
SlowAllocation heap_allocate_slow;
/* For the engines, whose C frames hold no object pointers. A stale word there might keep much garbage alive,
 * and bring on an OutOfMemoryError, so this one's collections do not look at them. */
SlowAllocation heap_allocate_unpinned;

static inline Object *heap_allocate_or(SlowAllocation *slow, Thread *self, Class *cls, size_t size,
                                       u32 length_offset, u32 length)
{
    Tlab *tlab = thread_tlab(self);
    if (UNLIKELY(size >> REF_SHIFT > tlab->end - tlab->top))
        return slow(self, cls, size, length_offset, length);
    Object *object = decode_nonnull(tlab->top);
    tlab->top += (Ref)(size >> REF_SHIFT);
    object->cls = low_pointer(cls);
    if (length_offset)
        FIELD_AT(u32, object, length_offset) = length;
    fence_release(); /* a racy reader of the reference must find the header */
    return object;
}

static inline Object *heap_allocate(Thread *self, Class *cls, size_t size, u32 length_offset, u32 length)
{
    return heap_allocate_or(heap_allocate_slow, self, cls, size, length_offset, length);
}

/* Neither initialises the class nor runs a constructor. */
static inline Object *new_instance(Thread *self, Class *cls)
{
    return heap_allocate(self, cls, cls->instance_size, 0, 0);
}

/* `cls` is the array's class. Also throws NegativeArraySizeException. */
Object *new_array(Thread *self, Class *cls, i32 length);

/* The same two for a bytecode. */
static inline Object *new_instance_unpinned(Thread *self, Class *cls)
{
    return heap_allocate_or(heap_allocate_unpinned, self, cls, cls->instance_size, 0, 0);
}
Object *new_array_unpinned(Thread *self, Class *cls, i32 length);

/* For an object that the program already has, but compiled code never made: failing now would make a frame
 * skip its handlers. So a small one may overdraw a full heap a little. `length` is that of an array. */
Object *heap_materialize(Thread *self, Class *cls, i32 length);
/* A shallow copy with a fresh header. Does not register a finalizer. */
Object *heap_clone(Thread *self, Object *original);

/* Copies between arrays, which may overlap, in slices with a poll between them. Elements are never torn.
 * The caller has checked types and bounds. */
void heap_copy_elements(Thread *self, Object *from, i32 from_index, Object *to, i32 to_index, i32 count);
/* The write barrier for references stored in bulk. */
void write_barrier_range(const void *start, size_t size);

/* Leaf. Gives up what is left of a buffer, before its thread ends. */
void heap_retire_tlab(Tlab *tlab);
/* All that a thread has allocated so far. */
u64 heap_allocated_bytes(const Tlab *tlab);

/* Collects the whole heap; `cause` is for the log. */
void heap_collect(Thread *self, const char *cause);
/* The same, and no soft reference keeps anything alive. */
void heap_collect_soft_references(Thread *self, const char *cause);
/* Waits until the collector's thread has marked the whole heap, in a marking that began after the call. */
void heap_collect_concurrently(Thread *self, const char *cause);
/* Begins a marking if metadata has grown enough. A program can define classes and allocate hardly anything.
 */
void heap_note_metadata_growth(Thread *self);

/* Note [Chunk access]. The collector's thread reads the frames of stack chunks while the world runs. So
 * whoever changes a chunk's frames or its `sp` does so between these two leaves, with no poll in between;
 * and whoever adds frames also dirties the card of the chunk's header. The flag is only ever raised with
 * the world stopped, so that outside a marking cycle the pair costs a load and a store. */
extern bool heap_is_read_concurrently;
void heap_lock_chunk(Object *chunk);

static inline void heap_begin_chunk_access(Object *chunk)
{
    if (UNLIKELY(load_relaxed(&heap_is_read_concurrently)))
        heap_lock_chunk(chunk);
}

static inline void heap_end_chunk_access(Object *chunk)
{
    store_release(&chunk->lock, 0);
}

/* Leaf. Reference.get: the referent, which is strongly reachable from now on. */
static inline Object *reference_get(const Object *reference)
{
    return get_object(reference, offsets.Reference_referent);
}

/* The references that collections have cleared, linked by Reference.discovered. */
Object *heap_take_pending_references(void);
bool heap_has_pending_references(void);
void heap_await_pending_references(Thread *self);

typedef struct HeapUsage {
    size_t used, committed, max;
} HeapUsage;

typedef enum Generation { GENERATION_YOUNG, GENERATION_OLD, GENERATION_COUNT } Generation;

typedef struct CollectorTotals {
    u64 count;
    i64 nanos;
    /* Of the last pause. */
    i64 last_start, last_end; /* os_nanos */
    const char *last_cause;
    HeapUsage before[GENERATION_COUNT], after[GENERATION_COUNT];
} CollectorTotals;

HeapUsage heap_usage(void);
HeapUsage heap_generation_usage(Generation generation);
/* The most that a generation has used since the last reset. */
size_t heap_generation_peak(Generation generation);
void heap_reset_peak(Generation generation);
/* A pause counts as the old generation's if it completed a marking. */
CollectorTotals heap_collector_totals(Generation generation);

/* A collector's totals as one of its pauses left them. */
typedef struct PauseRecord {
    Generation collector;
    CollectorTotals totals;
} PauseRecord;
typedef VECTOR(PauseRecord) PauseRecords;

/* Whether to keep a record of each of that collector's pauses from now on. */
void heap_record_pauses(Generation collector, bool is_wanted);
/* Leaf, for one thread. The records since the last call, oldest first, for vector_free. */
PauseRecords heap_take_pause_records(void);
/* Blocks until the number of pauses so far differs from `*seen`, and updates that. */
void heap_await_collection(Thread *self, u32 *seen);

/* The world is stopped. Shows every object, including some that are no longer reachable. */
void heap_for_each_object(void (*visit)(Object *object, void *context), void *context);
#endif
