/* partial_escape.c: allocating an object only on the paths on which it escapes.
 *
 * An allocation may be deoptimised, so it needs a state: the builder leaves one, as a checkpoint, at the
 * start of each rare block that a new object reaches. If all the escapes of an object lie in regions that
 * such blocks dominate, and it is dead on leaving them, then each region can work on a copy that it makes at
 * its checkpoint. The original no longer escapes, and escape.c does the rest. */
#include "jit/opt/escape.h"
#include "jit/opt/memory.h"
#include "jit/opt/passes.h"

/* The copies together must be made less often than this share of the original. */
static const float MAX_COPIED_SHARE = 0.6f;

enum { MAX_REGIONS = 3, MAX_COPIED_FIELDS = 12, MAX_DOMINATOR_STEPS = 64 };

typedef struct Region {
    struct Region *next;
    Block *head;
} Region;

static bool has_checkpoint(const Block *block)
{
    return block->first && block->first->op == IR_CHECKPOINT;
}

/* The first checkpoint on the way from the definition to the block, or NULL. */
static Block *region_around(const Node *object, Block *block)
{
    Block *head = NULL;
    if (block->depth - object->block->depth > MAX_DOMINATOR_STEPS)
        return NULL;
    for (; block != object->block; block = block->dominator)
        head = has_checkpoint(block) ? block : head;
    return head;
}

static void note_escape(Analysis *analysis, Candidate *candidate, Block *block)
{
    Block *head = candidate->escapes ? NULL : region_around(candidate->node, block);
    float frequency = head ? head->frequency : 0;
    u32 count = 1;
    for (const Region *region = candidate->regions; region; region = region->next, count++) {
        if (region->head == head)
            return;
        frequency += region->head->frequency;
    }
    candidate->escapes =
        !head || count > MAX_REGIONS || frequency > MAX_COPIED_SHARE * candidate->node->block->frequency;
    if (candidate->escapes)
        return;
    Region *region = NEW_IN(analysis->graph, Region);
    *region = (Region){candidate->regions, head};
    candidate->regions = region;
}

static void find_regions(Analysis *analysis)
{
    FOR_EACH_BLOCK (block, analysis->graph) {
        FOR_EACH_PHI (phi, block)
            for (u32 i = 0; i < phi->input_count; i++)
                if (phi->inputs[i]->scratch)
                    note_escape(analysis, candidate_of(analysis, phi->inputs[i]), block->predecessors[i]);
        FOR_EACH_STEP (node, block) {
            for (u32 i = 0; i < node->input_count; i++) {
                Candidate *candidate = candidate_of(analysis, node->inputs[i]);
                if (candidate && !is_harmless_use(candidate, node, i))
                    note_escape(analysis, candidate, block);
            }
        }
    }
    for (Candidate *at = analysis->candidates; at < analysis->candidates + analysis->count; at++)
        at->escapes |= !at->regions || at->layout->count > MAX_COPIED_FIELDS;
}

/* Marks the blocks that `head` dominates. */
static bool *members_of(Graph *graph, const Block *head)
{
    bool *members = ARRAY_IN(graph, bool, graph->order.count);
    members[head->index] = true;
    for (u32 index = head->index + 1; index < graph->order.count; index++)
        members[index] = members[graph->order.blocks[index]->dominator->index];
    return members;
}

static bool is_locked_in(const State *state, const Node *object)
{
    for (; state; state = state->outer)
        for (u32 i = 0; i < state->count; i++)
            if (state->values[i] == object && !state->object && state->targets[i] >= HELD_LOCK)
                return true;
    return false;
}

static bool may_copy(const Analysis *analysis, const Node *object, const Block *head)
{
    Graph *graph = analysis->graph;
    const bool *members = members_of(graph, head);
    for (u32 index = head->index; index < graph->order.count; index++) {
        const Block *block = graph->order.blocks[index];
        for (u32 i = 0; members[index] && i < block->successor_count; i++) {
            u32 next = block->successors[i].block->index;
            if (!members[next] && analysis->live_in[next] & set_of(object))
                return false;
        }
    }
    return !is_locked_in(head->first->state, object);
}

static Node *swap_for_copy(Node *value, void *original)
{
    return value == original ? value->copy : value;
}

static void use_copy_in(Graph *graph, Node *object, Block *block, const Node *checkpoint)
{
    FOR_EACH_STEP (node, block) {
        for (u32 i = 0; i < node->input_count; i++)
            node->inputs[i] = swap_for_copy(node->inputs[i], object);
        if (node != checkpoint)
            node->state = state_map(graph, node->state, swap_for_copy, object);
    }
    Block *merge = block->exit->op == IR_GOTO ? block->successors[0].block : NULL;
    u32 edge = merge ? block_predecessor_index(merge, block) : 0;
    for (Node *phi = merge ? merge->phis : NULL; phi; phi = phi->next)
        phi->inputs[edge] = swap_for_copy(phi->inputs[edge], object);
}

static Node *field_access(Graph *graph, const Layout *layout, u32 nth, Node *object, Node *value)
{
    const Field *field = field_at_offset(layout->cls, layout->offsets[nth], 0);
    Address address = field ? field_address(graph, object, field)
                            : element_address(object, int_constant(graph, nth), layout->types[nth]);
    address.order = UNSAFE_PLAIN;
    return access_new(graph, value ? IR_STORE : IR_LOAD, address, value, NULL);
}

static void copy_into(Graph *graph, const Candidate *candidate, Block *head)
{
    Node *object = candidate->node, *checkpoint = head->first,
         *copy = object->copy = node_clone(graph, object);
    const bool *members = members_of(graph, head);
    for (u32 index = head->index; index < graph->order.count; index++)
        if (members[index])
            use_copy_in(graph, object, graph->order.blocks[index], checkpoint);

    Node *rest = block_take_nodes(head)->next;
    copy->state = checkpoint->state;
    copy->is_copy = true;
    block_append(head, checkpoint);
    block_append(head, copy);
    for (u32 i = 0; object->op != IR_BOX && i < candidate->layout->count; i++) {
        Node *load = field_access(graph, candidate->layout, i, object, NULL);
        block_append(head, load);
        block_append(head, field_access(graph, candidate->layout, i, copy, load));
    }
    for (Node *node = rest, *next; node; node = next) {
        next = node->next;
        block_append(head, node);
    }
}

void copy_rare_escapes(Graph *graph)
{
    Analysis analysis = {.graph = graph};
    find_candidates(&analysis, false);
    find_regions(&analysis);
    drop_escaping(&analysis);
    if (analysis.count)
        find_object_liveness(&analysis);
    for (const Candidate *at = analysis.candidates; at < analysis.candidates + analysis.count; at++) {
        bool possible = true;
        for (const Region *region = at->regions; region; region = region->next)
            possible = possible && may_copy(&analysis, at->node, region->head);
        for (const Region *region = at->regions; region && possible; region = region->next)
            copy_into(graph, at, region->head);
        graph_poll(graph);
    }
}

void remove_checkpoints(Graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        for (Node *node = block_take_nodes(block), *next; node; node = next) {
            next = node->next;
            if (node->op != IR_CHECKPOINT)
                block_append(block, node);
        }
    }
    remove_dead_code(graph);
}
