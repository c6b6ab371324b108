#include "heap/background.h"

#include "base/os.h"
#include "heap/backing.h"
#include "heap/candidates.h"
#include "heap/collect.h"
#include "heap/host.h"
#include "heap/mark.h"

#include <limits.h>

typedef enum Status { NOT_STARTED, STARTED, REFUSED } Status;

bool heap_is_read_concurrently;

static u32 status;
static int waker_processor = -1;
static THREAD_LOCAL bool is_own_thread;
/* Futexes: 1 when there may be work; and a count of the markings that have ended. */
static u32 wanted, markings_ended;

typedef struct Wait {
    u32 *word, value;
    i64 deadline;
} Wait;

static void wait_for_change(void *argument)
{
    const Wait *wait = argument;
    futex_wait(wait->word, wait->value, wait->deadline);
}

static void leave_waker(void *unused)
{
    os_leave_processor(exchange(&waker_processor, -1));
}

static bool step(Thread *self)
{
    if (!marking_is_active())
        return candidates_search_step() || marking_tidy_step();
    if (marking_step())
        return true;
    collect_to_complete_marking(self);
    if (!marking_is_active()) {
        fetch_add(&markings_ended, 1);
        futex_wake(&markings_ended, INT_MAX);
    }
    return true;
}

static void run(Thread *self, void *unused)
{
    is_own_thread = true;
    for (;;) {
        store_seq_cst(&wanted, 1);
        while (step(self)) {
            host_poll(self);
            if (load_relaxed(&waker_processor) >= 0)
                host_block(self, leave_waker, NULL);
        }
        /* No pause can come between the last step and here, so no wake-up is lost. */
        store_relaxed(&heap_is_read_concurrently, false);
        store_seq_cst(&wanted, 0);
        bool watching = backing_give_back_unneeded(self);
        host_block(self, wait_for_change,
                   &(Wait){&wanted, 0, watching ? os_nanos() + GIVE_BACK_INTERVAL : NO_DEADLINE});
    }
}

void background_wake(void)
{
    if (!is_own_thread)
        store_relaxed(&waker_processor, os_processor());
    /* A shortage of threads may pass, so a refusal is not final. */
    if (load_relaxed(&status) != STARTED && exchange(&status, STARTED) != STARTED) {
        if (!host_start_service_thread("GC marker", run, NULL))
            store_relaxed(&status, REFUSED);
    } else if (!exchange(&wanted, 1)) {
        futex_wake(&wanted, 1);
    }
}

bool background_is_available(void)
{
    return load_relaxed(&status) != REFUSED;
}

void background_await_marking(Thread *self, i64 nanos)
{
    if (nanos > 0)
        host_block(self, wait_for_change,
                   &(Wait){&markings_ended, load_relaxed(&markings_ended), os_nanos() + nanos});
}
