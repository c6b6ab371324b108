#include "thread/vm_thread.h"

#include "base/options.h"
#include "heap/host.h"
#include "thread/safepoint.h"

static Mutex lock = {.rank = RANK_LEAF};
static VmOperation *first, **last = &first;
static u32 posts; /* a futex word */
static bool started;

static i64 interval(void)
{
    i64 millis =
        options.GuaranteedSafepointInterval > 0 ? options.GuaranteedSafepointInterval : options.SafepointALot;
    return MIN(millis, INT32_MAX) * NANOS_PER_MILLI;
}

static VmOperation *take_operation(void)
{
    mutex_lock(&lock);
    VmOperation *operation = first;
    if (operation) {
        operation->queued = false;
        first = operation->next;
        last = first ? last : &first;
    }
    mutex_unlock(&lock);
    return operation;
}

static void do_nothing(void *unused)
{
}

static void serve(Thread *self, void *unused)
{
    self->c_frames = NULL;
    for (;;) {
        u32 seen = load_acquire(&posts);
        const VmOperation *operation = take_operation();
        if (operation) {
            safepoint_run(self, operation->name, operation->function, NULL);
            continue;
        }
        thread_become_safe(self);
        bool timed_out = !futex_wait(&posts, seen, interval() ? os_nanos() + interval() : NO_DEADLINE);
        thread_become_active(self);
        if (timed_out)
            safepoint_run(self, options.SafepointALot ? "SafepointALot" : "Guaranteed", do_nothing, NULL);
    }
}

static void start(void)
{
    if (!exchange(&started, true) && !host_start_service_thread("VM Thread", serve, NULL))
        store_release(&started, false);
}

void vm_operation_post(VmOperation *operation)
{
    mutex_lock(&lock);
    if (!operation->queued) {
        operation->queued = true;
        operation->next = NULL;
        *last = operation;
        last = &operation->next;
    }
    mutex_unlock(&lock);
    fetch_add(&posts, 1);
    futex_wake(&posts, 1);
    start();
}

void vm_thread_init(void)
{
    if (interval())
        start();
}
