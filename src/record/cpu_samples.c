/* cpu_samples.c: the timers, their signal's handler, and the samples that wait to be heard.
 *
 * A handler fills a slot of one shared pool, so memory does not grow with the number of threads. The methods
 * in a slot are alive because slots are emptied as each pause begins: see record_pause_begins. */
#include "base/log.h"
#include "base/map.h"
#include "interp/sample.h"
#include "link/strings.h"
#include "record/dispatch.h"
#include "record/sampler.h"
#include "thread/platform_thread.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"
#include "thread/status.h"

#include <errno.h>
#include <signal.h>
#include <sys/syscall.h>
#include <unistd.h>

/* A program may use SIGPROF itself. libnio and stop_report.c have the signals above this. */
#define HIGHEST_SIGNAL (SIGRTMAX - 4)

enum { SLOT_COUNT = 256, WAKING_COUNT = SLOT_COUNT / 4, NAME_CHARS = 64, BYTES_PER_CHAR = 3 };

typedef enum SlotState { SLOT_FREE, SLOT_FILLING, SLOT_READY } SlotState;

typedef struct Sample {
    i64 time, cpu_nanos, wall_nanos;
    Doing doing;
    const PlatformThread *platform; /* if it was running its own java.lang.Thread */
    EventThread thread;
    Stack stack;
    char name[NAME_CHARS * BYTES_PER_CHAR + 1];
    uintptr_t native[MAX_NATIVE_DEPTH];
    StackFrame frames[MAX_STACK_DEPTH];
} Sample;

static Sample *samples;       /* reserved before the first timer */
static u8 states[SLOT_COUNT]; /* SlotState */
static u32 unheard, lost;
static Mutex delivery_lock = {.rank = RANK_SAMPLES};

/* Written under the lock. */
static struct {
    Mutex lock;
    i64 period;
    Map by_thread; /* the kernel's number for each, plus 1 */
    int signal;
} timers = {.lock.rank = RANK_LEAF};

/* In the handler */

static void name_virtual_thread(Sample *sample, const Object *thread)
{
    const Object *name = get_object(thread, offsets.Thread_name);
    sample->name[0] = '\0';
    if (name)
        string_write_utf8(name, 0, MIN(string_length(name), NAME_CHARS), sample->name);
    sample->thread = (EventThread){thread_id(thread), sample->thread.os_id, true, .name = sample->name};
}

/* While a collection may be moving objects, a mounted continuation has neither a name nor frames. */
static void describe_java_thread(Thread *self, Sample *sample, const void *ucontext, u32 depth)
{
    StackWalk walk;
    Interrupted what;
    bool has_frames = stack_walk_interrupted(self, ucontext, &walk, &what);
    bool may_read_heap = safepoint_try_hold_off(self);
    sample->doing = what == INTERRUPTED_JAVA                    ? DOING_JAVA
                    : what == INTERRUPTED_SAFE && may_read_heap ? doing_while_safe(self)
                                                                : DOING_VM;
    if (may_read_heap && self->current && self->current != self->carrier)
        name_virtual_thread(sample, decode(self->current));
    else
        sample->platform = self->life.platform;

    sample->stack.truncated = true;
    if (has_frames && (may_read_heap || !self->continuation)) {
        ScopedWalk scoped = scoped_walk(self, NULL);
        scoped.frame = walk;
        sample->stack = stack_of_walk(&scoped, 0, sample->frames, depth);
        sample->stack.truncated |= scoped.frame.is_lost;
    }
    if (what == INTERRUPTED_SAFE && self->state == THREAD_ACTIVE)
        thread_become_safe(self);
}

static void fill(Sample *sample, Thread *self, const char *name, const void *ucontext)
{
    const Subscription *cpu = &widest_terms[EVENT_CPU_SAMPLE], *wall = &widest_terms[EVENT_WALL_SAMPLE];
    sample->time = os_nanos();
    sample->doing = DOING_VM;
    sample->platform = NULL;
    sample->thread =
        self ? event_thread_without_identity(self) : (EventThread){.os_id = gettid(), .name = name};
    sample->stack = (Stack){0};
    if (self && self->carrier && !self->life.activities.has_ended)
        describe_java_thread(self, sample, ucontext, MAX(cpu->depth, wall->depth));
    if (cpu->native_frames || wall->native_frames) {
        sample->stack.native = sample->native;
        sample->stack.native_count =
            native_stack_interrupted(self, ucontext, sample->native, MAX_NATIVE_DEPTH);
    }
}

static void take_sample(Thread *self, const siginfo_t *info, const void *ucontext)
{
    bool may_owe =
        self && self->state == THREAD_ACTIVE && load_relaxed(&self->life.activities.unsampled_nanos);
    if (!may_owe && !events_are_heard(EVENT_BIT(EVENT_CPU_SAMPLE)))
        return;
    u32 index = 0;
    while (index < SLOT_COUNT &&
           (load_relaxed(&states[index]) || !compare_and_set(&states[index], SLOT_FREE, SLOT_FILLING)))
        index++;
    if (index == SLOT_COUNT) {
        fetch_add(&lost, 1);
        return;
    }
    Sample *sample = &samples[index];
    sample->cpu_nanos = load_relaxed(&timers.period) * (1 + (i64)info->si_overrun);
    sample->wall_nanos = may_owe ? exchange(&self->life.activities.unsampled_nanos, 0) : 0;
    fill(sample, self, info->si_value.sival_ptr, ucontext);
    u32 count = fetch_add(&unheard, 1);
    store_release(&states[index], SLOT_READY);
    if (count % WAKING_COUNT == WAKING_COUNT - 1)
        sampler_wake();
}

/* The timer of a thread that is not attached carries its name. A signal may outlive its timer. */
static void handle_timer(int signal, siginfo_t *info, void *ucontext)
{
    int error = errno;
    if (info->si_code == SI_TIMER && (current_thread || info->si_value.sival_ptr))
        take_sample(current_thread, info, ucontext);
    errno = error;
}

/* Delivery */

static void deliver(const Sample *sample)
{
    Event event = {EVENT_CPU_SAMPLE, sample->time,  sample->time,
                   sample->thread,   sample->stack, .sample = {sample->cpu_nanos, sample->doing, 0}};
    Object *object = sample->platform ? handle_get(sample->platform->object) : NULL;
    if (object)
        event.thread = (EventThread){thread_id(object), sample->thread.os_id, .object = object};
    if (sample->wall_nanos) {
        Event wall = event;
        wall.kind = EVENT_WALL_SAMPLE;
        wall.sample.nanos = sample->wall_nanos;
        dispatch_sample(&wall);
    }
    event.sample.lost = exchange(&lost, 0);
    if (sample->cpu_nanos && sample->time >= load_relaxed(&heard_since[EVENT_CPU_SAMPLE]))
        dispatch_sample(&event);
}

void record_flush(void)
{
    if (LIKELY(!load_acquire(&unheard)))
        return;
    mutex_lock(&delivery_lock);
    for (u32 index = 0; index < SLOT_COUNT; index++) {
        if (load_acquire(&states[index]) != SLOT_READY)
            continue;
        deliver(&samples[index]);
        store_release(&states[index], SLOT_FREE);
        fetch_add(&unheard, -1);
    }
    mutex_unlock(&delivery_lock);
}

/* Timers */

static const void *key_of(i32 os_id)
{
    return (const void *)((uintptr_t)os_id << 3);
}

/* As the kernel encodes it. */
static clockid_t cpu_clock_of(i32 os_id)
{
    enum { OF_ONE_THREAD = 4, EXACT = 2 };
    return (clockid_t)(~(u32)os_id << 3 | OF_ONE_THREAD | EXACT);
}

static struct timespec timespec_of(i64 nanos)
{
    return (struct timespec){nanos / NANOS_PER_SECOND, nanos % NANOS_PER_SECOND};
}

static void warn_once(const char *what)
{
    static bool has_warned;
    if (!exchange(&has_warned, true))
        log_warning(LOG_THREAD, "Samples will be missing: %s: %s", what, strerror(errno));
}

/* The first period is cut short at random, so that brief threads get their share. */
static void start_timer(i32 os_id, const char *name)
{
    ASSERT_LOCKED(&timers.lock);
    if (!timers.period || map_get(&timers.by_thread, key_of(os_id)))
        return;
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID,
                             .sigev_signo = timers.signal,
                             .sigev_value.sival_ptr = (void *)name,
                             ._sigev_un._tid = os_id};
    int timer;
    if (syscall(SYS_timer_create, cpu_clock_of(os_id), &event, &timer)) {
        warn_once("cannot create a timer");
        return;
    }
    i64 first = 1 + (i64)(sampler_random() * (double)timers.period);
    syscall(SYS_timer_settime, timer, 0, &(struct itimerspec){timespec_of(timers.period), timespec_of(first)},
            NULL);
    map_put(&timers.by_thread, key_of(os_id), (void *)((uintptr_t)timer + 1));
}

static void delete_timer(const void *value)
{
    syscall(SYS_timer_delete, (int)((uintptr_t)value - 1));
}

/* The handler stays for good. */
static bool prepare_handler(void)
{
    samples = samples ?: os_reserve(SLOT_COUNT * sizeof *samples);
    struct sigaction action = {.sa_sigaction = handle_timer,
                               .sa_flags = SA_SIGINFO | SA_RESTART | SA_ONSTACK};
    for (int number = HIGHEST_SIGNAL; samples && number >= SIGRTMIN; number--) {
        struct sigaction earlier;
        if (sigaction(number, NULL, &earlier) ||
            (earlier.sa_handler != SIG_DFL && earlier.sa_sigaction != handle_timer))
            continue;
        timers.signal = number;
        return sigaction(number, &action, NULL) == 0;
    }
    errno = samples ? EBUSY : ENOMEM;
    warn_once("cannot set up a real-time signal");
    return false;
}

void cpu_timers_set(i64 period)
{
    ASSERT_LOCKED(&threads_lock);
    if (period == timers.period)
        return;
    mutex_lock(&timers.lock);
    for (MapEntry *entry = NULL; (entry = map_next(&timers.by_thread, entry));)
        delete_timer(entry->value);
    map_free(&timers.by_thread);
    store_relaxed(&timers.period, period && prepare_handler() ? period : 0);
    VECTOR_FOR_EACH (thread, &threads)
        start_timer((*thread)->os_id, NULL);
    mutex_unlock(&timers.lock);
}

void record_thread_runs(const char *name)
{
    mutex_lock(&timers.lock);
    start_timer(gettid(), name);
    mutex_unlock(&timers.lock);
}

void record_detach(Thread *self)
{
    mutex_lock(&timers.lock);
    const void *timer = map_remove(&timers.by_thread, key_of(self->os_id));
    if (timer)
        delete_timer(timer);
    mutex_unlock(&timers.lock);
}
