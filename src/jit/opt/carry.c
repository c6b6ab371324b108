/* carry.c: keeping a field that a loop changes in a phi.
 *
 * If an iteration begins by loading what the one before has left known, only the first needs the load. The
 * stores stay, so nothing changes for traps or other threads; but the value no longer waits for memory, and
 * may turn out to be a counter. */
#include "jit/opt/memory.h"
#include "jit/opt/passes.h"
#include "jit/opt/reduce.h"

static void carry_load(Graph *graph, Loop *loop, Node *load)
{
    Node *next = memory_value_after(loop_latch(loop), load);
    if (!next || !is_invariant(loop, load->inputs[0]) || !is_invariant(loop, load->inputs[1]) ||
        type_facts[load->type].shift < 2)
        return;
    graph_move_to(graph, loop->header);
    Stamp base = stamp_at(graph, load->inputs[0]);
    graph_move_to(graph, loop_preheader(loop));
    if (!make_load_safe(graph, loop, load, base))
        return;
    Node *phi = block_add_phi(graph, loop->header, load->kind, 2);
    phi->inputs[0] = reduce(graph, node_clone(graph, load));
    phi->inputs[1] = next;
    phi->stamp = load->stamp;
    load->replacement = phi;
}

void carry_loads(Graph *graph)
{
    for (u32 i = 0; i < graph->order.loop_count; i++) {
        Loop *loop = graph->order.loops[i];
        u64 written = 0;
        Node **link = &loop->header->first;
        loop->header->last = NULL;
        for (Node *node; (node = *link);) {
            if (node->op == IR_LOAD && !(written >> node->alias & 1))
                carry_load(graph, loop, node);
            written |= memory_writes(node);
            if (node->replacement)
                *link = node->next;
            else
                link = &(loop->header->last = node)->next;
        }
    }
}
