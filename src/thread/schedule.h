/* schedule.h: what threads know of controlled scheduling. src/explore defines it; see scheduler.h there. */
#ifndef WEFT_SCHEDULE_H
#define WEFT_SCHEDULE_H
#include "base/os.h"

/* Whether the caller runs only in its turns. Without -Xschedule or -Xexplore, no thread does. */
extern THREAD_LOCAL bool is_scheduled;
/* Whether the process is yet to be copied for each schedule, so that the VM must start no OS thread. */
extern bool schedule_may_fork;

/* The rest is for scheduled threads. */

/* Lets others run until the condition holds. False if the deadline came first. Never throws. */
bool schedule_await(Thread *self, bool (*condition)(void *), void *argument, i64 deadline);
/* As os_thread_start, for the argument of which it takes a PlatformThread. */
int schedule_start_thread(i64 stack_size, void (*run)(Thread *self, void *), void *platform);

/* Leaves. Virtual time: as System.nanoTime, and since the epoch. */
i64 schedule_nanos(void);
i64 schedule_wall_nanos(void);

/* Leaf. Says how the run has failed and how to replay it, and exits. */
_Noreturn void schedule_fail(const char *format, ...) PRINTF_LIKE(1);
/* The program is over. Returns only if it has passed, and the process is to exit as usual. */
void schedule_end(Thread *self, int status);

/* Leaf, for any thread. The clock that its deadlines are on. */
static inline i64 thread_nanos(void)
{
    return UNLIKELY(is_scheduled) ? schedule_nanos() : os_nanos();
}
#endif
