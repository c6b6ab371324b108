/* simplify.c: adds every node to the graph once more, through reduce.h.
 *
 * The builder had to assume the worst at each loop's header. Here the phis there get stamps, what the loop
 * does not write stays known, and what does not change in it moves to its preheader. */
#include "jit/opt/induction.h"
#include "jit/opt/memory.h"
#include "jit/opt/passes.h"
#include "jit/opt/reduce.h"

static void survey_loops(Graph *graph)
{
    for (u32 i = 0; i < graph->order.loop_count; i++) {
        graph->order.loops[i]->writes = 0;
        graph->order.loops[i]->entry_state = NULL;
    }
    FOR_EACH_BLOCK (block, graph) {
        if (!block->loop)
            continue;
        FOR_EACH_NODE (node, block) {
            u64 writes = memory_writes(node);
            const Node *base = node->op == IR_STORE && !node->order ? node->inputs[0] : NULL;
            bool is_new = base && (base->op == IR_NEW || base->op == IR_NEW_ARRAY);
            /* An object that a loop makes is none of those that were there before it. */
            for (Loop *loop = block->loop; loop && writes; loop = loop->parent)
                if (!is_new || is_invariant(loop, base))
                    loop->writes |= writes;
        }
    }
}

enum { MAX_WEB = 8 };

typedef struct Web {
    Node *phis[MAX_WEB];
    u32 count;
    Stamp stamp;
} Web;

/* Adds the stamps of all that flows into a value through phis. */
static void gather_stamps(Web *web, Node *value)
{
    for (u32 i = 0; i < web->count; i++)
        if (web->phis[i] == value)
            return;
    if (value->op != IR_PHI || web->count == MAX_WEB || value->block->index < web->phis[0]->block->index) {
        web->stamp = stamp_union(value->kind, web->stamp, value->stamp);
        return;
    }
    web->phis[web->count++] = value;
    for (u32 i = 0; i < value->input_count; i++)
        gather_stamps(web, resolved(value->inputs[i]));
}

static void enter_header(Graph *graph, Block *header)
{
    graph_move_to(graph, loop_preheader(header->loop));
    FOR_EACH_PHI (phi, header) {
        Web web = {{phi}, 1, stamp_at(graph, phi->inputs[0])};
        gather_stamps(&web, phi->inputs[1]);
        phi->stamp = web.stamp;
    }
    Induction induction;
    bool is_within =
        find_induction(header->loop, &induction) && bound_counter(graph, header->loop, &induction);
    graph_enter(graph, header);
    if (is_within)
        learn_test(graph, induction_test(&induction, induction.counter, induction.limit));
}

static void enter_merge(Graph *graph, Block *block)
{
    for (u32 i = 0; block->phis && i < block->predecessor_count; i++) {
        graph_move_to(graph, block->predecessors[i]);
        FOR_EACH_PHI (phi, block) {
            Stamp stamp = stamp_at(graph, phi->inputs[i]);
            phi->stamp = i ? stamp_union(phi->kind, phi->stamp, stamp) : stamp;
        }
    }
    graph_enter(graph, block);
}

/* An earlier phi of the block that merges the same values, or NULL. */
static Node *equal_phi(const Node *phi)
{
    enum { MAX_COMPARED = 16 };
    Node *other = phi->block->phis;
    for (u32 i = 0; other != phi && i < MAX_COMPARED; other = other->next, i++)
        if (!memcmp(other->inputs, phi->inputs, phi->input_count * sizeof(Node *)))
            return other;
    return NULL;
}

static void simplify_phis(Block *block)
{
    for (Node **link = &block->phis, *phi; (phi = *link);) {
        node_resolve_inputs(phi);
        phi->facts = NULL;
        if ((phi->replacement = phi_only_input(phi)) || (phi->replacement = equal_phi(phi)))
            *link = phi->next;
        else
            link = &phi->next;
    }
}

/* Keeps only that successor, or none. */
static void cut_edges(Block *block, const Block *kept)
{
    for (u32 i = 0; i < block->successor_count; i++) {
        Block *successor = block->successors[i].block;
        if (successor != kept)
            block_remove_predecessor(successor, block_predecessor_index(successor, block));
    }
    block->successor_count = kept != NULL;
}

static Block *only_successor(Graph *graph, Block *block)
{
    Node *exit = block->exit;
    if (exit->op == IR_BRANCH) {
        Test test = node_test(exit);
        Answer answer = test_decide(graph, &test);
        node_set_test(exit, test);
        exit->nullable_base = test.relation & REL_TYPE && !stamp_at(graph, test.left).nonnull;
        return answer == ANSWER_UNKNOWN ? NULL : block->successors[answer == ANSWER_NO].block;
    }
    if (exit->op != IR_SWITCH || !is_constant(exit->inputs[0]))
        return NULL;
    u32 nth = 0;
    while (nth < exit->cases->count && exit->cases->keys[nth] != exit->inputs[0]->value)
        nth++;
    return block->successors[exit->cases->targets[nth]].block;
}

static void simplify_block(Graph *graph, Block *block)
{
    Node *first = block_take_nodes(block);
    simplify_phis(block);
    if (block_is_header(block))
        enter_header(graph, block);
    else
        enter_merge(graph, block);

    reduce_again(graph, first);
    if (graph->block != block)
        return;
    node_resolve_inputs(block->exit);
    Block *only = only_successor(graph, block);
    if (only) {
        cut_edges(block, only);
        block->successors[0] = (Successor){only, 1};
        block->exit->op = IR_GOTO;
        block->exit->input_count = 0;
    }
}

void simplify(Graph *graph)
{
    reduce_begin(graph);
    survey_loops(graph);
    graph->hoisting = true;
    FOR_EACH_BLOCK (block, graph) {
        graph_poll(graph);
        if (block == graph->entry ||
            (block->predecessor_count && block->predecessors[0]->index < block->index))
            simplify_block(graph, block);
        else
            cut_edges(block, NULL);
    }
    graph->hoisting = false;
    graph_reorder(graph);
}
