#include "base/mutex.h"

#include "base/os.h"

enum { UNLOCKED, LOCKED, LOCKED_WITH_SLEEPERS };
enum { SPINS = 100 };

THREAD_LOCAL u32 mutex_ranks_held;

static NOINLINE void lock_contended(Mutex *mutex)
{
    for (int spin = 0; spin < SPINS; spin++) {
        if (load_relaxed(&mutex->state) == UNLOCKED && compare_and_set(&mutex->state, UNLOCKED, LOCKED))
            return;
        cpu_relax();
    }
    while (exchange(&mutex->state, LOCKED_WITH_SLEEPERS) != UNLOCKED)
        futex_wait(&mutex->state, LOCKED_WITH_SLEEPERS, NO_DEADLINE);
}

void mutex_lock(Mutex *mutex)
{
    if (DEBUG_BUILD) {
        VM_CHECK(mutex_ranks_held >> mutex->rank == 0, "lock of rank %d taken under ranks %#x", mutex->rank,
                 mutex_ranks_held);
        mutex_ranks_held |= 1u << mutex->rank;
    }
    if (UNLIKELY(!compare_and_set(&mutex->state, UNLOCKED, LOCKED)))
        lock_contended(mutex);
}

void mutex_unlock(Mutex *mutex)
{
    if (DEBUG_BUILD)
        mutex_ranks_held &= ~(1u << mutex->rank);
    if (UNLIKELY(exchange(&mutex->state, UNLOCKED) == LOCKED_WITH_SLEEPERS))
        futex_wake(&mutex->state, 1);
}
