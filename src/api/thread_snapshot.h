/* thread_snapshot.h: what threads are doing, captured while they are stopped and read afterwards.
 *
 * Stack traces, ThreadMXBean and thread dumps are all made from these. */
#ifndef WEFT_THREAD_SNAPSHOT_H
#define WEFT_THREAD_SNAPSHOT_H
#include "api/thread_list.h"
#include "interp/backtrace.h"
#include "thread/status.h"

/* The frames of one Java thread: a carrier's lie below those of its virtual thread. */
typedef struct ThreadWalk {
    StackWalk frame;
    const Object *continuation; /* the virtual thread's, if one is mounted */
    bool wants_virtual, in_virtual;
} ThreadWalk;

/* Leaves. The thread is the caller's own, or the world is stopped. */
ThreadWalk thread_walk(const Object *thread);
bool thread_walk_next(ThreadWalk *walk);
/* How many entries of monitors an activation holds there. */
u32 frame_monitor_count(const Method *method, i32 bci);

enum { NO_FRAME = -1, ALL_FRAMES = -1 };

typedef struct HeldMonitor {
    Handle *object;
    i32 depth; /* in the trace, of the frame that entered it; NO_FRAME for native code */
} HeldMonitor;

/* In the order of ThreadSnapshot.BlockerLockType. */
typedef enum BlockerKind { BLOCKER_PARK, BLOCKER_ENTER, BLOCKER_WAIT } BlockerKind;

/* A handle is NULL where there is nothing to tell. */
typedef struct Snapshot {
    Handle *thread;  /* NULL if it is not alive */
    Handle *partner; /* the carrier of a virtual thread, or the virtual thread on a carrier */
    Status status;
    bool in_native;
    i32 os_id;
    i64 cpu_nanos;
    Tally blocked, waited;
    Trace trace;
    VECTOR(HeldMonitor) monitors; /* newest first; with one that it has given up to wait */
    VECTOR(Handle *) synchronizers;
    BlockerKind blocker_kind;
    Handle *blocker, *blocker_owner;
    bool is_joining;
    Handle *awaited_class; /* whose initialisation it waits for */
    Handle *awaited;       /* the thread that is doing that, or that it joins with no timeout */
} Snapshot;

typedef VECTOR(Snapshot) Snapshots;

/* Which virtual threads follow the subjects. Any takes a search of the heap, if there are some. */
typedef enum Extras { EXTRAS_NONE, EXTRAS_THAT_MAY_DEADLOCK, EXTRAS_ALL } Extras;

typedef struct SnapshotRequest {
    i32 max_frames;
    bool monitors;
    bool synchronizers; /* takes a search of the heap */
    bool cpu_time;      /* takes a system call for each thread */
    Extras virtual_threads;
} SnapshotRequest;

/* One for each of `subjects`, whose handles may hold null, all at one moment. Never throws. */
Snapshots snapshots_take(Thread *self, const ThreadHandles *subjects, SnapshotRequest request);
void snapshots_free(Snapshots *snapshots);

/* Which waits may be part of a deadlock. */
typedef enum DeadlockScope {
    THROUGH_MONITORS,
    THROUGH_LOCKS, /* any that has an owner */
    THROUGH_ALL,   /* joins and class initialisation too */
    THROUGH_ALL_UNTIMED,
} DeadlockScope;

/* Leaf. The indices of the threads that wait for each other. Each
 * cycle is in order, and is followed by CYCLE_END. */
enum { CYCLE_END = -1 };
typedef VECTOR(i32) Deadlocks;
Deadlocks snapshots_find_deadlocks(Snapshots *snapshots, DeadlockScope scope);

static inline Object *handle_or_null(const Handle *handle)
{
    return handle ? handle_get(handle) : NULL;
}
#endif
