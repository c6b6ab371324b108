/* platform_thread.h: the OS threads that run java.lang.Threads.
 *
 * Creating an OS thread costs some fifty times what handing a task to a waiting one does. So one whose
 * java.lang.Thread has ended waits in a pool for a moment, and serves the next Thread.start.
 *
 * P1  Nothing carries over: not the permit, the name, the CPU time or any count. What foreign code may
 *     have changed cannot be undone, so a thread that has run any is not pooled.
 *     Nor does a pooled thread serve a starter with another heritage (heritage.h).
 * P2  A PlatformThread is never freed, only used again. So whoever has read Thread.eetop may signal its
 *     parker with no lock; at worst a later thread wakes early, which every wait allows.
 *
 * Modelled in tests/models/pool.pml. */
#ifndef WEFT_PLATFORM_THREAD_H
#define WEFT_PLATFORM_THREAD_H
#include "base/list.h"
#include "thread/park.h"
#include "thread/thread.h"

#include <time.h>

enum { OS_NAME_SIZE = 16 };

/* What a thread is started with. */
typedef struct Task {
    void (*run)(Thread *self, void *); /* NULL for Thread.run */
    void *argument;
    char os_name[OS_NAME_SIZE];
    bool is_agent; /* from JVMTI's RunAgentThread, so Java code neither lists nor counts it */
} Task;

typedef struct PlatformThread {
    /* Guarded by threads_lock. */
    Link link;      /* among the live, the pooled or the unused */
    Handle *object; /* the java.lang.Thread, while this is live */
    Thread *thread; /* NULL until the OS thread has attached */
    bool is_live, is_daemon, is_carrier;
    bool is_attached; /* native code made the OS thread */
    i64 last_mounted_id;
    Task task;
    Heritage heritage; /* of the OS thread, as it was created or as it joined the pool */

    /* Written by its own thread. The bases are valid while `has_begun`. */
    bool is_busy;  /* see carrier_became_busy */
    u8 idle_haste; /* these two are naps.c's */
    i64 idle_since;
    bool has_begun;
    clockid_t cpu_clock;
    i64 cpu_base, user_base;
    i64 cpu_at_user_base;
    u64 allocation_base;
    char os_name[OS_NAME_SIZE];

    /* What Thread.eetop points at. Profilers know a thread by that: in a signal handler they find it under a
     * pthread key, and they read the table that its first word points at. */
    const void *const *eetop;

    Parker parker;
} PlatformThread;

typedef struct ThreadCounts {
    u64 started;
    u32 live, peak, daemons;
    u64 allocated_by_ended;
} ThreadCounts;

/* Guarded by threads_lock. */
extern List live_threads; /* oldest first */
typedef VECTOR(PlatformThread *) CarrierList;
extern CarrierList carriers; /* the live threads of the default scheduler of virtual threads */
extern ThreadCounts thread_counts;

/* Leaf. NULL unless the thread is alive. See P2. */
static inline PlatformThread *platform_thread_of(const Object *thread)
{
    uintptr_t eetop = load_acquire(&FIELD_AT(uintptr_t, thread, offsets.Thread_eetop));
    return eetop ? (PlatformThread *)(eetop - offsetof(PlatformThread, eetop)) : NULL;
}

/* Leaf. The same for a caller that holds threads_lock or has stopped the world, and then it is exact. */
static inline PlatformThread *platform_thread_if_live(const Object *thread)
{
    PlatformThread *platform = platform_thread_of(thread);
    return platform && platform->is_live && handle_get(platform->object) == thread ? platform : NULL;
}

/* Thread.start. Does not wait for the thread to run. */
bool platform_thread_start(Thread *self, Object *thread, const Task *task);

/* Leaves. The caller takes on an identity, which may be unconstructed; then others may see it. */
void platform_thread_adopt(Thread *self, Object *thread);
void platform_thread_publish(Thread *self);
/* Leaf. Undoes the first. */
void platform_thread_abandon(Thread *self);

/* Leaf. */
void platform_thread_set_os_name(Thread *self, const char name[OS_NAME_SIZE]);

/* Leaves, for a live thread, with threads_lock held. */
i64 platform_thread_cpu_nanos(const PlatformThread *platform);
i64 platform_thread_user_nanos(const PlatformThread *platform);
u64 platform_thread_allocated_bytes(const PlatformThread *platform);
#endif
