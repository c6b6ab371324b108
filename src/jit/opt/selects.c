/* selects.c: replacing a branch that is hard to predict, and that only chooses values, by selections. */
#include "jit/opt/induction.h"
#include "jit/opt/passes.h"
#include "jit/opt/reduce.h"
#include "jit/opt/target.h"

/* A way that is taken less often is left to the branch predictor. */
static const float MIN_CHANCE = 0.12f;

/* For each node that a selection runs in vain, the branch must be this much less predictable. */
static const float CHANCE_PER_NODE = 0.05f;

enum { MAX_SPECULATED_NODES = 6, MAX_SELECTIONS = 3, MAX_ROUNDS = 3, MIN_VECTOR_TRIPS = 64 };

static bool is_cheap(const Node *node, bool in_vectors)
{
    return node_has(node, TOTAL) && !(node->relation & REL_TYPE) &&
           (in_vectors || (kind_is_integer(node->kind) && !kind_is_floating(node->inputs[0]->kind)));
}

/* -1 unless the block only computes a little, and jumps. */
static int speculation_cost(const Block *block, bool in_vectors)
{
    int cost = 0;
    FOR_EACH_NODE (node, block)
        if (!is_cheap(node, in_vectors) || ++cost > MAX_SPECULATED_NODES)
            return -1;
    return block->exit->op == IR_GOTO ? cost : -1;
}

static bool is_accumulation(const Node *phi, Node *value, u32 depth)
{
    value = resolved(value);
    if (value->op == IR_PHI && value != phi && depth == 0) {
        for (u32 i = 0; i < value->input_count; i++)
            if (!is_accumulation(phi, value->inputs[i], depth + 1))
                return false;
        return true;
    }
    return value == phi || (value->op == IR_ADD && kind_is_integer(value->kind) &&
                            (resolved(value->inputs[0]) == phi || resolved(value->inputs[1]) == phi));
}

/* Whether the branch seems to be all that keeps its loop from using vectors. */
static bool hinders_vectors(const Block *block)
{
    enum { BLOCKS_OF_ONE_CHOICE = 5 };
    const Loop *loop = block->loop;
    Induction induction;
    if (!block_is_header(block) || loop->end != block->index + BLOCKS_OF_ONE_CHOICE ||
        loop->trips < MIN_VECTOR_TRIPS || block->exit->inputs[0]->kind == KIND_REF ||
        !target_has_vector_op(IR_SELECT, TYPE_INT, target_vector_bytes()) ||
        !find_induction(loop, &induction) || induction.stride != 1)
        return false;
    for (const Block *part = block; part; part = part == block ? induction.test : NULL)
        FOR_EACH_NODE (node, part)
            if (node_has(node, ACCESS) ? node->type == TYPE_OBJECT
                                       : !node_has(node, TOTAL) && node->op != IR_POLL)
                return false;
    FOR_EACH_PHI (phi, block)
        if (!is_accumulation(phi, phi->inputs[1], 0))
            return false;
    return true;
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
           chance >= CHANCE_PER_NODE * (float)cost;
}

static bool convert(Graph *graph, Block *block)
{
    if (block->exit->op != IR_BRANCH)
        return false;
    Block *ways[2] = {block->successors[0].block, block->successors[1].block};
    bool in_vectors = hinders_vectors(block);
    int costs[2] = {speculation_cost(ways[0], in_vectors), speculation_cost(ways[1], in_vectors)};
    if (costs[0] < 0 || costs[1] < 0 || ways[0]->successors[0].block != ways[1]->successors[0].block)
        return false;
    Block *merge = ways[0]->successors[0].block;
    u32 edges[2] = {block_predecessor_index(merge, ways[0]), block_predecessor_index(merge, ways[1])};
    if (!in_vectors && !is_worth_selecting(block, merge, edges, costs[0] + costs[1]))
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

/* The values that take one way of a branch on a constant; false unless they are a half of the ints. */
static bool range_of_way(const Block *block, u32 way, Stamp *range)
{
    Test test = way ? test_negated(node_test(block->exit)) : node_test(block->exit);
    u8 direction = test.relation & ~REL_EQ;
    if (test.left->kind != KIND_INT || !is_constant(test.right) ||
        (direction != REL_LT && direction != REL_GT))
        return false;
    i64 strict = !(test.relation & REL_EQ);
    Stamp half = direction == REL_LT ? stamp_range(INT32_MIN, test.right->value - strict)
                                     : stamp_range(test.right->value + strict, INT32_MAX);
    *range = stamp_range(MAX(range->low, half.low), MIN(range->high, half.high));
    return range->low <= range->high;
}

/* Whether two empty blocks lead to the same place with the same values. */
static bool lead_alike(const Block *first, const Block *second)
{
    if (speculation_cost(first, false) || speculation_cost(second, false) ||
        first->successors[0].block != second->successors[0].block)
        return false;
    const Block *merge = first->successors[0].block;
    u32 edges[2] = {block_predecessor_index(merge, first), block_predecessor_index(merge, second)};
    FOR_EACH_PHI (phi, merge)
        if (resolved(phi->inputs[edges[0]]) != resolved(phi->inputs[edges[1]]))
            return false;
    return true;
}

/* Makes one unsigned test of `low <= value && value <= high`. */
static bool join_range_tests(Graph *graph, Block *block)
{
    for (u32 ways = 0; ways < 4 && block->exit->op == IR_BRANCH; ways++) {
        u32 outer = ways / 2, inner = ways % 2;
        Block *next = block->successors[outer].block, *outside = block->successors[!outer].block;
        Stamp range = stamp_any(KIND_INT);
        if (next->first || !next->exit || next->exit->op != IR_BRANCH ||
            next->exit->inputs[0] != block->exit->inputs[0] ||
            !lead_alike(outside, next->successors[!inner].block) || !range_of_way(block, outer, &range) ||
            !range_of_way(next, inner, &range))
            continue;
        graph_move_to(graph, block);
        Node *offset = add_by_constant(graph, IR_ADD, resolved(block->exit->inputs[0]), -range.low);
        Test within = {offset, REL_UNSIGNED | REL_LE, int_constant(graph, range.high - range.low)};
        float chance = block->successors[outer].chance * next->successors[inner].chance;
        node_set_test(next->exit, inner ? test_negated(within) : within);
        next->successors[inner].chance = chance;
        next->successors[!inner].chance = 1 - chance;
        block_take_exit(block, next);
        Block *merge = outside->successors[0].block;
        block_remove_predecessor(merge, block_predecessor_index(merge, outside));
        /* What was learned on the second way out no longer holds there, so it gets a new block. */
        Block *beyond = block_new(graph);
        block_take_exit(beyond, block->successors[!inner].block);
        block_link(graph, block, !inner, beyond, 1 - chance);
        return true;
    }
    return false;
}

/* Backwards, so that a choice within a way is made first. */
static bool convert_all(Graph *graph)
{
    bool changed = false;
    reduce_begin(graph);
    for (u32 index = graph->order.count; index-- > 0;) {
        changed |= join_range_tests(graph, graph->order.blocks[index]);
        changed |= convert(graph, graph->order.blocks[index]);
    }
    return changed;
}

/* Nested choices are worth another round only in loops. */
void convert_branches(Graph *graph)
{
    for (u32 round = 0; round < (graph->order.loop_count ? MAX_ROUNDS : 1) && convert_all(graph); round++) {
        graph_reorder(graph);
        remove_dead_code(graph);
    }
}
