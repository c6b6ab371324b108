#include "thread/park.h"

#include "thread/platform_thread.h"
#include "thread/safepoint.h"
#include "thread/schedule.h"

enum { ASLEEP_SHIFT = 2 };

void parker_signal(Parker *parker, ParkSignal signals)
{
    u32 before = fetch_or(&parker->word, signals);
    if (before >> ASLEEP_SHIFT & signals & ~before) {
        futex_wake(&parker->word, 1);
        if (current_thread)
            current_thread->life.spinner.woke_sleeper = true;
    }
}

typedef struct Wait {
    Life *life;
    ParkSignal signal;
    WaitKind kind;
    i64 deadline;
    bool signalled;
} Wait;

static bool sleep_for(Parker *parker, ParkSignal signal, bool (*sleep)(u32 *, u32, i64), i64 deadline)
{
    u32 asleep = signal << ASLEEP_SHIFT;
    u32 word = fetch_or(&parker->word, asleep) | asleep;
    while (!(word & signal) && sleep(&parker->word, word, deadline))
        word = load_relaxed(&parker->word);
    return fetch_and(&parker->word, ~(asleep | signal)) & signal;
}

static void spin_then_sleep(void *argument)
{
    Wait *wait = argument;
    Parker *parker = &wait->life->platform->parker;
    Spin spin = spin_begin(&wait->life->spinner, wait->kind, wait->deadline);
    while (spin_pause(&spin)) {
        if (parker_take(parker, wait->signal)) {
            wait->signalled = spin_succeeded(&spin);
            return;
        }
    }
    wait->signalled = sleep_for(parker, wait->signal, futex_wait, wait->deadline);
    spin_slept(&spin);
}

static bool is_signalled(void *argument)
{
    const Wait *wait = argument;
    return load_relaxed(&wait->life->platform->parker.word) & wait->signal;
}

bool parker_await(Thread *self, ParkSignal signal, WaitKind kind, i64 deadline)
{
    if (parker_take(&self->life.platform->parker, signal))
        return true;
    Wait wait = {&self->life, signal, kind, deadline, false};
    if (UNLIKELY(is_scheduled))
        return schedule_await(self, is_signalled, &wait, deadline) &&
               parker_take(&self->life.platform->parker, signal);
    thread_block(self, spin_then_sleep, &wait);
    return wait.signalled;
}

static void sleep_until_date(void *argument)
{
    Wait *wait = argument;
    wait->signalled =
        sleep_for(&wait->life->platform->parker, wait->signal, futex_wait_until_date, wait->deadline);
}

bool parker_await_date(Thread *self, ParkSignal signal, i64 millis)
{
    Wait wait = {.life = &self->life, .signal = signal};
    if (__builtin_mul_overflow(millis, NANOS_PER_MILLI, &wait.deadline))
        wait.deadline = NO_DEADLINE;
    if (UNLIKELY(is_scheduled))
        return parker_await(self, signal, WAIT_FOR_WORK,
                            wait.deadline == NO_DEADLINE
                                ? NO_DEADLINE
                                : deadline_after(wait.deadline - schedule_wall_nanos(), 1));
    thread_block(self, sleep_until_date, &wait);
    return wait.signalled;
}

i64 deadline_after(i64 amount, i64 nanos_per_unit)
{
    i64 nanos, deadline;
    if (__builtin_mul_overflow(amount, nanos_per_unit, &nanos) ||
        __builtin_add_overflow(thread_nanos(), nanos, &deadline))
        return NO_DEADLINE;
    return deadline;
}
