/* host.h: all that the heap needs from the layers above it, which define these functions. */
#ifndef WEFT_HOST_H
#define WEFT_HOST_H
#include "heap/heap.h"
#include "heap/roots.h"

/* Runs `operation` with the world stopped. The caller's C frames pin what they point at. */
void host_stop_world(Thread *self, const char *name, void (*operation)(void *), void *argument);
/* Runs `wait`, which must not touch the heap, while other threads may stop the world. */
void host_block(Thread *self, void (*wait)(void *), void *argument);
void host_poll(Thread *self);
/* Runs `function`, during which the thread's current C frames pin nothing. */
void host_unpinned(Thread *self, void (*function)(void *), void *argument);
/* The thread has come to the slow path for so many bytes. May block. */
void host_before_allocation(Thread *self, size_t size);
/* Starts a thread that the collector owns: it has no Java identity, and takes part in safepoints like any
 * other. It begins ACTIVE, so it must poll or block. False if the system refuses. */
bool host_start_service_thread(const char *name, void (*run)(Thread *self, void *), void *argument);

/* `message` is what the OutOfMemoryError says. Allocates nothing if the heap is full. */
void host_throw_out_of_memory(Thread *self, const char *message);
void host_throw_negative_array_size(Thread *self, i32 length);

/* The rest are called with the world stopped. */

/* Each thread that may have a buffer or roots. Different threads may be visited in parallel. */
u32 host_thread_count(void);
Thread *host_thread_at(u32 index);
/* Shows every word of the VM's C frames, and the arrays of JNI's critical sections. A word may be stale, or
 * point into the middle of an object or just past its end. */
void host_visit_ambiguous_roots(Thread *thread, void (*visit)(void *context, uintptr_t word), void *context);
/* Java frames, held monitors, JNI local references and the thread's own fields. */
void host_visit_thread(Thread *thread, RootVisitor *visitor);
/* The frames in a stack chunk. The chunk's header may be tagged, so this must not ask it for its class or
 * size. Also called by the collector's thread while the world runs: see Note [Chunk access]. */
void host_visit_stack_chunk(Object *chunk, RootVisitor *visitor);
/* Objects that compiled code refers to; `young_only` may skip those that are old. For a marking of the whole
 * heap they are weak, but in code that has a frame: such a marking does not call this. */
void host_visit_code(RootVisitor *visitor, bool young_only);

/* Around a collection that marks and compacts the whole heap in one pause. They may walk the heap. */
void host_before_full_collection(void);
void host_after_full_collection(void);

/* A marking of the whole heap begins. It may be abandoned, and then another begins. */
void host_marking_begins(void);
/* It is complete: every frame that is left has been shown to a visitor with visit_realm. Unlinks and frees
 * the realms that are not marked. Only here may code be freed, since dead stack chunks are scanned too. */
void host_marking_ends(bool (*is_live)(Ref object));
#endif
