#include "explore/strategy.h"

#include "explore/search.h"

typedef enum Kind { KIND_WALK, KIND_PCT, KIND_POS, KIND_LINES } Kind;

enum {
    LONGEST_TURN = 2000,    /* steps */
    HEAD_START = 16,        /* enough to get from one Thread.start to the next */
    SHUFFLE_PERIOD = 16384, /* so that no draw starves a thread for good */
    PLAIN_STEPS = 20000,    /* from a Thread.start; then a run that mostly computes may get on with it */
};

static u64 state;
static Kind kind;
static u64 odds; /* against a change of priorities at a step */
static bool has_plain_points, has_head_starts;
static i64 lowest;
static u64 plain_until;

/* With the next, SplitMix64. */
static u64 scramble(u64 bits)
{
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9u;
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBu;
    return bits ^ bits >> 31;
}

u64 strategy_random(void)
{
    return scramble(state += GOLDEN_RATIO);
}

/* PCT spreads its changes over the length of the run, which a lone replay cannot know. So it guesses the
 * order of magnitude. */
void strategy_seed(u64 seed)
{
    static const Kind mix[] = {KIND_WALK, KIND_POS, KIND_PCT, KIND_POS, KIND_PCT, KIND_LINES};
    state = seed;
    plain_until = PLAIN_STEPS;
    kind = mix[seed % COUNT_OF(mix)];
    odds = kind == KIND_WALK ? (u64)1 << strategy_random() % 4 : (u64)4 << strategy_random() % 8;
    has_plain_points = strategy_random() % 3 != 0;
    has_head_starts = strategy_random() % 2;
}

bool strategy_wants_plain_points(void)
{
    return has_plain_points && steps < plain_until;
}

void strategy_admit(Runner *runner)
{
    runner->priority = (i64)(strategy_random() >> 1);
}

void strategy_demote(Runner *runner)
{
    runner->priority = --lowest;
    runner->turn_steps = 0;
}

/* Otherwise the first of many threads would nearly always end before the last was started. */
static bool keeps_head_start(Runner *runner)
{
    if (has_head_starts && action_kind(runner->action) == ACTION_START)
        runner->head_start = HEAD_START;
    if (!runner->head_start)
        return false;
    if (--runner->head_start)
        runner->priority = INT64_MAX;
    else
        strategy_admit(runner);
    return true;
}

/* A thread that is at no line yet goes first, to get to one. */
static void draw_for_lines(void)
{
    u64 salt = strategy_random();
    VECTOR_FOR_EACH (each, &runners) {
        u64 line = (*each)->line ? scramble(salt + (*each)->line) >> 33 : INT32_MAX;
        (*each)->priority = (i64)(line << 32 | strategy_random() >> 32);
    }
}

void strategy_arrive(Runner *runner)
{
    if (action_kind(runner->action) == ACTION_START && steps < settings.steps / 10)
        plain_until = steps + PLAIN_STEPS;
    if (keeps_head_start(runner))
        return;
    bool changes = strategy_random() % odds == 0;
    if (kind == KIND_LINES) {
        draw_for_lines();
    } else if (steps % SHUFFLE_PERIOD == 0 || (kind == KIND_WALK && changes)) {
        VECTOR_FOR_EACH (each, &runners)
            strategy_admit(*each);
    } else if (++runner->turn_steps > LONGEST_TURN || (kind == KIND_PCT && changes)) {
        strategy_demote(runner);
    } else if (kind == KIND_POS) {
        strategy_admit(runner);
    }
}

static bool conflict(Action first, Action second)
{
    if (!first.target || !second.target || (Ref)*first.target != (Ref)*second.target ||
        (action_kind(first) == ACTION_READ && action_kind(second) == ACTION_READ))
        return false;
    return (Ref)*first.target || first.code >> ACTION_KIND_BITS == second.code >> ACTION_KIND_BITS;
}

void strategy_proceed(const Runner *runner)
{
    if (kind != KIND_POS)
        return;
    VECTOR_FOR_EACH (other, &runners) {
        if (*other != runner && conflict(runner->action, (*other)->action))
            strategy_admit(*other);
    }
}
