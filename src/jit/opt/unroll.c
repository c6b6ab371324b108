/* unroll.c: splitting a small counted loop into a main loop, which does several iterations at once, and a
 * copy for those that are left over.
 *
 *     end = start + (the iterations, rounded down);
 *     if (start != end) { main loop up to end; if (nothing is left) goto done; }
 *     the loop as it was;
 *     done:
 *
 * Both are copies, so that the original's nodes can be replaced by the phis at `done`. */
#include "jit/opt/unroll.h"

#include "jit/opt/memory.h"
#include "jit/opt/passes.h"

enum { MAX_UNROLLED_NODES = 48, MAX_FACTOR = 4, MIN_MAIN_TRIPS = 4 };

static void note_use(const Block *user, Node *value)
{
    const Loop *loop = value->block ? value->block->loop : NULL;
    value->used_after_loop |= loop && !loop_contains(loop, user);
}

static void find_uses_after_loops(Graph *graph)
{
    FOR_EACH_BLOCK (block, graph) {
        u32 visit = graph_begin_visit(graph);
        FOR_EACH_PHI (phi, block)
            for (u32 i = 0; i < phi->input_count; i++)
                note_use(block->predecessors[i], resolved(phi->inputs[i]));
        FOR_EACH_STEP (node, block) {
            for (u32 i = 0; i < node->input_count; i++)
                note_use(block, resolved(node->inputs[i]));
            for (State *state = node->state; state && state->visited != visit; state = state->outer) {
                state->visited = visit;
                for (u32 i = 0; i < state->count; i++)
                    note_use(block, resolved(state->values[i]));
            }
        }
    }
}

/* The phi to which an iteration passes the value, or NULL. */
static Node *carrier_of(const Block *body, const Node *value)
{
    FOR_EACH_PHI (phi, body)
        if (phi->inputs[1] == value)
            return phi;
    return NULL;
}

static bool leaves_only_carried_values(const Block *body)
{
    FOR_EACH_PHI (phi, body)
        if (phi->used_after_loop)
            return false;
    FOR_EACH_NODE (node, body)
        if (node->used_after_loop && !carrier_of(body, node))
            return false;
    return true;
}

static bool is_candidate(const Loop *loop, Induction *induction)
{
    const Block *body = loop->header;
    if (loop->end != body->index + 2 || !body->first || body->first->op == IR_POLL ||
        loop->trips < 2 * MIN_MAIN_TRIPS || !find_induction(loop, induction))
        return false;
    u64 size = (u64)llabs(induction->stride);
    return !(size & (size - 1)) &&
           (induction->counter->kind == KIND_INT ||
            stamp_within(induction->limit->stamp, stamp_range(-2 * MAX_LONG_COUNTER, 2 * MAX_LONG_COUNTER)));
}

static bool choose_factor(Unrolling *unrolling)
{
    if (vector_plan(unrolling))
        return true;
    u32 size = 0;
    FOR_EACH_NODE (node, unrolling->body)
        size++;
    unrolling->lanes = unrolling->aligned_bytes = 0;
    unrolling->factor = MAX_FACTOR;
    while (unrolling->factor * size > MAX_UNROLLED_NODES ||
           unrolling->factor * MIN_MAIN_TRIPS > unrolling->loop->trips)
        unrolling->factor /= 2;
    return unrolling->factor > 1;
}

static Node *map_to_copy(Node *node, void *unrolling)
{
    return copy_of(unrolling, node);
}

/* Adds one iteration at the cursor. Facts about the copies are not learned, so that no guard is found to
 * fail. */
static void copy_iteration(Unrolling *unrolling)
{
    Graph *graph = unrolling->graph;
    FOR_EACH_NODE (node, unrolling->body) {
        Node *copy = node_clone(graph, node);
        for (u32 i = 0; i < node->input_count; i++)
            copy->inputs[i] = copy_of(unrolling, node->inputs[i]);
        copy->state = state_map(graph, node->state, map_to_copy, unrolling);
        if (node->op == IR_GUARD)
            block_append(graph->block, copy);
        else
            node->copy = reduce(graph, copy);
    }
    u32 count = 0;
    FOR_EACH_PHI (phi, unrolling->body)
        count++;
    Node **passed = ARRAY_IN(graph, Node *, count), **next = passed;
    FOR_EACH_PHI (phi, unrolling->body)
        *next++ = copy_of(unrolling, phi->inputs[1]);
    FOR_EACH_PHI (phi, unrolling->body)
        phi->copy = *passed++;
}

Block *unroll_open_loop(Graph *graph)
{
    Block *header = block_new(graph);
    block_goto(graph, graph->block, header);
    graph_enter(graph, header);
    memory_forget(graph, UINT64_MAX);
    return header;
}

/* Returns the block in which the test fails, and leaves the cursor in the other. */
static Block *add_branch(Graph *graph, Test test, float chance)
{
    Block *from = graph->block, *otherwise = block_new(graph);
    block_end(graph, from, node_testing(graph, IR_BRANCH, KIND_VOID, test), 2);
    block_link(graph, from, 0, block_new(graph), chance);
    block_link(graph, from, 1, otherwise, 1 - chance);
    graph_enter(graph, otherwise);
    graph_enter(graph, from->successors[0].block);
    return otherwise;
}

void unroll_close_loop(Graph *graph, Block *header, Test test, float trips)
{
    Block *after = add_branch(graph, test, 1 - 1 / MAX(trips, 1.5f));
    block_goto(graph, graph->block, header);
    graph_move_to(graph, after);
}

/* The phis of the copy are in the order of the originals. */
static void copy_loop(Unrolling *unrolling, u32 factor, const Induction *until, Node *limit, float trips)
{
    Graph *graph = unrolling->graph;
    Block *header = unroll_open_loop(graph);
    Node **link = &header->phis;
    FOR_EACH_PHI (phi, unrolling->body) {
        Node *copy = *link = node_clone(graph, phi);
        copy->block = header;
        copy->inputs[0] = phi->copy;
        phi->copy = copy;
        link = &copy->next;
    }
    graph->unrolling = factor > 1;
    for (u32 i = 0; i < factor; i++)
        copy_iteration(unrolling);
    graph->unrolling = false;
    Node *copy = header->phis;
    FOR_EACH_PHI (phi, unrolling->body) {
        copy->inputs[1] = phi->copy;
        copy = copy->next;
    }
    unroll_close_loop(graph, header, induction_test(until, until->counter->copy, limit), trips);
}

/* The counter's value after as many whole rounds of the main loop as there is room for. */
static Node *main_end(const Unrolling *unrolling, Node *safety)
{
    Graph *graph = unrolling->graph;
    const Induction *induction = &unrolling->induction;
    bool rises = induction->stride > 0;
    i64 size = llabs(induction->stride);
    Node *start = add_convert(graph, KIND_LONG, induction->start),
         *limit = add_convert(graph, KIND_LONG, induction->limit);
    Node *span = add_binary(graph, IR_SUB, rises ? limit : start, rises ? start : limit);
    span =
        add_by_constant(graph, IR_MAX, add_by_constant(graph, IR_ADD, span, size - !induction->inclusive), 0);
    span = add_by_constant(graph, IR_AND, add_convert(graph, induction->start->kind, span),
                           -size * unrolling->factor);
    span = add_binary(graph, IR_AND, span, safety);
    return add_binary(graph, rises ? IR_ADD : IR_SUB, induction->start, span);
}

/* Merges the cursor's block, where the phis have their copies, with one where they have `others`. */
static void merge_copies(const Unrolling *unrolling, Block *other, Node **others)
{
    Graph *graph = unrolling->graph;
    Block *merge = block_new(graph);
    block_goto(graph, graph->block, merge);
    block_goto(graph, other, merge);
    FOR_EACH_PHI (phi, unrolling->body) {
        Node *merged = block_add_phi(graph, merge, phi->kind, 2);
        merged->inputs[0] = phi->copy;
        merged->inputs[1] = *others++;
        merged->stamp = stamp_union(phi->kind, phi->stamp, phi->inputs[1]->stamp);
        phi->copy = merged;
    }
    graph_enter(graph, merge);
}

static Node **save_copies(const Unrolling *unrolling)
{
    u32 count = 0;
    FOR_EACH_PHI (phi, unrolling->body)
        count++;
    Node **copies = ARRAY_IN(unrolling->graph, Node *, count), **next = copies;
    FOR_EACH_PHI (phi, unrolling->body)
        *next++ = phi->copy;
    return copies;
}

static void split_loop(Unrolling *unrolling)
{
    Graph *graph = unrolling->graph;
    Block *body = unrolling->body, *preheader = loop_preheader(unrolling->loop);
    const Induction *induction = &unrolling->induction;
    Block *exit = body->successors[body->successors[0].block == loop_latch(unrolling->loop)].block;
    float trips = unrolling->loop->trips / (float)unrolling->factor;
    reduce_begin(graph);
    graph->place = body->first->place;
    graph_move_to(graph, preheader);
    preheader->known = NULL;
    Node *safety =
        unrolling->lanes ? vector_safety_mask(unrolling) : constant_of(graph, induction->start->kind, -1);
    if (unrolling->aligned_bytes)
        unrolling->induction.start = vector_align(unrolling, safety);
    FOR_EACH_PHI (phi, body)
        phi->copy = phi == induction->counter ? induction->start : resolved(phi->inputs[0]);
    Node **starts = save_copies(unrolling);
    Node *end = main_end(unrolling, safety);
    Block *too_short = add_branch(graph, (Test){induction->start, REL_NE, end}, 0.95f);
    Induction until_end = *induction;
    until_end.inclusive = false;
    if (unrolling->lanes)
        vector_build(unrolling, end, trips);
    else
        copy_loop(unrolling, unrolling->factor, &until_end, end, trips);
    Node **after_main = save_copies(unrolling);
    Block *finished =
        add_branch(graph, induction_test(induction, induction->counter->copy, induction->limit), 0.6f);

    if (unrolling->aligned_bytes) {
        vector_finish(unrolling);
        merge_copies(unrolling, finished, after_main);
        finished = graph->block;
        after_main = save_copies(unrolling);
        graph_move_to(graph, too_short);
        FOR_EACH_PHI (phi, body)
            phi->copy = *starts++;
    } else {
        merge_copies(unrolling, too_short, starts);
    }
    copy_loop(unrolling, 1, induction, induction->limit, (float)unrolling->factor / 2);
    merge_copies(unrolling, finished, after_main);
    if (unrolling->lanes)
        block_append(graph->block, node_new(graph, IR_END_VECTORS, KIND_VOID, 0));
    exit->predecessor_count = 0;
    block_goto(graph, graph->block, exit);
    FOR_EACH_NODE (node, body) {
        if (node->used_after_loop) {
            node->replacement = carrier_of(body, node)->copy;
            node->op = IR_PARAMETER; /* opaque: folding in a later loop must not reach the dead inputs */
        }
    }
}

/* In the order of their blocks: folding may give a loop new uses of values in those before it. */
void unroll_loops(Graph *graph)
{
    bool searched = false, changed = false;
    FOR_EACH_BLOCK (block, graph) {
        const Loop *loop = block->loop;
        Unrolling unrolling = {graph, loop, block, .factor = 1};
        if (!block_is_header(block) || !is_candidate(loop, &unrolling.induction))
            continue;
        if (!searched)
            find_uses_after_loops(graph);
        searched = true;
        graph_poll(graph);
        if (leaves_only_carried_values(loop->header) && choose_factor(&unrolling)) {
            split_loop(&unrolling);
            changed = true;
        }
    }
    if (changed)
        graph_reorder(graph);
}
