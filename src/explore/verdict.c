#include "explore/verdict.h"

#include "base/options.h"
#include "explore/scheduler.h"
#include "explore/search.h"
#include "interp/position.h"
#include "link/loader.h"
#include "link/strings.h"
#include "thread/java_thread.h"
#include "thread/status.h"
#include "tools/spans.h"
#include "tools/timeline.h"

#include <stdarg.h>
#include <stdio.h>
#include <unistd.h>

enum { TURNS_SHOWN = 12, TEXT_SIZE = 256 };

typedef struct Turn {
    u64 step;
    u64 classes_unloaded; /* by then; the place means nothing after more have been */
    i64 thread_id;
    char *thread_name;
    TurnEnd end;
    Whereabouts place;
} Turn;

static Turn turns[TURNS_SHOWN];
static u64 turn_count;

/* As in `waits in Object.wait at Shop.buy(Shop.java:31)`, for free(). */
static char *describe_ending(const Turn *turn)
{
    static const char *const verbs[] = {
        [TURN_PREEMPTED] = "is paused", [TURN_WAITS] = "waits", [TURN_GOES_ON] = "is last seen"};
    char callee[TEXT_SIZE] = "", site[TEXT_SIZE] = "";
    if (turn->place.callee) {
        const char *holder = class_external_name(turn->place.callee->holder), *dot = strrchr(holder, '.');
        snprintf(callee, sizeof callee, " in %s.%s", dot ? dot + 1 : holder, turn->place.callee->name->text);
    }
    if (turn->place.site.method && turn->classes_unloaded == class_totals.unloaded)
        position_format(turn->place.site, site, sizeof site);
    return format_string("%s%s%s%s", verbs[turn->end], callee, *site ? " at " : "", site);
}

static Turn *latest_turn(void)
{
    return &turns[(turn_count - 1) % TURNS_SHOWN];
}

static void draw_latest_turn(void)
{
    enum { NANOS_PER_STEP = 1000 };
    static i64 drawn;
    const Turn *turn = latest_turn();
    if (!options.TimelineFile || !turn_count)
        return;
    i64 start = drawn;
    drawn = MAX((i64)turn->step * NANOS_PER_STEP, start + NANOS_PER_STEP / 2);
    if (timeline_wants(start, drawn))
        timeline_add((Span){SPAN_TURN, turn->thread_id, start, drawn, .name = describe_ending(turn),
                            .lane_name = format_string("%s", turn->thread_name ?: "")});
}

void verdict_note(Thread *self, TurnEnd end, Whereabouts place)
{
    if (stage != STAGE_RUN || place.is_quiet)
        return;
    const Object *thread = decode(self->current);
    if (!turn_count || latest_turn()->thread_id != thread_id(thread)) {
        draw_latest_turn();
        turn_count++;
        free(latest_turn()->thread_name);
        *latest_turn() = (Turn){.thread_id = thread_id(thread), .thread_name = thread_name_text(thread)};
    }
    Turn *turn = latest_turn();
    *turn = (Turn){steps, class_totals.unloaded, turn->thread_id, turn->thread_name, end, place};
}

static void print_turns(void)
{
    if (turn_count > 1)
        fputs("The last turns, oldest first:\n", stderr);
    for (u64 number = turn_count - MIN(turn_count, TURNS_SHOWN); turn_count > 1 && number < turn_count;
         number++) {
        const Turn *turn = &turns[number % TURNS_SHOWN];
        AUTO_FREE char *ending = describe_ending(turn);
        fprintf(stderr, "  step %-5lu \"%s\" #%ld %s\n", turn->step, turn->thread_name ?: "", turn->thread_id,
                ending);
    }
}

void schedule_fail(const char *format, ...)
{
    char reason[TEXT_SIZE];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);

    /* A prefix that fails does so under every seed, so the first will do. */
    if (stage == STAGE_PREFIX && settings.searches)
        workers_release_output();
    fflush(NULL);
    fprintf(stderr, "\nWeft: schedule %lu fails: %s\n", settings.seed, reason);
    print_turns();
    fprintf(stderr, "Replay it with %s\n", replay_option(settings.seed));
    draw_latest_turn();
    if (options.TimelineFile)
        timeline_write(format_string("Schedule %lu fails: %s", settings.seed, reason));
    _exit(FAILURE_STATUS);
}

static _Noreturn void fail_with_dump(const char *dump, const char *reason)
{
    fprintf(stderr, "\n%.*s", (int)strlen(dump) - (*dump != '\0'), dump);
    schedule_fail("%s", reason);
}

static void fail_on_cycle(Thread *self)
{
    if (threads_are_deadlocked(self))
        fail_with_dump(thread_dump_application(self), "deadlock");
}

void verdict_deadlock(Thread *self)
{
    fail_on_cycle(self);
    fail_with_dump(thread_dump_application(self), "deadlock: every thread waits, and nothing can wake one");
}

void verdict_livelock(Thread *self)
{
    fail_on_cycle(self);
    fail_with_dump(thread_dump_application(self),
                   format_string("livelock: no end after %lu steps; steps=N allows more", settings.steps));
}

void verdict_uncaught(Thread *self, const Object *exception)
{
    const Object *thread = decode(self->current);
    schedule_fail("uncaught %s in thread \"%s\" #%ld", class_external_name(class_of(exception)),
                  thread_name_text(thread), thread_id(thread));
}

void schedule_end(Thread *self, int status)
{
    if (stage == STAGE_BOOT) /* the launcher has refused, or had nothing to run */
        return;
    if (status)
        schedule_fail("exit status %d", status);
    fail_on_cycle(self);
    search_branch(self);
    if (settings.searches)
        workers_end_run();
    draw_latest_turn();
}
