/* lower.c: the last portable rewriting. No node moves after it, so it may rely on what lies between nodes. */
#include "jit/opt/memory.h"
#include "jit/opt/passes.h"

static void become_load(Graph *graph, Node *node, Node *base, BasicType type, size_t offset)
{
    node->op = IR_LOAD;
    node->input_count = 2;
    node->inputs = ARRAY_IN(graph, Node *, 2);
    node->inputs[0] = base;
    node->inputs[1] = graph->zero;
    node->type = type;
    node->alias = ALIAS_FINAL;
    node->value = (i64)offset;
}

static void lower_read(Graph *graph, Node *node)
{
    switch ((IrOp)node->op) {
    case IR_CLASS_OF: become_load(graph, node, node->inputs[0], TYPE_INT, offsetof(Object, cls)); break;
    case IR_LENGTH: become_load(graph, node, node->inputs[0], TYPE_INT, ARRAY_LENGTH_OFFSET); break;
    case IR_MIRROR: become_load(graph, node, node->inputs[0], TYPE_OBJECT, offsetof(Class, mirror)); break;
    case IR_MIRRORED: become_load(graph, node, node->inputs[0], TYPE_INT, offsets.Class_vm_class); break;
    case IR_METADATA: become_load(graph, node, node->inputs[0], node->type, (size_t)node->value); break;
    case IR_CURRENT_THREAD:
        become_load(graph, node, graph->thread, TYPE_OBJECT, offsetof(Thread, current));
        break;
    default: break;
    }
}

/* The cards of an object are dirty from its allocation until the next collection. */
static bool needs_barrier(const Graph *graph, const Node *access, const Node *newest)
{
    return access->type == TYPE_OBJECT && access->op != IR_LOAD && access->inputs[0]->kind == KIND_REF &&
           access->inputs[0] != newest && access->inputs[access->input_count - 1] != graph->null;
}

/* One barrier serves all the fields of an object, if it follows the last store and nothing can trap before
 * it. */
static void share_barrier(Node *access, Node **pending)
{
    if (*pending && access->needs_barrier && access->field && access->inputs[0] == (*pending)->inputs[0])
        (*pending)->needs_barrier = false;
    if (access->needs_barrier && access->field)
        *pending = access;
}

/* Keeps a monitor from an exit to an entry that follows at once. */
static void coarsen_locks(Block *block)
{
    for (Node **link = &block->first, *exit; (exit = *link);) {
        Node *before = exit;
        while (exit->op == IR_MONITOR_EXIT && before->next && !before->next->state &&
               (node_has(before->next, REMOVABLE) || before->next->op == IR_LOAD))
            before = before->next;
        Node *entry = before->next;
        if (exit->op != IR_MONITOR_EXIT || exit->state || !entry || entry->op != IR_MONITOR_ENTER ||
            entry->inputs[0] != exit->inputs[0] || !entry->next) {
            link = &exit->next;
            continue;
        }
        before->next = entry->next;
        *link = exit->next;
    }
}

/* The other half of a division, if that comes soon after it in its block. */
static Node *division_partner(const Node *first)
{
    enum { MAX_DISTANCE = 32 };
    Node *node = first->next;
    for (u32 distance = 0; node && distance < MAX_DISTANCE; node = node->next, distance++)
        if (node->op == (first->op == IR_DIV ? IR_REM : IR_DIV) && node->inputs[0] == first->inputs[0] &&
            node->inputs[1] == first->inputs[1])
            return node;
    return NULL;
}

/* Computes a remainder from its quotient, both in the place of whichever comes first. */
static void share_divisions(Graph *graph, Block *block)
{
    for (Node *node = block_take_nodes(block), *next; node; node = next) {
        Node *partner = (node->op == IR_DIV || node->op == IR_REM) && kind_is_integer(node->kind)
                            ? division_partner(node)
                            : NULL;
        if (!partner) {
            next = node->next;
            block_append(block, node);
            continue;
        }
        Node **link = &node->next;
        while (*link != partner)
            link = &(*link)->next;
        *link = partner->next;
        next = node->next;
        Node *quotient = node->op == IR_DIV ? node : partner,
             *remainder = node->op == IR_DIV ? partner : node;
        quotient->stamp = remainder->stamp = stamp_any(node->kind);
        remainder->op = IR_SUB;
        remainder->inputs[1] = NODE(graph, IR_MUL, node->kind, quotient, quotient->inputs[1]);
        block_append(block, quotient);
        block_append(block, remainder->inputs[1]);
        block_append(block, remainder);
    }
}

static bool has_site(const Graph *graph, const Loop *loop)
{
    for (u32 index = loop->header->index; index < loop->end; index++)
        FOR_EACH_NODE (node, graph->order.blocks[index])
            if (node_has(node, SITE))
                return true;
    return false;
}

static Node *address_before(Graph *graph, const Loop *loop, Node *array)
{
    FOR_EACH_NODE (node, loop_preheader(loop))
        if (node->op == IR_ADDRESS && node->inputs[0] == array)
            return node;
    Node *address = NODE(graph, IR_ADDRESS, KIND_LONG, array);
    block_append(loop_preheader(loop), address);
    return address;
}

/* Where nothing can move an array, its address is found once. See I5. */
static void use_raw_addresses(Graph *graph, const Loop *loop)
{
    for (u32 index = loop->header->index; index < loop->end; index++) {
        FOR_EACH_NODE (node, graph->order.blocks[index]) {
            if (node_has(node, ACCESS) && node->inputs[0]->kind == KIND_REF && !node->nullable_base &&
                !is_constant(node->inputs[1]) && is_invariant(loop, node->inputs[0]))
                node->inputs[0] = address_before(graph, loop, node->inputs[0]);
        }
    }
}

void lower_graph(Graph *graph)
{
    /* By block: the allocation since which nothing can have collected. */
    const Node **newest = ARRAY_IN(graph, const Node *, graph->order.count);
    bool calls = false;
    FOR_EACH_BLOCK (block, graph) {
        const Node *fresh = block->predecessor_count ? newest[block->predecessors[0]->index] : NULL;
        for (u32 i = 1; i < block->predecessor_count; i++)
            fresh = fresh == newest[block->predecessors[i]->index] ? fresh : NULL;
        Node *barrier = NULL;
        coarsen_locks(block);
        share_divisions(graph, block);
        FOR_EACH_NODE (node, block) {
            lower_read(graph, node);
            if (node_has(node, ACCESS)) {
                node->needs_barrier = needs_barrier(graph, node, fresh);
                share_barrier(node, &barrier);
            } else if (node_has(node, SITE)) {
                fresh = node->op == IR_NEW || node->op == IR_NEW_ARRAY ? node : NULL;
            }
            barrier = node->state ? NULL : barrier;
            calls |= node->op == IR_CALL || node->op == IR_CALL_FOREIGN; /* which may call back */
        }
        newest[block->index] = fresh;
    }

    for (u32 i = 0; i < graph->order.loop_count; i++)
        if (!has_site(graph, graph->order.loops[i]))
            use_raw_addresses(graph, graph->order.loops[i]);

    /* Without calls a method cannot recurse, and its frame fits in the slack below the stack's limit. */
    for (Node *node = block_take_nodes(graph->entry), *next; node; node = next) {
        next = node->next;
        if (calls || node->op != IR_ENTER)
            block_append(graph->entry, node);
    }
}
