/* safepoint.h: stop threads where all their references can be found.
 *
 * S1  A SAFE thread has published its top Java frame, and every reference that it holds is in a frame,
 *     a handle, or an anchored stretch of its C stack.
 * S2  While the world is stopped, no thread but the stopper is ACTIVE.
 * S3  A handshake is a stop of one thread. One thread at a time stops others; rivals wait while SAFE.
 * S4  Only a thread itself disarms its poll, so that no request is hidden from it even for a moment.
 *
 * Note [Wake race]. A waking thread stores ACTIVE, then loads its poll word; the stopper arms that word,
 * then loads the state. With Note [Asymmetric fence] between each store and load, at least one sees the
 * other. The same holds for a thread that stores SAFE while the stopper begins to wait for it.
 *
 * Rejected: stopping by signal, which needs a reference map for every instruction. */
#ifndef WEFT_SAFEPOINT_H
#define WEFT_SAFEPOINT_H
#include "base/os.h"
#include "thread/thread.h"

/* Runs `operation` with the world stopped, on this thread. It must not call Java, allocate objects, block
 * or log. `name` says in the log why the world was stopped; NULL leaves it out. A rival's operation may run
 * first. */
void safepoint_run(Thread *self, const char *name, void (*operation)(void *), void *argument);
bool safepoint_world_is_stopped(void);

/* Of all stops of the world so far. Changed only during one. */
typedef struct SafepointTotals {
    u64 count;
    i64 reaching_nanos, nanos; /* the second includes the first */
} SafepointTotals;

extern SafepointTotals safepoint_totals;

/* Takes threads_lock at a moment when no thread is being stopped, so that the list may change. `self` is
 * NULL for a thread that is not in it. */
void safepoint_lock_threads(Thread *self);

/* Runs `operation` while the target, which may be the caller, is stopped, and no other thread is. The
 * operation may touch the heap but neither allocate nor block. False if `find`, which is called with
 * threads_lock held, returns NULL. */
bool safepoint_handshake(Thread *self, Thread *(*find)(void *), void (*operation)(Thread *target, void *),
                         void *argument);

/* Runs `wait` while SAFE. The caller's object pointers stay valid, for `wait` too: their objects are
 * pinned. It must not follow the references in them. */
void thread_block(Thread *self, void (*wait)(void *), void *argument);

/* Runs `function` ACTIVE, with the caller's C frames pinning what they point at until it returns. */
void thread_anchored(Thread *self, void (*function)(Thread *self, void *), void *argument);

/* Why a thread's poll is armed. */
typedef enum Request {
    REQUEST_STOP = 1,
    REQUEST_ARRIVAL = 2,      /* the stopper has not yet counted it as SAFE */
    REQUEST_ACCESS_ERROR = 4, /* throw InternalError: an access to a mapped file has failed */
    REQUEST_WATCH = 8,        /* see agent/watch.h */
    REQUEST_HALT = 16,        /* see halt.h */
} Request;

/* Leaf, for any thread. The caller keeps the target from ending. */
void safepoint_request(Thread *target, Request request);
/* Leaf. Whether the request was pending; it no longer is. */
bool safepoint_take_request(Thread *self, Request request);

void safepoint_yield(Thread *self);
void safepoint_announce_safe(Thread *self);
void safepoint_await_release(Thread *self);

static inline bool poll_is_armed(const Thread *self)
{
    return UNLIKELY(load_acquire(&self->poll) == POLL_ARMED);
}

/* May collect, but never throws. Long loops in the VM call it every few microseconds. */
static inline void safepoint_poll(Thread *self)
{
    if (poll_is_armed(self))
        safepoint_yield(self);
}

/* The bare transitions, for native code and long waits. They pin nothing: every object pointer that the
 * VM's current C frames hold is stale afterwards. See Note [Wake race]. */
static inline void thread_become_safe(Thread *self)
{
    VM_ASSERT(self->state == THREAD_ACTIVE, "already safe");
    store_release(&self->state, THREAD_SAFE);
    fence_light();
    if (poll_is_armed(self))
        safepoint_announce_safe(self);
}

static inline void thread_become_active(Thread *self)
{
    VM_ASSERT(self->state == THREAD_SAFE, "already active");
    store_relaxed(&self->state, THREAD_ACTIVE);
    fence_light();
    if (poll_is_armed(self))
        safepoint_await_release(self);
}

/* For a signal handler, which may not wait. Makes the thread ACTIVE, and says whether it may touch the heap.
 * If it was SAFE, the handler makes it so again in either case. */
static inline bool safepoint_try_hold_off(Thread *self)
{
    store_relaxed(&self->state, THREAD_ACTIVE);
    fence_light();
    return !poll_is_armed(self) && !safepoint_world_is_stopped();
}

typedef struct VmEntry {
    Thread *self;
    const void *outer_c_frames;
} VmEntry;

static inline VmEntry vm_enter(Thread *self, const void *frame)
{
    thread_become_active(self);
    VmEntry entry = {self, self->c_frames};
    self->c_frames = frame;
    return entry;
}

static inline void vm_leave(const VmEntry *entry)
{
    entry->self->c_frames = entry->outer_c_frames;
    thread_become_safe(entry->self);
}

/* The first statement of a function that native code calls. The thread is ACTIVE until the block ends. */
#define VM_ENTER(self) \
    __attribute__((cleanup(vm_leave))) const VmEntry vm_entry_ = vm_enter(self, __builtin_dwarf_cfa())

/* Runs a statement that may collect without pinning anything, so that a stale word on the C stack keeps
 * no object alive. Neither the statement nor the code around it may hold an object pointer across it. */
#define WITHOUT_PINS(self, statement)             \
    do {                                          \
        const void *c_frames_ = (self)->c_frames; \
        (self)->c_frames = NULL;                  \
        statement;                                \
        (self)->c_frames = c_frames_;             \
    } while (0)
#endif
