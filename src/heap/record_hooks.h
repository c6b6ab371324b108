/* record_hooks.h: what the heap tells the recorder, as thread/record_hooks.h does for the rest. */
#ifndef WEFT_HEAP_RECORD_HOOKS_H
#define WEFT_HEAP_RECORD_HOOKS_H
#include "base/events.h"
#include "heap/heap.h"

typedef struct Phase {
    const char *name;
    i64 start, end;
} Phase;

typedef struct CollectionEvent {
    u64 number;
    const char *name, *cause; /* as in -Xlog:gc */
    Generation collector;
    HeapUsage before[GENERATION_COUNT], after[GENERATION_COUNT];
    u32 phase_count;
    const Phase *phases; /* in order, and not nested */
} CollectionEvent;

/* Only such a one has a stack. */
static inline bool collection_is_explicit(const CollectionEvent *collection)
{
    return !__builtin_strcmp(collection->cause, "System.gc()");
}

enum { TIMER_EVENTS = EVENT_BIT(EVENT_CPU_SAMPLE) | EVENT_BIT(EVENT_WALL_SAMPLE) };

/* TIMER_EVENTS. Leaf. The caller is a collector's worker with that name, which has been woken; or for NULL,
 * it is attaching, under threads_lock. */
void record_thread_runs(const char *name);
/* Leaf, and always called: a pause begins, in which classes may be unloaded. */
void record_pause_begins(void);
/* COLLECTION. Leaf. The world runs again. */
void record_collection(Thread *self, const CollectionEvent *collection, i64 start, i64 end);
/* ALLOCATION_SAMPLE. The slow path has made the object. May collect, but never throws. */
void record_allocation(Thread *self, Object *object, size_t size);
#endif
