/* liveness.c: what the register allocator knows in advance.
 *
 * In SSA form with reducible loops, one backward pass finds what is live but for the back edges; and whatever
 * is live into a header is live in its whole loop. */
#include "jit/opt/target.h"

static void number_value(Allocation *allocation, Node *node)
{
    node->scratch = allocation->value_count++;
    *lifetime_of(allocation, node) =
        (Lifetime){node, .start = node->id, .end = node->id, .where = HOME, .preferred = HOME};
}

static u32 count_nodes(const Graph *graph, u32 *values)
{
    u32 count = 0;
    FOR_EACH_BLOCK (block, graph) {
        FOR_EACH_PHI (phi, block) {
            count++;
            *values += 1;
        }
        FOR_EACH_STEP (node, block) {
            count++;
            *values += node->kind != KIND_VOID;
        }
    }
    return count;
}

static void number_nodes(Graph *graph, Allocation *allocation)
{
    u32 values = 2 + graph->objects.count, position = 0;
    for (u32 bucket = 0; bucket < CONSTANT_BUCKETS; bucket++)
        for (Node *constant = graph->constants[bucket]; constant; constant = constant->next)
            values++;
    u32 count = count_nodes(graph, &values);
    if (values > UINT16_MAX)
        graph_abandon(graph, OUTCOME_REFUSED, "too many values");
    allocation->nodes = ARRAY_IN(graph, Node *, count);
    allocation->placements = ARRAY_IN(graph, Placement, count);
    allocation->lifetimes = ARRAY_IN(graph, Lifetime, values);
    allocation->block_starts = ARRAY_IN(graph, u32, graph->order.count + 1);
    allocation->value_count = 1;
    FOR_EACH_BLOCK (block, graph) {
        allocation->block_starts[block->index] = position;
        FOR_EACH_PHI (phi, block) {
            allocation->nodes[phi->id = position++] = phi;
            number_value(allocation, phi);
        }
        FOR_EACH_STEP (node, block) {
            allocation->nodes[node->id = position++] = node;
            if (node->kind != KIND_VOID)
                number_value(allocation, node);
        }
    }
    allocation->block_starts[graph->order.count] = position;

    /* Constants are numbered last, and are in no set. */
    allocation->set_words = (u32)bitset_words(allocation->value_count);
    allocation->references = ARRAY_IN(graph, u64, allocation->set_words);
    for (u32 value = 1; value < allocation->value_count; value++)
        bitset_set(allocation->references, value, allocation->lifetimes[value].node->kind == KIND_REF);
}

/* Only unverified code can use an object that is still to be constructed. */
static void number_input(Graph *graph, Allocation *allocation, Node *input)
{
    if (input->op == IR_VIRTUAL)
        graph_abandon(graph, OUTCOME_REFUSED, "it uses an object before its constructor");
    if (!input->scratch)
        number_value(allocation, input);
}

static void keep_alive(const Allocation *allocation, u64 *live, const Node *value, u32 position)
{
    if (!value->block)
        return;
    bitset_add(live, value->scratch);
    Lifetime *lifetime = lifetime_of(allocation, value);
    lifetime->end = MAX(lifetime->end, position);
}

static void add_use(Graph *graph, Lifetime *lifetime, const Node *user)
{
    Use *use = NEW_IN(graph, Use);
    *use = (Use){lifetime->uses, user->id, user->block->frequency};
    lifetime->uses = use;
}

static void live_at_end(const Allocation *allocation, const Block *block, u64 *live)
{
    for (u32 i = 0; i < block->successor_count; i++) {
        const u64 *next = live_at_start(allocation, block->successors[i].block);
        for (u32 word = 0; word < allocation->set_words; word++)
            live[word] |= next[word];
    }
    const Block *merge = block->exit->op == IR_GOTO ? block->successors[0].block : NULL;
    u32 edge = merge && merge->phis ? block_predecessor_index(merge, block) : 0;
    for (Node *phi = merge ? merge->phis : NULL; phi; phi = phi->next)
        keep_alive(allocation, live, phi->inputs[edge], block->exit->id);
}

/* A phi is written at the end of each predecessor. */
static void note_phi_inputs(Graph *graph, Allocation *allocation, const Block *block)
{
    const Block *merge = block->exit->op == IR_GOTO ? block->successors[0].block : NULL;
    u32 edge = merge && merge->phis ? block_predecessor_index(merge, block) : 0;
    for (Node *phi = merge ? merge->phis : NULL; phi; phi = phi->next) {
        Lifetime *lifetime = lifetime_of(allocation, phi);
        lifetime->start = MIN(lifetime->start, block->exit->id);
        lifetime->end = MAX(lifetime->end, block->exit->id);
        Node *input = phi->inputs[edge];
        number_input(graph, allocation, input);
        Lifetime *source = lifetime_of(allocation, input);
        if (input->block && input != phi) {
            add_use(graph, source, block->exit);
            source->phi = phi;
        }
    }
}

static void note_inputs(Graph *graph, Allocation *allocation, Node *node, u64 *live)
{
    for (u32 i = 0, slot = 0; i < node->input_count; i++) {
        Node *input = node->inputs[i];
        number_input(graph, allocation, input);
        keep_alive(allocation, live, input, node->id);
        if (input->block && !node_has(node, CALLS))
            add_use(graph, lifetime_of(allocation, input), node);
        if (node->op == IR_CALL && i > 0) {
            lifetime_of(allocation, input)->preferred = (i8)target_argument_register(slot);
            slot += kind_slots(input->kind);
        }
    }
}

static void scan_block(Graph *graph, Allocation *allocation, const Block *block)
{
    u64 *live = live_at_start(allocation, block);
    u32 visit = graph_begin_visit(graph);
    live_at_end(allocation, block, live);
    note_phi_inputs(graph, allocation, block);
    for (u32 position = block->exit->id + 1; position-- > allocation->block_starts[block->index];) {
        Node *node = allocation->nodes[position];
        if (node->kind != KIND_VOID)
            bitset_remove(live, node->scratch);
        if (node->op == IR_PHI)
            continue;
        for (State *state = node->state; state && state->visited != visit; state = state->outer) {
            state->visited = visit;
            for (u32 i = 0; i < state->count; i++)
                keep_alive(allocation, live, state->values[i], position);
        }
        note_inputs(graph, allocation, node, live);
    }
}

static void spread_over_loop(const Graph *graph, Allocation *allocation, const Loop *loop)
{
    const u64 *live = live_at_start(allocation, loop->header);
    for (u32 index = loop->header->index + 1; index < loop->end; index++) {
        u64 *inner = live_at_start(allocation, graph->order.blocks[index]);
        for (u32 word = 0; word < allocation->set_words; word++)
            inner[word] |= live[word];
    }
    size_t limit = 64 * (size_t)allocation->set_words;
    for (size_t value = bitset_next(live, 0, limit); value < limit;
         value = bitset_next(live, value + 1, limit))
        allocation->lifetimes[value].end =
            MAX(allocation->lifetimes[value].end, allocation->block_starts[loop->end]);
}

void find_lifetimes(Graph *graph, Allocation *allocation)
{
    enum { MAX_SET_WORDS = 1 << 22 };
    number_nodes(graph, allocation);
    if ((u64)graph->order.count * allocation->set_words > MAX_SET_WORDS)
        graph_abandon(graph, OUTCOME_REFUSED, "too many values and blocks");
    allocation->live_in = ARRAY_IN(graph, u64, (size_t)graph->order.count * allocation->set_words);
    for (u32 index = graph->order.count; index-- > 0;) {
        const Block *block = graph->order.blocks[index];
        scan_block(graph, allocation, block);
        if (block_is_header(block))
            spread_over_loop(graph, allocation, block->loop);
    }
}

static void note_death(const Allocation *allocation, u64 *live, const Node *value, const Block *block,
                       u32 when)
{
    Lifetime *lifetime = lifetime_of(allocation, value);
    if (value->block ? bitset_has(live, value->scratch) : lifetime->dies_in == block)
        return;
    if (value->block)
        bitset_add(live, value->scratch);
    lifetime->dies_in = block;
    lifetime->dies = when;
}

static void list_references(Graph *graph, const Allocation *allocation, const u64 *live, Placement *placement)
{
    u32 count = 0;
    for (u32 word = 0; word < allocation->set_words; word++)
        for (u64 bits = live[word] & allocation->references[word]; bits; bits &= bits - 1)
            count++;
    u16 *references = ARRAY_IN(graph, u16, count);
    placement->references = references;
    placement->reference_count = count;
    for (u32 word = 0; word < allocation->set_words; word++)
        for (u64 bits = live[word] & allocation->references[word]; bits; bits &= bits - 1)
            *references++ = (u16)(64 * word + (u32)__builtin_ctzll(bits));
}

void find_deaths(Graph *graph, Allocation *allocation, const Block *block, u64 *live)
{
    u32 visit = graph_begin_visit(graph);
    live_at_end(allocation, block, memset(live, 0, allocation->set_words * sizeof(u64)));
    for (u32 position = block->exit->id + 1; position-- > allocation->block_starts[block->index];) {
        Node *node = allocation->nodes[position];
        if (node->kind != KIND_VOID) {
            note_death(allocation, live, node, block, 2 * position);
            bitset_remove(live, node->scratch);
        }
        if (node->op == IR_PHI)
            continue;
        for (State *state = node->state; state && state->visited != visit; state = state->outer) {
            state->visited = visit;
            for (u32 i = 0; i < state->count; i++)
                if (state->values[i]->block)
                    note_death(allocation, live, state->values[i], block, 2 * position + 1);
        }
        if (node_has(node, SITE))
            list_references(graph, allocation, live, &allocation->placements[position]);
        for (u32 i = 0; i < node->input_count; i++)
            note_death(allocation, live, node->inputs[i], block, 2 * position);
    }
}
