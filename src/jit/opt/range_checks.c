/* range_checks.c: checking the indices of a counted loop once, before it.
 *
 * A value that is linear in the number of the iteration lies between what it is in the first and in the last.
 * Those two are computed as longs, which cannot overflow, and checked in the preheader. If that fails,
 * perhaps only because the loop would have left early, the loop is compiled again with its checks in place.
 */
#include "jit/opt/induction.h"
#include "jit/opt/passes.h"
#include "jit/opt/reduce.h"

/* Fewer iterations do not repay the checks before them. */
static const float MIN_TRIPS = 2.5f;
/* Of the iterations, for a check that only some make. */
static const float MIN_SHARE = 0.1f;

enum { MAX_DEPTH = 5 };

typedef struct Counted {
    Graph *graph;
    Loop *loop;
    Induction induction;
    Node *last_counter; /* as a long */
    Node *steps;        /* from the first iteration to the last, once the counter is known not to overflow */
} Counted;

static bool is_linear(const Loop *loop, Node *node, u32 depth)
{
    node = resolved(node);
    if (is_invariant(loop, node))
        return true;
    if (node->op == IR_PHI)
        return node->block == loop->header && phi_stride(node);
    if (depth == MAX_DEPTH)
        return false;
    switch ((IrOp)node->op) {
    case IR_ADD:
    case IR_SUB:
        return is_linear(loop, node->inputs[0], depth + 1) && is_linear(loop, node->inputs[1], depth + 1);
    case IR_MUL:
        return (is_invariant(loop, resolved(node->inputs[0])) ||
                is_invariant(loop, resolved(node->inputs[1]))) &&
               is_linear(loop, node->inputs[0], depth + 1) && is_linear(loop, node->inputs[1], depth + 1);
    case IR_SHL: return is_constant(node->inputs[1]) && is_linear(loop, node->inputs[0], depth + 1);
    case IR_NEG: return is_linear(loop, node->inputs[0], depth + 1);
    /* Only the counter is sure to be the same as an int and as a long. */
    case IR_CONVERT:
        return node->kind == KIND_LONG && node->inputs[0]->kind == KIND_INT &&
               node->inputs[0]->op == IR_PHI && node->inputs[0]->stamp.low >= 0 &&
               is_linear(loop, node->inputs[0], depth + 1) && phi_stride(node->inputs[0]) == 1;
    default: return false;
    }
}

static Node *if_exact(const Graph *graph, Node *value)
{
    return stamp_within(stamp_at(graph, value), stamp_range(INT64_MIN / 2, INT64_MAX / 2)) ? value : NULL;
}

/* The value after that many steps; NULL if even a long might not hold it. */
static Node *value_after(const Counted *counted, Node *node, Node *steps)
{
    Graph *graph = counted->graph;
    node = resolved(node);
    if (is_invariant(counted->loop, node))
        return add_convert(graph, KIND_LONG, node);
    if (node == counted->induction.counter && steps == counted->steps)
        return counted->last_counter;
    if (node->op == IR_PHI)
        return if_exact(graph,
                        add_binary(graph, IR_ADD, add_convert(graph, KIND_LONG, resolved(node->inputs[0])),
                                   add_by_constant(graph, IR_MUL, steps, phi_stride(node))));
    Node *first = value_after(counted, node->inputs[0], steps);
    if (!first || node->op == IR_CONVERT)
        return first;
    Node *second = node->op == IR_NEG   ? first
                   : node->op == IR_SHL ? node->inputs[1]
                                        : value_after(counted, node->inputs[1], steps);
    if (!second)
        return NULL;
    Node *value = node->op == IR_NEG ? add_unary(graph, IR_NEG, KIND_LONG, first)
                                     : add_binary(graph, node->op, first, second);
    return if_exact(graph, value);
}

/* False if it is sure to fail. */
static bool check_before(Graph *graph, Test test, TrapReason reason, State *state)
{
    Answer answer = test_decide(graph, &test);
    if (answer == ANSWER_UNKNOWN)
        add_guard(graph, test, reason, state);
    return answer != ANSWER_NO;
}

static bool count_steps(Counted *counted)
{
    Graph *graph = counted->graph;
    const Induction *induction = &counted->induction;
    State *state = loop_guess_state(graph, counted->loop, TRAP_LOOP_GUESS);
    if (counted->steps || !state)
        return counted->steps;
    bool rises = induction->stride > 0;
    i64 size = rises ? induction->stride : -induction->stride, overshoot = size - !induction->inclusive;
    Kind kind = induction->counter->kind;
    i64 most = kind == KIND_INT ? INT32_MAX : MAX_LONG_COUNTER, least = -most - 1;
    Test tests[] = {
        induction_test(induction, induction->start, induction->limit),
        {induction->limit, rises ? REL_LE : REL_GE,
         constant_of(graph, kind, rises ? most - overshoot : least + overshoot)},
        {induction->start, rises ? REL_GE : REL_LE, constant_of(graph, kind, rises ? least : most)},
    };
    for (size_t i = 0; i < COUNT_OF(tests); i++)
        if (!check_before(graph, tests[i], TRAP_LOOP_GUESS, state))
            return false;
    Node *start = add_convert(graph, KIND_LONG, induction->start),
         *limit = add_convert(graph, KIND_LONG, induction->limit);
    Node *span = add_binary(graph, IR_SUB, rises ? limit : start, rises ? start : limit);
    span = add_by_constant(graph, IR_ADD, span, -!induction->inclusive);
    learn_stamp(graph, span, stamp_range(0, most - least));
    counted->steps = add_by_constant(graph, IR_DIV, span, size);
    Node *distance = add_by_constant(graph, IR_MUL, counted->steps, induction->stride);
    counted->last_counter = size > 1
                                ? add_binary(graph, IR_ADD, start, distance)
                                : add_convert(graph, KIND_LONG,
                                              add_by_constant(graph, IR_ADD, induction->limit,
                                                              induction->inclusive ? 0 : -induction->stride));
    return true;
}

/* For a counter with a variable step, the last value is taken to be the greatest that the limit allows. */
static bool bound_steps(Counted *counted)
{
    Graph *graph = counted->graph;
    const Induction *induction = &counted->induction;
    State *state = loop_guess_state(graph, counted->loop, TRAP_VALUE_GUESS);
    if (counted->last_counter || !state)
        return counted->last_counter;
    Node *last = add_by_constant(graph, IR_ADD, add_convert(graph, KIND_LONG, induction->limit),
                                 -!induction->inclusive);
    Node *beyond = add_binary(graph, IR_ADD, last, add_convert(graph, KIND_LONG, induction->step));
    if (!check_before(graph, induction_test(induction, induction->start, induction->limit), TRAP_VALUE_GUESS,
                      state) ||
        !check_before(graph, (Test){induction->step, REL_GT, graph->zero}, TRAP_VALUE_GUESS, state) ||
        !check_before(graph, (Test){beyond, REL_LE, long_constant(graph, INT32_MAX)}, TRAP_VALUE_GUESS,
                      state))
        return false;
    induction->counter->only_rises = true;
    counted->last_counter = last;
    return true;
}

/* The tests that put a long where the relation holds of it and of the narrower value that it stands for. */
static bool check_end(Graph *graph, Node *value, Test test, TrapReason reason, State *state)
{
    Node *bound = add_convert(graph, KIND_LONG, test.right);
    Stamp any = stamp_any(test.left->kind);
    bool is_upper_bound = test.relation & REL_LT;
    Test fits = {value, is_upper_bound ? REL_GE : REL_LE,
                 long_constant(graph, is_upper_bound ? any.low : any.high)};
    return check_before(graph, (Test){value, test.relation, bound}, reason, state) &&
           (test.relation & REL_UNSIGNED || check_before(graph, fits, reason, state));
}

static bool move_guard(Counted *counted, const Node *guard)
{
    Graph *graph = counted->graph;
    Loop *loop = counted->loop;
    const Induction *induction = &counted->induction;
    Test test = {resolved(guard->inputs[0]), guard->relation, resolved(guard->inputs[1])};
    if (test.relation & REL_TYPE || !kind_is_integer(test.left->kind))
        return false;
    if (is_invariant(loop, test.left))
        test = test_mirrored(test);
    u8 direction = test.relation & REL_NE;
    if (!is_invariant(loop, test.right) || !direction || direction == REL_NE ||
        !(induction->step ? test.left == induction->counter : is_linear(loop, test.left, 0)) ||
        (test.relation & REL_UNSIGNED && (direction != REL_LT || stamp_at(graph, test.right).low < 0)))
        return false;

    bool always = block_dominates(guard->block, counted->induction.test);
    TrapReason reason =
        always && guard->reason != TRAP_UNREACHED && !induction->step ? TRAP_LOOP_GUESS : TRAP_VALUE_GUESS;
    State *state = loop_guess_state(graph, loop, reason);
    if (!state || guard->block->frequency < MIN_SHARE * loop->header->frequency ||
        !(induction->step ? bound_steps(counted) : count_steps(counted)))
        return false;
    Node *first = induction->step ? add_convert(graph, KIND_LONG, induction->start)
                                  : value_after(counted, test.left, long_constant(graph, 0));
    Node *last = induction->step ? counted->last_counter : value_after(counted, test.left, counted->steps);
    return first && last && check_end(graph, first, test, reason, state) &&
           check_end(graph, last, test, reason, state);
}

static void check_loop(Graph *graph, Loop *loop)
{
    Counted counted = {graph, loop, .steps = NULL};
    bool to_equal = find_induction_to_equal(loop, &counted.induction);
    if (loop->trips < MIN_TRIPS ||
        !(to_equal || find_induction(loop, &counted.induction) ||
          find_induction_by_step(loop, &counted.induction)) ||
        !is_invariant(loop, counted.induction.limit))
        return;
    graph_poll(graph);
    graph_move_to(graph, loop_preheader(loop));
    if (to_equal) {
        if (!count_steps(&counted))
            return;
        induction_set_limit(loop, &counted.induction, counted.induction.limit);
    }
    for (u32 index = loop->header->index; index < loop->end; index++) {
        Block *block = graph->order.blocks[index];
        if (block->loop != loop)
            continue;
        /* The header's poll holds the state of the new guards, so the list is changed in place. */
        Node **link = &block->first;
        block->last = NULL;
        for (Node *node; (node = *link);) {
            if (node->op == IR_GUARD && move_guard(&counted, node))
                *link = node->next;
            else
                link = &(block->last = node)->next;
        }
    }
    if (counted.steps)
        bound_counter(graph, loop, &counted.induction);
}

void eliminate_range_checks(Graph *graph)
{
    graph->hoisting = true;
    for (u32 i = 0; i < graph->order.loop_count; i++)
        check_loop(graph, graph->order.loops[i]);
    graph->hoisting = false;
}
