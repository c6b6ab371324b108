/* verify.c: the invariants of ir.h, checked after each pass in a debug build. */
#include "jit/opt/passes.h"

typedef struct Verifier {
    Graph *graph;
    const char *after;
    const Block **defined_in; /* by id, for the nodes seen so far */
} Verifier;

static void require(const Verifier *verifier, bool condition, const Node *node, const char *complaint)
{
    if (condition)
        return;
    dump_graph(verifier->graph, verifier->after);
    fatal("after %s in %s: %s v%u %s", verifier->after,
          method_external_name(verifier->graph->blob.code->method), ir_name(node->op), node->id, complaint);
}

static void verify_use(const Verifier *verifier, const Node *user, Node *value, const Block *where)
{
    require(verifier, value, user, "lacks an input");
    value = resolved(value);
    require(verifier, value->kind != KIND_VOID, user, "uses what has no value");
    if (node_has(value, UNPLACED))
        return;
    require(verifier, verifier->defined_in[value->id] == value->block, user,
            "uses a value before its definition");
    require(verifier, block_dominates(value->block, where), user, "uses a value that does not dominate it");
}

static bool describes(const State *state, const Node *object)
{
    while (state && state->object != object)
        state = state->outer;
    return state;
}

static void verify_node(const Verifier *verifier, const Node *node, const Block *block)
{
    require(verifier, node->block == block && !node->replacement, node, "is not in its block");
    require(verifier, (node == block->exit) == (node->op >= IR_GOTO), node, "is out of place");
    require(verifier, node->state || !(node_has(node, SITE) || node->op == IR_GUARD || node->op == IR_TRAP),
            node, "lacks a state");
    for (u32 i = 0; i < node->input_count; i++) {
        verify_use(verifier, node, node->inputs[i], block);
        require(verifier, resolved(node->inputs[i])->op != IR_VIRTUAL, node, "uses a virtual object");
    }
    for (const State *state = node->state; state; state = state->outer) {
        for (u32 i = 0; i < state->count; i++) {
            Node *value = resolved(state->values[i]);
            verify_use(verifier, node, value, block);
            require(verifier,
                    value->op != IR_VIRTUAL || !value->layout->count || describes(node->state, value), node,
                    "does not describe a virtual object");
        }
    }
    if (node_has(node, TESTS) && !(node->relation & REL_TYPE) && !node->memory)
        require(verifier, node->inputs[0]->kind == node->inputs[1]->kind, node, "compares different kinds");
}

static void verify_edges(const Verifier *verifier, const Block *block)
{
    const Node *exit = block->exit;
    if (block_is_header(block))
        require(verifier,
                block->predecessor_count == 2 && loop_preheader(block->loop)->index < block->index &&
                    loop_contains(block->loop, loop_latch(block->loop)),
                exit, "ends a header with the wrong predecessors");
    for (u32 i = 0; i < block->predecessor_count; i++) {
        const Block *from = block->predecessors[i];
        bool linked = false;
        for (u32 j = 0; j < from->successor_count; j++)
            linked |= from->successors[j].block == block;
        require(verifier, linked, from->exit, "does not lead to its successor");
        require(verifier, block->predecessor_count == 1 || from->exit->op == IR_GOTO, from->exit,
                "has a critical edge");
        FOR_EACH_PHI (phi, block) {
            require(verifier, phi->input_count == block->predecessor_count, phi,
                    "has the wrong number of inputs");
            verify_use(verifier, phi, phi->inputs[i], from);
            require(verifier, resolved(phi->inputs[i])->kind == phi->kind, phi, "merges different kinds");
        }
    }
    if (exit->op == IR_CATCH)
        require(verifier,
                block->last && node_has(block->last, SITE) &&
                    block->successors[1].block->first->op == IR_CAUGHT,
                exit, "has no call or no landing pad");
}

void verify_graph(Graph *graph, const char *after)
{
    Verifier verifier = {graph, after, ARRAY_IN(graph, const Block *, graph->node_count)};
    FOR_EACH_BLOCK (block, graph) {
        VM_CHECK(block->exit, "after %s: block %u has no exit", after, block->index);
        FOR_EACH_PHI (phi, block)
            verifier.defined_in[phi->id] = block;
        FOR_EACH_STEP (node, block) {
            verify_node(&verifier, node, block);
            verifier.defined_in[node->id] = block;
        }
    }
    FOR_EACH_BLOCK (block, graph)
        verify_edges(&verifier, block);
}
