/* selects.c: replacing a branch that is hard to predict, and that only chooses values, by selections. */
#include "jit/opt/passes.h"
#include "jit/opt/reduce.h"

/* A way that is taken less often is left to the branch predictor. */
static const float MIN_CHANCE = 0.12f;

enum { MAX_SPECULATED_NODES = 3, MAX_SELECTIONS = 3 };

static bool is_cheap(const Node *node)
{
    return node_has(node, TOTAL) && kind_is_integer(node->kind) && !(node->relation & REL_TYPE) &&
           !kind_is_floating(node->inputs[0]->kind);
}

/* -1 unless the block only computes a little, and jumps. */
static int speculation_cost(const Block *block)
{
    int cost = 0;
    FOR_EACH_NODE (node, block)
        if (!is_cheap(node) || ++cost > MAX_SPECULATED_NODES)
            return -1;
    return block->exit->op == IR_GOTO ? cost : -1;
}

static bool is_truth_value(const Node *node)
{
    return node->kind == KIND_INT && (is_constant_of(node, 0) || is_constant_of(node, 1));
}

static bool is_worth_selecting(const Block *block, const Block *merge, const u32 edges[2], int cost)
{
    u32 selections = 0;
    bool only_truth = true;
    FOR_EACH_PHI (phi, merge) {
        const Node *first = resolved(phi->inputs[edges[0]]), *second = resolved(phi->inputs[edges[1]]);
        if (first == second)
            continue;
        if (phi->kind >= KIND_FLOAT)
            return false;
        selections++;
        only_truth &= is_truth_value(first) && is_truth_value(second);
    }
    if (only_truth && !cost && selections <= 1)
        return true;
    float chance = MIN(block->successors[0].chance, block->successors[1].chance);
    return chance >= MIN_CHANCE && selections <= (block->exit->relation & REL_TYPE ? 1 : MAX_SELECTIONS) &&
           cost <= MAX_SPECULATED_NODES;
}

static bool convert(Graph *graph, Block *block)
{
    if (block->exit->op != IR_BRANCH)
        return false;
    Block *ways[2] = {block->successors[0].block, block->successors[1].block};
    int costs[2] = {speculation_cost(ways[0]), speculation_cost(ways[1])};
    if (costs[0] < 0 || costs[1] < 0 || ways[0]->successors[0].block != ways[1]->successors[0].block)
        return false;
    Block *merge = ways[0]->successors[0].block;
    u32 edges[2] = {block_predecessor_index(merge, ways[0]), block_predecessor_index(merge, ways[1])};
    if (!is_worth_selecting(block, merge, edges, costs[0] + costs[1]))
        return false;

    graph_move_to(graph, block);
    for (u32 way = 0; way < 2; way++)
        reduce_again(graph, block_take_nodes(ways[way]));
    node_resolve_inputs(block->exit);
    FOR_EACH_PHI (phi, merge)
        phi->inputs[edges[0]] = add_select(graph, node_test(block->exit), resolved(phi->inputs[edges[0]]),
                                           resolved(phi->inputs[edges[1]]));
    block_take_exit(block, ways[0]);
    block_remove_predecessor(merge, edges[1]);
    return true;
}

/* Backwards, so that a choice within a way is made first. */
void convert_branches(Graph *graph)
{
    bool changed = false;
    reduce_begin(graph);
    for (u32 index = graph->order.count; index-- > 0;)
        changed |= convert(graph, graph->order.blocks[index]);
    if (!changed)
        return;
    graph_reorder(graph);
    remove_dead_code(graph);
}
