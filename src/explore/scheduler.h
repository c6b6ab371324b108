/* scheduler.h: running a program's threads one at a time, in virtual time.
 *
 * Each platform thread is a coroutine, a Runner, on the one OS thread that created the VM. A virtual thread
 * is scheduled through its carrier. A runner that waits gives a condition, which the scheduler tests; so
 * nothing that ends a wait needs to know about schedules.
 *
 * X1  A choice depends only on the seed and on the steps so far: on no real clock, address, collection or
 *     tier.
 * X2  A runner that is not running is SAFE, as any blocked thread is.
 *
 * Rejected: OS threads that pass a baton. Each switch would wait for the kernel to run the next thread, which
 * on a busy machine takes milliseconds, and a process with such threads cannot fork. */
#ifndef WEFT_SCHEDULER_H
#define WEFT_SCHEDULER_H
#include "explore/place.h"
#include "thread/schedule.h"

#include <setjmp.h>

typedef enum ActionKind {
    ACTION_READ,
    ACTION_WRITE,
    ACTION_LOCK,
    ACTION_LOOP,
    ACTION_YIELD,
    ACTION_START, /* of the thread that is the target */
    ACTION_ENTER, /* these two are no steps: see search.h */
    ACTION_BRANCH,
} ActionKind;

enum { ACTION_KIND_BITS = 3 };

/* What a thread does next. */
typedef struct Action {
    const Slot *target; /* in its frame, where the collector updates it; NULL if nothing is known */
    u32 code;           /* an ActionKind, and above it a hash of the name of a static field */
} Action;

static inline ActionKind action_kind(Action action)
{
    return action.code & ((1 << ACTION_KIND_BITS) - 1);
}

typedef struct Condition {
    bool (*holds)(void *); /* NULL unless the runner waits */
    void *argument;
    i64 deadline;
    bool is_io; /* the kernel can make it hold */
} Condition;

typedef struct Runner {
    Thread *thread;
    Condition condition;
    Action action;
    Whereabouts last_look; /* its latest read */
    i64 priority;
    u64 line;       /* stands for its latest switch point in any process; 0 before the first */
    i64 thread_id;  /* of the Java thread that the priority was drawn for */
    u32 turn_steps; /* since another runner ran */
    u32 idle_steps; /* since it wrote anything or waited */
    u32 head_start; /* steps for which it stays ahead of the threads that it has started */
    bool is_carrier, is_housekeeper;

    void (*run)(Thread *self, void *);
    void *platform;
    u8 *stack;
    size_t stack_size;
    bool has_begun;
    jmp_buf place; /* where it goes on, once it has begun */
} Runner;

typedef VECTOR(Runner *) Runners;
extern Runners runners; /* oldest first */
extern u64 steps;       /* since the branch */
/* Changes whenever the state of a file descriptor may have. */
extern u64 io_epoch;

/* Leaves. The first makes the caller the first runner. The second forgets all that has been drawn. */
void scheduler_init(void);
void scheduler_restart(Thread *self, u64 seed);

/* None of these throws. The first lets every other thread run until it waits; the second is a switch point.
 */
void scheduler_settle(Thread *self);
void scheduler_step(Thread *self, Action action, Whereabouts place);
bool scheduler_await(Thread *self, Condition condition);
/* Leaf. The application has written something, so it is not just spinning. */
void scheduler_note_progress(void);
/* Leaf. Warns, once, that the run depends on something that the seed does not fix. If that `may_wake` threads
 * that wait for I/O, time is real from now on while they do. */
void scheduler_note_outside_input(const char *what, bool may_wake);
#endif
