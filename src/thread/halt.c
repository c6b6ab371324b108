#include "thread/halt.h"

#include "thread/platform_thread.h"
#include "thread/safepoint.h"
#include "thread/status.h"

#include <unistd.h>

/* A thread may stay in foreign code for good, so this is what an exit then costs. */
#define GRACE (300 * NANOS_PER_MILLI)
enum { RETRY_MICROSECONDS = 200 };

static bool halted;

bool vm_has_halted(void)
{
    return load_acquire(&halted);
}

void halt_if_due(Thread *self)
{
    if (vm_has_halted())
        safepoint_request(self, REQUEST_HALT);
}

static bool has_run_foreign_code(const Thread *thread)
{
    return thread->life.foreign || thread->life.was_foreign || thread->life.is_hosted;
}

static bool may_be_in_foreign_code(const Thread *thread)
{
    return has_run_foreign_code(thread) && thread->upcalls && thread->carrier &&
           !load_relaxed(&thread->life.has_halted) &&
           thread_status(decode_nonnull(thread->carrier)) == STATUS_RUNNABLE;
}

static void request_halts(void *self)
{
    store_release(&halted, true);
    VECTOR_FOR_EACH (thread, &threads)
        if (*thread != self && (*thread)->life.platform)
            safepoint_request(*thread, REQUEST_HALT);
}

static bool foreign_code_may_run(const Thread *self)
{
    bool found = false;
    mutex_lock(&threads_lock);
    VECTOR_FOR_EACH (thread, &threads)
        found |= *thread != self && may_be_in_foreign_code(*thread);
    mutex_unlock(&threads_lock);
    return found;
}

void halt_other_threads(Thread *self)
{
    safepoint_run(self, NULL, request_halts, self);
    for (i64 deadline = os_nanos() + GRACE; foreign_code_may_run(self) && os_nanos() < deadline;)
        usleep(RETRY_MICROSECONDS);
}
