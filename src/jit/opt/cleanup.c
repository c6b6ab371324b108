/* cleanup.c: dead code, and blocks that merely continue one another. */
#include "jit/opt/passes.h"

static void remove_redundant_phis(Graph *graph)
{
    for (bool again = true; again;) {
        again = false;
        FOR_EACH_BLOCK (block, graph) {
            for (Node **link = &block->phis, *phi; (phi = *link);) {
                phi->uses = 0;
                phi->replacement = phi_only_input(phi);
                again |= phi->replacement && graph->order.loop_count;
                if (phi->replacement)
                    *link = phi->next;
                else
                    link = &phi->next;
            }
        }
    }
}

static bool is_removable(const Node *node)
{
    return node_has(node, REMOVABLE) || (node->op == IR_LOAD && node->order <= UNSAFE_OPAQUE);
}

typedef struct Marker {
    Node **work;
    u32 count, visit;
} Marker;

static void use_values(Marker *marker, Node **values, u32 count)
{
    for (u32 i = 0; i < count; i++) {
        Node *value = values[i] = resolved(values[i]);
        if (!value->uses++ && is_removable(value))
            marker->work[marker->count++] = value;
    }
}

static void mark(Marker *marker, Node *root)
{
    for (Node *node = root; node; node = marker->count ? marker->work[--marker->count] : NULL) {
        use_values(marker, node->inputs, node->input_count);
        for (State *state = node->state; state && state->visited != marker->visit; state = state->outer) {
            state->visited = marker->visit;
            use_values(marker, state->values, state->count);
        }
    }
}

/* A poll is left over where a loop has turned out not to repeat. */
static bool is_needed(const Node *node)
{
    return node->op == IR_POLL ? block_is_header(node->block) : node->uses || !is_removable(node);
}

static void sweep(Block *block)
{
    for (Node **link = &block->phis, *phi; (phi = *link);) {
        if (phi->uses)
            link = &phi->next;
        else
            *link = phi->next;
    }
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        if (is_needed(node))
            block_append(block, node);
    }
}

/* The latch of a loop of one block stays apart, since it follows a branch. */
static bool absorb_successors(Block *block)
{
    bool changed = false;
    while (block->exit && block->exit->op == IR_GOTO && block->successors[0].block->predecessor_count == 1) {
        Block *successor = block->successors[0].block;
        for (Node *node = block_take_nodes(successor), *next; node; node = next) {
            next = node->next;
            block_append(block, node);
        }
        block_take_exit(block, successor);
        changed = true;
    }
    return changed;
}

void remove_dead_code(Graph *graph)
{
    remove_redundant_phis(graph);
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_NODE (node, block)
            node->uses = 0;
    }
    Marker marker = {ARRAY_IN(graph, Node *, graph->node_count), 0, graph_begin_visit(graph)};
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_STEP (node, block)
            if (!is_removable(node) && is_needed(node))
                mark(&marker, node);
    }
    FOR_EACH_BLOCK (block, graph)
        sweep(block);
    bool joined = false;
    FOR_EACH_BLOCK (block, graph)
        joined |= absorb_successors(block);
    if (joined)
        graph_reorder(graph);
}
