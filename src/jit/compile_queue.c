#include "jit/compile_queue.h"

#include "base/log.h"
#include "base/machine.h"
#include "base/options.h"
#include "heap/host.h"
#include "jit/code_space.h"
#include "jit/lifetime.h"
#include "link/engine.h"
#include "thread/safepoint.h"

typedef struct Task {
    Code *code;
    u32 loop;
    u32 requests;
    bool running;
} Task;

/* Another thread is started for each so many waiting tasks, up to one for every two processors. */
enum { TASKS_PER_THREAD = 16, MAX_COMPILER_THREADS = 4 };

/* Guarded by the code lock. */
static VECTOR(Task) tasks;
static u32 thread_count, idle_count;
static u32 arrivals; /* a futex word */
static int waker_processor;
static u32 compilations, pauses;
static u32 stale_compilations; /* those that began before classes were last unloaded */
static i64 compile_nanos;

static Task *find_task(const Code *code, u32 loop)
{
    VECTOR_FOR_EACH (task, &tasks)
        if (task->code == code && task->loop == loop)
            return task;
    return NULL;
}

static void compile(Thread *self, Code *code, u32 loop)
{
    u32 epoch = tiers_unload_epoch;
    fetch_add(&compilations, 1);
    if (load_seq_cst(&pauses)) { /* a method that stays hot asks again */
        fetch_add(&compilations, -1);
        return;
    }
    i64 start = os_nanos();
    Outcome outcome = optimize(self, code, loop);
    fetch_add(&compile_nanos, os_nanos() - start);
    if (outcome == OUTCOME_REFUSED && epoch == tiers_unload_epoch) {
        log_info(LOG_JIT, "refused   %s", method_external_name(code->method));
        if (loop == NO_LOOP)
            code->profile->refused = true;
        else
            code->profile->loops_refused = true;
    }
    if (epoch != tiers_unload_epoch)
        fetch_add(&stale_compilations, -1);
    fetch_add(&compilations, -1);
}

/* The one asked for most often, and of those the latest: the others may have gone cold. */
static Task *hottest_task(void)
{
    Task *hottest = NULL;
    VECTOR_FOR_EACH (task, &tasks)
        if (!task->running && (!hottest || task->requests >= hottest->requests))
            hottest = task;
    return hottest;
}

static void serve_queue(Thread *self, void *unused)
{
    self->c_frames = __builtin_frame_address(0);
    mutex_lock(&code_lock);
    for (;;) {
        Task *task = hottest_task();
        if (!task) {
            u32 seen = arrivals;
            idle_count++;
            mutex_unlock(&code_lock);
            thread_become_safe(self);
            futex_wait(&arrivals, seen, NO_DEADLINE);
            os_leave_processor(load_relaxed(&waker_processor));
            thread_become_active(self);
            mutex_lock(&code_lock);
            idle_count--;
            continue;
        }
        task->running = true;
        Task taken = *task;
        mutex_unlock(&code_lock);
        compile(self, taken.code, taken.loop);
        safepoint_poll(self);
        mutex_lock(&code_lock);
        task = find_task(taken.code, taken.loop);
        if (task)
            vector_remove_unordered(&tasks, task - tasks.items);
    }
}

static bool needs_thread(void)
{
    u32 limit = MIN(MAX_COMPILER_THREADS, MAX(1, (u32)machine_processors() / 2));
    return thread_count < limit && tasks.count > thread_count * TASKS_PER_THREAD;
}

void compile_request(Thread *self, Code *code, u32 loop)
{
    if (loop != NO_LOOP && code->profile->loops_refused)
        loop = NO_LOOP;
    if (loop == NO_LOOP && load_relaxed(&code->profile->optimized))
        return;
    if (!options.BackgroundCompilation) {
        compile(self, code, loop);
        return;
    }
    mutex_lock(&code_lock);
    Task *task = find_task(code, loop);
    if (task) {
        task->requests++;
    } else {
        vector_push(&tasks, (Task){code, loop, 1, false});
        arrivals++;
        store_relaxed(&waker_processor, os_processor());
    }
    bool wake = !task && idle_count, start = !task && !idle_count && needs_thread();
    thread_count += start;
    mutex_unlock(&code_lock);

    if (wake)
        futex_wake(&arrivals, 1);
    if (start && !host_start_service_thread("Weft compiler", serve_queue, NULL)) {
        mutex_lock(&code_lock);
        thread_count--;
        mutex_unlock(&code_lock);
    }
}

void compile_queue_forget_dead_classes(void)
{
    stale_compilations = compilations;
    for (u32 index = tasks.count; index--;)
        if (!realm_survives(tasks.items[index].code->method->holder->realm))
            vector_remove_unordered(&tasks, index);
}

EngineTotals engine_totals(void)
{
    return (EngineTotals){code_space_used(), load_relaxed(&compile_nanos)};
}

static void await_compilations(void *unused)
{
    for (u32 running; (running = load_seq_cst(&compilations));)
        futex_wait(&compilations, running, os_nanos() + NANOS_PER_MILLI);
}

void engine_pause_optimizer(Thread *self)
{
    fetch_add(&pauses, 1);
    thread_block(self, await_compilations, NULL);
}

void engine_resume_optimizer(Thread *self, bool discard)
{
    if (discard)
        lifetime_revoke_all(self);
    fetch_add(&pauses, -1);
}

bool compiler_is_busy(void)
{
    return load_relaxed(&compilations) != 0;
}

bool compiler_may_read_unloaded(void)
{
    return load_relaxed(&stale_compilations) != 0;
}
