/* probes.c: drops the race detector's checks that an earlier one on the only way there implies. A thread's
 * epoch ends only where it may synchronise, and within an epoch a second access of the same place adds
 * nothing. */
#include "interp/probe.h"
#include "jit/opt/passes.h"

enum { REMEMBERED = 32 };

static const Probe *probe_of(const Node *node)
{
    return constant_pointer(node);
}

static bool implies(const Node *earlier, const Node *node)
{
    const Probe *first = probe_of(earlier), *second = probe_of(node);
    if (second->kind == PROBE_USE_CLASS)
        return first->cls == second->cls;
    if (earlier->input_count != node->input_count || first->kind == PROBE_USE_CLASS ||
        first->cls != second->cls || first->offset != second->offset || first->shift != second->shift ||
        (probe_writes(second) && !probe_writes(first)))
        return false;
    u32 compared = node->input_count - probe_always_checks(first); /* the last is the context */
    return memcmp(earlier->inputs, node->inputs, compared * sizeof(Node *)) == 0;
}

typedef struct Checked {
    const Node *recent[REMEMBERED];
    u32 count;
    const void *since; /* the node or block at which the epoch may last have ended */
} Checked;

static bool is_redundant(const Checked *checked, const Node *node)
{
    for (u32 index = 0; index < MIN(checked->count, (u32)REMEMBERED); index++)
        if (implies(checked->recent[index], node))
            return true;
    return false;
}

/* What was checked before a fork still is where it joins, unless some arm may have synchronised. */
static void inherit(Checked *after, const Block *block)
{
    bool kept = block->predecessor_count && !block_is_header(block);
    for (u32 index = 0; kept && index < block->predecessor_count; index++)
        kept = after[block->predecessors[index]->index].since == after[block->dominator->index].since;
    after[block->index] = kept ? after[block->dominator->index] : (Checked){.since = block};
}

static bool is_context_access(const Graph *graph, const Node *node)
{
    return node_has(node, ACCESS) && node->inputs[0] == graph->thread &&
           node->value == offsetof(Thread, race.context);
}

/* Inlined calls pass contexts that nobody takes. A store is put off until something may see it. */
static void drop_unseen_contexts(Graph *graph, Block *block)
{
    Node *pending = NULL;
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        next = node->next;
        if (node->op == IR_STORE && is_context_access(graph, node)) {
            pending = node;
            continue;
        }
        if (pending && (node->state || node_has(node, SITE | WRITES_ALL) || is_context_access(graph, node))) {
            block_append(block, pending);
            pending = NULL;
        }
        block_append(block, node);
    }
    if (pending)
        block_append(block, pending);
}

void drop_redundant_probes(Graph *graph)
{
    Checked *after = ARRAY_IN(graph, Checked, graph->order.count);
    FOR_EACH_BLOCK (block, graph) {
        Checked *checked = &after[block->index];
        inherit(after, block);
        for (Node *node = block_take_nodes(block), *next; node; node = next) {
            next = node->next;
            bool is_check = node->op == IR_PROBE && probe_has_fast_path(probe_of(node));
            if (is_check && is_redundant(checked, node))
                continue;
            if (is_check)
                checked->recent[checked->count++ % REMEMBERED] = node;
            else if (node->op == IR_PROBE || node_has(node, WRITES_ALL))
                *checked = (Checked){.since = node};
            block_append(block, node);
        }
        drop_unseen_contexts(graph, block);
    }
}
