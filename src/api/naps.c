/* naps.c: keeps virtual threads that do little but wake each other on one carrier.
 *
 * Such a thread is in its carrier's queue for tens of nanoseconds. An idle carrier that is signalled for it,
 * or steals it, makes the hand-off ten times dearer and leaves its victim idle in turn. So a carrier that
 * keeps running out of work within microseconds takes a nap, while the scheduler still counts it as active
 * and does not signal it. One carrier always stays awake, and no wake-up can be lost: a nap only delays.
 *
 * Rejected: not signalling, since a carrier also finds work by itself as it winds down. */
#include "base/options.h"
#include "link/native.h"
#include "thread/platform_thread.h"
#include "thread/safepoint.h"

/* In nanoseconds. A nap lasts about as long as the kernel takes to wake a thread twice. */
enum { FUTILE_ROUND = 3000, NAP = 50000 };
/* Haste rises with each futile round, and falls with each other. */
enum { HASTE_FOR_NAP = 4, MAX_HASTE = 8 };

static u32 nappers;

static void nap(void *unused)
{
    u32 never = 0;
    futex_wait(&never, 0, os_nanos() + NAP);
}

static Slot found_no_work(Thread *self, Slot *arguments)
{
    PlatformThread *carrier = self->life.platform;
    i32 active_carriers = (i32)arguments[0];
    i64 now = os_nanos();
    bool was_futile = now - carrier->idle_since < FUTILE_ROUND;
    carrier->idle_since = now;
    if (was_futile && active_carriers > 1)
        carrier->idle_haste += carrier->idle_haste < MAX_HASTE;
    else
        carrier->idle_haste -= carrier->idle_haste > 0;
    if (carrier->idle_haste < HASTE_FOR_NAP || active_carriers == 1)
        return 0;
    if ((i32)fetch_add(&nappers, 1) + 1 < active_carriers) {
        thread_block(self, nap, NULL);
        carrier->idle_since = os_nanos();
    }
    fetch_add(&nappers, -1);
    return 0;
}

static bool threads_run_freely(void)
{
    return !options.ControlSchedule;
}

BUILTINS(fork_join_pool, "java/util/concurrent/ForkJoinPool",
         PRELUDE_IF(threads_run_freely, "deactivate", NULL,
                    "java/util/concurrent/WeftNaps.beforeDeactivate"));
BUILTINS(naps, "java/util/concurrent/WeftNaps", FRAMED("foundNoWork", NULL, found_no_work));
