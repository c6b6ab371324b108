/* probes.c: drops the race detector's checks that an earlier one in the block implies. A thread's epoch ends
 * only where it may synchronise, and within an epoch a second access of the same place adds nothing. */
#include "interp/probe.h"
#include "jit/opt/passes.h"

enum { REMEMBERED = 16 };

static const Probe *probe_of(const Node *node)
{
    return constant_pointer(node);
}

static bool is_write(const Probe *probe)
{
    return probe->kind == PROBE_WRITE_FIELD || probe->kind == PROBE_WRITE_WORD_ELEMENT;
}

static bool implies(const Node *earlier, const Node *node)
{
    const Probe *first = probe_of(earlier), *second = probe_of(node);
    if (second->kind == PROBE_USE_CLASS)
        return first->cls == second->cls;
    if (earlier->input_count != node->input_count || first->kind == PROBE_USE_CLASS ||
        first->cls != second->cls || first->offset != second->offset || first->shift != second->shift ||
        (is_write(second) && !is_write(first)))
        return false;
    /* The contexts count too: one may be of code that is not checked. */
    return memcmp(earlier->inputs, node->inputs, node->input_count * sizeof(Node *)) == 0;
}

void drop_redundant_probes(Graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        const Node *recent[REMEMBERED];
        u32 count = 0;
        for (Node *node = block_take_nodes(block), *next; node; node = next) {
            next = node->next;
            bool is_check = node->op == IR_PROBE && probe_has_fast_path(probe_of(node)), redundant = false;
            for (u32 index = 0; is_check && index < MIN(count, (u32)REMEMBERED); index++)
                redundant |= implies(recent[index], node);
            if (redundant)
                continue;
            if (is_check)
                recent[count++ % REMEMBERED] = node;
            else if (node->op == IR_PROBE || node_has(node, WRITES_ALL))
                count = 0;
            block_append(block, node);
        }
    }
}
