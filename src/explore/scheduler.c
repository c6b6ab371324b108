#include "explore/scheduler.h"

#include "explore/search.h"
#include "explore/strategy.h"
#include "explore/verdict.h"
#include "thread/java_thread.h"
#include "thread/platform_thread.h"
#include "thread/safepoint.h"
#include "thread/status.h"

#include <errno.h>
#include <stdio.h>
#include <sys/mman.h>
#include <ucontext.h>

/* The clock when the application is entered, which is later than any boot ends; and the date then, which is
 * the first of January 2026. */
#define ENTRY_NANOS (100000 * NANOS_PER_SECOND)
#define ENTRY_WALL_NANOS (1767225600 * NANOS_PER_SECOND)
/* A run that sleeps for centuries must not overflow the clocks. */
#define END_OF_TIME (INT64_MAX - ENTRY_WALL_NANOS - ENTRY_NANOS)

enum {
    STEP_NANOS = 1000,
    /* Timers that are this close expire together, and their threads compete. */
    TIMER_SLACK = NANOS_PER_MILLI,
    /* A thread that has only looked for this many steps is spinning. */
    SPIN_STEPS = 32,
    /* What moving the clock to a deadline counts as, towards the limit. */
    STEPS_PER_JUMP = 10,
    /* Real milliseconds that I/O is given to arrive, before waiting for it is called a deadlock. */
    IO_GRACE = 1000,
    C_STACK_SLACK = 96 * KB,
    MIN_C_STACK = 1 * MB,
};

THREAD_LOCAL bool is_scheduled;
Runners runners;
u64 steps, io_epoch;

static Runner *running;
static Runners retired;
static i64 now = NANOS_PER_SECOND;
static u64 spin_steps; /* yields and repeated reads, since any thread wrote anything */
static bool is_stuck, has_outside_input, outside_may_wake;

i64 schedule_nanos(void)
{
    return now;
}

i64 schedule_wall_nanos(void)
{
    return now - ENTRY_NANOS + ENTRY_WALL_NANOS;
}

static void seed_hashes(Thread *self)
{
    self->tlab.hash_state = (u32)strategy_random() | 1;
}

void scheduler_init(void)
{
    is_scheduled = true;
    running = allocate(sizeof(Runner));
    running->has_begun = true;
    vector_push(&runners, running);
    strategy_seed(0); /* the launcher and agents may take steps before the program does */
}

/* The library seeds its generators from the clock. */
void scheduler_restart(Thread *self, u64 seed)
{
    strategy_seed(seed);
    now = MAX(now, ENTRY_NANOS) + (i64)(strategy_random() % NANOS_PER_MILLI);
    steps = spin_steps = 0;
    seed_hashes(self);
    VECTOR_FOR_EACH (runner, &runners)
        strategy_admit(*runner);
}

void scheduler_note_progress(void)
{
    spin_steps = running->idle_steps = 0;
}

void scheduler_note_outside_input(const char *what, bool may_wake)
{
    if (stage == STAGE_BOOT)
        return;
    if (!has_outside_input)
        fprintf(stderr, "Weft warning: this run %s, so its seed may not replay it\n", what);
    has_outside_input = true;
    outside_may_wake |= may_wake;
}

/* Choosing */

static bool can_run(const Runner *runner)
{
    const Condition *condition = &runner->condition;
    return !condition->holds || now >= condition->deadline || condition->holds(condition->argument);
}

/* It is no thread of the program's until it has mounted one. */
static bool is_bare_carrier(const Runner *runner)
{
    return runner->is_carrier && runner->thread->current == runner->thread->carrier;
}

/* NULL if none can run. Bare carriers go first, so that every virtual thread that can run is a choice. */
static Runner *best_runner(void)
{
    Runner *best = NULL;
    VECTOR_FOR_EACH (each, &runners) {
        Runner *runner = *each;
        bool is_urgent = runner != running && is_bare_carrier(runner);
        if ((is_urgent || !best || runner->priority > best->priority) && can_run(runner)) {
            best = runner;
            if (is_urgent)
                break;
        }
    }
    return best;
}

static void pass_real_millisecond(void)
{
    nanosleep(&(struct timespec){0, NANOS_PER_MILLI}, NULL);
    io_epoch++;
}

static Runner *await_late_io(void)
{
    Runner *next = NULL;
    for (u32 waited = 0; waited < IO_GRACE && !(next = best_runner()); waited++)
        pass_real_millisecond();
    if (next)
        scheduler_note_outside_input("took I/O that none of its threads caused", true);
    return next;
}

/* Lets time pass until some runner can run. If none ever will, gives one that is to report that. */
static Runner *choose(void)
{
    for (;;) {
        Runner *next = best_runner();
        if (next)
            return next;
        i64 deadline = NO_DEADLINE;
        bool awaits_io = false;
        VECTOR_FOR_EACH (runner, &runners) {
            if (!(*runner)->is_housekeeper) /* whose timers never end */
                deadline = MIN(deadline, (*runner)->condition.deadline);
            awaits_io |= (*runner)->condition.is_io;
        }
        if (awaits_io && outside_may_wake) {
            pass_real_millisecond();
            now += NANOS_PER_MILLI;
        } else if (deadline < END_OF_TIME) {
            now = deadline + TIMER_SLACK;
            steps += STEPS_PER_JUMP;
        } else {
            next = awaits_io ? await_late_io() : NULL;
            is_stuck = !next;
            return next ?: runners.items[0];
        }
    }
}

/* Switching */

/* swapcontext would make a system call, for the signal mask; and a fortified longjmp refuses to change
 * stacks. */
_Noreturn void unchecked_longjmp(jmp_buf place, int value) __asm__("_longjmp");

static void runner_main(void);

#ifdef WEFT_SANITIZE
/* AddressSanitizer must know which stack is in use. It says where the one that the OS thread began on is. */
static const void *own_stack;
static size_t own_stack_size;

static void announce_departure(const Runner *to)
{
    __sanitizer_start_switch_fiber(NULL, to->stack ?: own_stack, to->stack ? to->stack_size : own_stack_size);
}

static void announce_arrival(void)
{
    __sanitizer_finish_switch_fiber(NULL, own_stack ? NULL : &own_stack, own_stack ? NULL : &own_stack_size);
}
#else
#define announce_departure(to) ((void)0)
#define announce_arrival() ((void)0)
#endif

/* Its frame is never left, so it must leave no red zones. */
__attribute__((no_sanitize("address"))) static NOINLINE _Noreturn void resume(Runner *runner)
{
    running = runner;
    announce_departure(runner);
    if (exchange(&runner->has_begun, true))
        unchecked_longjmp(runner->place, 1);
    ucontext_t context;
    getcontext(&context);
    context.uc_stack = (stack_t){.ss_sp = runner->stack, .ss_size = runner->stack_size};
    makecontext(&context, runner_main, 0);
    setcontext(&context);
    VM_UNREACHABLE();
}

/* Called SAFE. */
static void switch_to(void *argument)
{
    Runner *from = running;
    ((Runner *)argument)->turn_steps = 0;
    from->thread = current_thread;
    if (!_setjmp(from->place))
        resume(argument);
    announce_arrival();
    current_thread = from->thread;
}

static void run_next(Thread *self, TurnEnd end, Whereabouts place)
{
    verdict_note(self, end, place);
    Runner *next = choose();
    if (next != running)
        thread_block(self, switch_to, next);
    if (is_stuck)
        verdict_deadlock(self);
    if (steps > settings.steps)
        verdict_livelock(self);
    verdict_note(self, TURN_GOES_ON, place);
}

/* A thread that spins may be waiting for one that sleeps. So time runs ever faster while nothing is written;
 * and in the second half of the steps allowed, fast enough for sleeps of hours to end. */
static void tick(void)
{
    enum { ACCELERATION = 16 };
    i64 nanos = steps > settings.steps / 2 ? NANOS_PER_MILLI : STEP_NANOS + (i64)spin_steps * ACCELERATION;
    now += MIN(nanos, NANOS_PER_MILLI);
    steps++;
}

void scheduler_settle(Thread *self)
{
    strategy_demote(running);
    run_next(self, TURN_PREEMPTED, (Whereabouts){.is_quiet = true});
}

static bool looks_again(Runner *runner, Whereabouts place)
{
    Whereabouts last = runner->last_look;
    runner->last_look = place;
    return place.top.bits == last.top.bits && place.site.bits == last.site.bits;
}

void scheduler_step(Thread *self, Action action, Whereabouts place)
{
    Runner *runner = running;
    ActionKind kind = action_kind(action);
    if (kind == ACTION_WRITE || kind == ACTION_START)
        scheduler_note_progress();
    else if (kind == ACTION_YIELD || (kind == ACTION_READ && looks_again(runner, place)))
        spin_steps++;
    tick();

    i64 id = thread_id(decode(self->current));
    if (runner->is_carrier && id != runner->thread_id)
        strategy_admit(runner);
    runner->thread_id = id;
    runner->action = action;
    const Method *method = place.site.method ? low_address(place.site.method) : NULL;
    runner->line = method ? (u64)method->name->hash << 32 | (u32)(place.site.bci + 2) : 1;
    strategy_arrive(runner);
    if (kind == ACTION_YIELD || ++runner->idle_steps % SPIN_STEPS == 0)
        strategy_demote(runner);
    run_next(self, TURN_PREEMPTED, place);
    strategy_proceed(runner);
    runner->action.target = NULL;
}

bool scheduler_await(Thread *self, Condition condition)
{
    Runner *runner = running;
    runner->condition = condition;
    runner->idle_steps = 0;
    run_next(self, TURN_WAITS, place_of(self));
    runner->condition.holds = NULL;
    return condition.holds(condition.argument);
}

bool schedule_await(Thread *self, bool (*holds)(void *), void *argument, i64 deadline)
{
    return scheduler_await(self, (Condition){holds, argument, deadline, false});
}

/* Beginning and ending */

static void retire(Runner *runner)
{
    Runner **at = runners.items;
    while (*at != runner)
        at++;
    memmove(at, at + 1, (size_t)(runners.items + --runners.count - at) * sizeof(Runner *));
    vector_push(&retired, runner);
}

static void runner_main(void)
{
    announce_arrival();
    Runner *runner = running;
    Thread *self = runner->thread;
    thread_attach(self);
    self->c_stack_limit = (uintptr_t)runner->stack + C_STACK_SLACK;
    self->c_frames = runner->stack + runner->stack_size;
    seed_hashes(self);
    runner->is_housekeeper = is_housekeeper(handle_get(((PlatformThread *)runner->platform)->object));
    runner->run(self, runner->platform);
    thread_detach(self);
    thread_free(self);
    retire(runner);
    resume(choose());
}

/* NULL, with errno set, if there is no memory. */
static Runner *runner_with_stack(size_t size)
{
    for (u32 index = retired.count; index--;) {
        Runner *runner = retired.items[index];
        if (runner->stack_size == size) {
            vector_remove_unordered(&retired, index);
            *runner = (Runner){.stack = runner->stack, .stack_size = size};
            return runner;
        }
    }
    u8 *stack = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (stack == MAP_FAILED)
        return NULL;
    mprotect(stack, os_page_size(), PROT_NONE);
    Runner *runner = allocate(sizeof(Runner));
    *runner = (Runner){.stack = stack, .stack_size = size};
    return runner;
}

int schedule_start_thread(i64 stack_size, void (*run)(Thread *self, void *), void *platform)
{
    size_t size = java_stack_size(stack_size);
    Thread *thread = thread_new(size);
    Runner *runner = thread ? runner_with_stack(MAX(size / 4, (size_t)MIN_C_STACK)) : NULL;
    if (!runner) {
        int error = errno;
        if (thread)
            thread_free(thread);
        return error;
    }
    runner->thread = thread;
    runner->run = run;
    runner->platform = platform;
    runner->is_carrier = ((PlatformThread *)platform)->is_carrier;
    strategy_admit(runner);
    vector_push(&runners, runner);
    return 0;
}
