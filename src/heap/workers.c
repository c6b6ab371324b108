#include "heap/workers.h"

#include "base/mutex.h"
#include "base/os.h"
#include "base/vector.h"
#include "heap/record_hooks.h"

#include <pthread.h>
#include <string.h>

enum { HELPER_STACK_SIZE = 1 * MB };

bool workers_are_hungry;

static struct {
    Mutex lock; /* guards the rest, which is also read without it as a hint */
    void (*job)(u32 worker);
    u32 wanted, joined;
    u32 busy;         /* workers that may still share tasks; once 0, the job is over */
    u32 inside;       /* helpers that have not returned from the job */
    i64 helper_nanos; /* of processor time */
    VECTOR(u64) tasks;
} gang = {.lock.rank = RANK_LEAF};

/* Helpers sleep until this changes. */
static u32 round_number;
static u32 helper_count;
static int leader_processor;

static void join_if_wanted(void)
{
    mutex_lock(&gang.lock);
    u32 worker = gang.busy && gang.joined < gang.wanted ? gang.joined++ : 0;
    if (worker) {
        store_relaxed(&gang.busy, gang.busy + 1);
        fetch_add(&gang.inside, 1);
    }
    mutex_unlock(&gang.lock);
    if (worker) {
        i64 start = os_thread_nanos();
        gang.job(worker);
        fetch_add(&gang.helper_nanos, os_thread_nanos() - start);
        fetch_add(&gang.inside, -1);
    }
}

static void *run_helper(void *unused)
{
    const char *name = "GC worker";
    pthread_setname_np(pthread_self(), name);
    for (;;) {
        u32 round = load_acquire(&round_number);
        os_leave_processor(load_relaxed(&leader_processor));
        RECORD(TIMER_EVENTS, record_thread_runs(name));
        join_if_wanted();
        futex_wait(&round_number, round, NO_DEADLINE);
    }
    return NULL;
}

/* If the system refuses, the others do the work. */
static void start_helpers(u32 count)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, HELPER_STACK_SIZE);
    pthread_attr_setdetachstate(&attributes, PTHREAD_CREATE_DETACHED);
    for (pthread_t thread; helper_count < count && !pthread_create(&thread, &attributes, run_helper, NULL);)
        helper_count++;
    pthread_attr_destroy(&attributes);
}

bool workers_run(u32 count, void (*job)(u32 worker))
{
    i64 start = os_nanos(), own_start = os_thread_nanos();
    mutex_lock(&gang.lock);
    gang.job = job;
    gang.helper_nanos = 0;
    gang.wanted = count;
    gang.joined = gang.busy = 1;
    workers_are_hungry = false;
    mutex_unlock(&gang.lock);
    store_relaxed(&leader_processor, os_processor());
    fetch_add(&round_number, 1);
    futex_wake(&round_number, (int)count - 1);
    if (helper_count < count - 1)
        start_helpers(count - 1);
    job(0);
    for (u32 spins = 0; load_acquire(&gang.inside);)
        os_spin(&spins);
    return 4 * (gang.helper_nanos + os_thread_nanos() - own_start) > 3 * (i64)count * (os_nanos() - start);
}

void workers_share(const u64 *tasks, u32 count)
{
    mutex_lock(&gang.lock);
    for (u32 i = 0; i < count; i++)
        vector_push(&gang.tasks, tasks[i]);
    store_relaxed(&workers_are_hungry, false);
    mutex_unlock(&gang.lock);
}

u32 workers_take(u64 *tasks)
{
    mutex_lock(&gang.lock);
    store_relaxed(&gang.busy, gang.busy - 1);
    while (!gang.tasks.count && gang.busy) {
        store_relaxed(&workers_are_hungry, true);
        mutex_unlock(&gang.lock);
        for (u32 spins = 0; load_relaxed(&workers_are_hungry) && load_relaxed(&gang.busy);)
            os_spin(&spins);
        mutex_lock(&gang.lock);
    }
    u32 count = MIN(gang.tasks.count, (u32)MAX_SHARED_TASKS);
    if (count) {
        gang.tasks.count -= count;
        memcpy(tasks, gang.tasks.items + gang.tasks.count, count * sizeof(u64));
        store_relaxed(&gang.busy, gang.busy + 1);
    }
    mutex_unlock(&gang.lock);
    return count;
}
