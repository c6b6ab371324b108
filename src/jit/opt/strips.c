/* strips.c: taking the poll out of a counted loop.
 *
 * A loop that is sure to be short needs none. Any other is cut into strips of a few microseconds: it becomes
 * the inner loop of one that polls. */
#include "base/options.h"
#include "jit/opt/induction.h"
#include "jit/opt/passes.h"
#include "jit/opt/reduce.h"

/* With fewer iterations, to poll in each costs less than to set up a strip. */
static const float MIN_TRIPS = 16;

/* A strip runs about this many nodes, and a power of two of iterations. */
enum { STRIP_NODES = 1 << 15, MAX_STRIP_ITERATIONS = 4096, MAX_LOOP_NODES = 256 };

/* 0 if the loop does more than compute. */
static u32 size_of(const Graph *graph, const Loop *loop)
{
    u32 size = 0;
    for (u32 index = loop->header->index; index < loop->end; index++) {
        FOR_EACH_STEP (node, graph->order.blocks[index]) {
            if (node_has(node, WRITES_ALL | CALLS) || (node_has(node, SITE) && node->op != IR_POLL) ||
                ++size > MAX_LOOP_NODES)
                return 0;
        }
    }
    return size;
}

static u32 strip_iterations(u32 size)
{
    return MIN(1u << (31 - __builtin_clz(STRIP_NODES / size)), MAX_STRIP_ITERATIONS);
}

/* Whether the last step is sure not to overflow, which would start the count anew. */
static bool ends_in_range(const Induction *induction)
{
    if (induction->step)
        return induction->counter->only_rises;
    Stamp counter = induction->counter->stamp;
    if (induction->counter->kind == KIND_LONG)
        return stamp_within(counter, stamp_range(-2 * MAX_LONG_COUNTER, 2 * MAX_LONG_COUNTER));
    return induction->stride > 0 ? counter.high <= INT32_MAX - induction->stride
                                 : counter.low >= INT32_MIN - induction->stride;
}

static void remove_poll(Block *header)
{
    header->first = header->first->next;
    header->last = header->first ? header->last : NULL;
}

static Node *outer_value(Node *value, void *header)
{
    return value->op == IR_PHI && value->block == header ? value->inputs[0] : value;
}

/* Puts a block on an edge whose target has no other predecessor, or comes after a goto. */
static Block *split_edge(Graph *graph, Block *from, u32 nth)
{
    Block *middle = block_new(graph), *to = from->successors[nth].block;
    float chance = from->successors[nth].chance;
    to->predecessors[block_predecessor_index(to, from)] = middle;
    block_link(graph, from, nth, middle, chance);
    block_end(graph, middle, node_new(graph, IR_GOTO, KIND_VOID, 0), 1);
    middle->successors[0] = (Successor){to, 1};
    return middle;
}

static void cut_into_strips(Graph *graph, const Loop *loop, const Induction *induction, u32 iterations)
{
    Block *header = loop->header, *outer = split_edge(graph, loop_preheader(loop), 0);
    FOR_EACH_PHI (phi, header) {
        Node *carried = block_add_phi(graph, outer, phi->kind, 2);
        carried->inputs[0] = resolved(phi->inputs[0]);
        carried->inputs[1] = resolved(phi->inputs[1]);
        carried->stamp = phi->stamp;
        phi->inputs[0] = carried;
    }
    Node *poll = header->first;
    remove_poll(header);
    poll->state = state_map(graph, poll->state, outer_value, header);
    block_append(outer, poll);

    block_find_dominator(outer);
    graph_move_to(graph, outer);
    Node *step = induction->step ? add_convert(graph, KIND_LONG, induction->step)
                                 : long_constant(graph, induction->stride);
    Node *end = add_binary(graph, IR_ADD, add_convert(graph, KIND_LONG, induction->counter->inputs[0]),
                           add_by_constant(graph, IR_MUL, step, iterations - induction->inclusive));
    end = add_binary(graph, induction->stride > 0 ? IR_MIN : IR_MAX, end,
                     add_convert(graph, KIND_LONG, induction->limit));
    Block *test = induction->test;
    u32 stay = test->successors[1].block == loop_latch(loop);
    induction_set_limit(loop, induction, add_convert(graph, induction->next->kind, end));

    Block *between = split_edge(graph, test, !stay), *exit = between->successors[0].block,
          *latch = block_new(graph);
    float again = MIN(loop->trips / (float)iterations, 1) / 2;
    block_end(graph, between,
              node_testing(graph, IR_BRANCH, KIND_VOID,
                           induction_test(induction, induction->next, induction->limit)),
              2);
    between->successors[1] = (Successor){exit, 1 - again};
    block_link(graph, between, 0, latch, again);
    block_goto(graph, latch, outer);
}

void remove_loop_polls(Graph *graph)
{
    bool changed = false;
    for (u32 i = 0; i < graph->order.loop_count; i++) {
        const Loop *loop = graph->order.loops[i];
        Induction induction;
        if (!loop->innermost ||
            !(find_induction(loop, &induction) || find_induction_by_step(loop, &induction)) ||
            !is_invariant(loop, induction.limit) || !ends_in_range(&induction))
            continue;
        u32 size = size_of(graph, loop);
        if (!size)
            continue;
        Stamp counter = induction.counter->stamp;
        if ((counter.high - counter.low) / llabs(induction.stride) <= strip_iterations(size) ||
            !options.UseCountedLoopSafepoints) {
            remove_poll(loop->header);
        } else if (loop->trips >= MIN_TRIPS) {
            reduce_begin(graph);
            cut_into_strips(graph, loop, &induction, strip_iterations(size));
            changed = true;
        }
    }
    if (changed)
        graph_reorder(graph);
}
