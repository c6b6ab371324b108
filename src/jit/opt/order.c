/* order.c: the shape of a control-flow graph, of bytecode or of IR: order, loops, frequencies, dominators. */
#include "jit/opt/ir.h"

/* A loop that has never been seen to end is taken to end after this many iterations. */
static const float MAX_TRIPS = 10000;
static const float MAX_FREQUENCY = 1e20f;

typedef struct Visit {
    Block *block;
    u32 next, likeliest;
} Visit;

static Visit begin_visit(Block *block)
{
    u32 likeliest = 0;
    for (u32 i = 1; i < block->successor_count; i++)
        if (block->successors[i].chance > block->successors[likeliest].chance)
            likeliest = i;
    return (Visit){block, 0, likeliest};
}

/* The likeliest successor is visited last, which puts it first. Returns how many blocks were reached. */
static u32 find_postorder(Graph *graph, Block *entry, u32 id_limit, bool *reached, Block **postorder)
{
    Visit *stack = ARRAY_IN(graph, Visit, id_limit);
    u32 depth = 0, count = 0;
    stack[depth++] = begin_visit(entry);
    reached[entry->id] = true;
    while (depth) {
        Visit *top = &stack[depth - 1];
        u32 successor_count = top->block->successor_count;
        if (top->next == successor_count) {
            postorder[count++] = top->block;
            depth--;
            continue;
        }
        u32 remaining = successor_count - ++top->next;
        Block *successor = top->block->successors[(top->likeliest + remaining) % successor_count].block;
        if (!reached[successor->id]) {
            reached[successor->id] = true;
            stack[depth++] = begin_visit(successor);
        }
    }
    return count;
}

/* Gathers the blocks that reach a back edge of `header`. Inner loops have been found, and are stepped over.
 * Leaves the number of blocks in Loop.end. */
static bool gather_loop(Loop *loop, Block **work)
{
    Block *header = loop->header;
    header->loop = loop;
    loop->end = 1;
    loop->innermost = true;
    u32 count = 0;
    for (Block *block = header; block; block = count ? work[--count] : NULL) {
        for (u32 i = 0; i < block->predecessor_count; i++) {
            Block *member = block->predecessors[i];
            if (member->index < header->index) {
                if (block != header)
                    return false;
                continue;
            }
            Loop *inner = member->loop;
            while (inner && inner->parent)
                inner = inner->parent;
            if (inner == loop)
                continue;
            if (inner) {
                inner->parent = loop;
                loop->innermost = false;
            } else {
                member->loop = loop;
            }
            loop->end += inner ? inner->end : 1;
            work[count++] = inner ? inner->header : member;
        }
    }
    return true;
}

static bool has_back_edge(const Block *block)
{
    for (u32 i = 0; i < block->predecessor_count; i++)
        if (block->predecessors[i]->index >= block->index)
            return true;
    return false;
}

/* Spreads one entry of the first block over the blocks up to `end`; returns how much of it comes back. */
static float spread_frequency(const BlockOrder *order, u32 first, u32 end)
{
    float returning = 0;
    for (u32 i = first; i < end; i++)
        order->blocks[i]->frequency = i == first;
    for (u32 i = first; i < end; i++) {
        Block *block = order->blocks[i];
        if (i != first && block_is_header(block))
            block->frequency = MIN(block->frequency * block->loop->trips, MAX_FREQUENCY);
        for (u32 j = 0; j < block->successor_count; j++) {
            Successor edge = block->successors[j];
            if (edge.block->index == first)
                returning += block->frequency * edge.chance;
            else if (edge.block->index > i && edge.block->index < end)
                edge.block->frequency += block->frequency * edge.chance;
        }
    }
    return returning;
}

bool order_blocks(Graph *graph, Block *entry, u32 id_limit, BlockOrder *order)
{
    bool *reached = ARRAY_IN(graph, bool, id_limit);
    Block **postorder = ARRAY_IN(graph, Block *, id_limit);
    u32 count = find_postorder(graph, entry, id_limit, reached, postorder);
    for (u32 i = 0; i < count; i++) {
        Block *block = postorder[i];
        block->index = count - 1 - i;
        block->loop = NULL;
        for (u32 j = block->predecessor_count; j-- > 0;)
            if (!reached[block->predecessors[j]->id])
                block_remove_predecessor(block, j);
    }

    *order = (BlockOrder){.blocks = ARRAY_IN(graph, Block *, count), .count = count};
    for (u32 i = 0; i < count; i++) {
        if (!has_back_edge(postorder[i]))
            continue;
        if (!order->loops)
            order->loops = ARRAY_IN(graph, Loop *, count - i);
        Loop *loop = order->loops[order->loop_count++] = NEW_IN(graph, Loop);
        loop->header = postorder[i];
        if (!gather_loop(loop, order->blocks))
            return false;
    }

    /* A header reserves room for its whole loop, whose `end` then grows as that is filled. */
    u32 outermost_end = 0;
    for (u32 i = count; i-- > 0;) {
        Block *block = postorder[i];
        Loop *loop = block->loop;
        if (block_is_header(block)) {
            u32 *outer_end = loop->parent ? &loop->parent->end : &outermost_end, size = loop->end;
            loop->end = *outer_end;
            *outer_end += size;
        }
        block->index = loop ? loop->end++ : outermost_end++;
        order->blocks[block->index] = block;
    }

    for (u32 i = 0; i < order->loop_count; i++) {
        Loop *loop = order->loops[i];
        float leaving = 1 - spread_frequency(order, loop->header->index, loop->end);
        loop->trips = 1 / MAX(leaving, 1 / MAX_TRIPS);
    }
    spread_frequency(order, 0, count);
    return true;
}

void graph_reorder(Graph *graph)
{
    bool reducible = order_blocks(graph, graph->entry, graph->block_count, &graph->order);
    VM_CHECK(reducible, "a pass has made a loop irreducible");
    FOR_EACH_BLOCK (block, graph)
        block_find_dominator(block);
    graph->dominators.count = 0;
}

void block_find_dominator(Block *block)
{
    if (!block->predecessor_count)
        return;
    Block *common = block->predecessors[0];
    for (u32 i = 1; i < block->predecessor_count && !block_is_header(block); i++) {
        Block *other = block->predecessors[i];
        while (common != other) {
            if (common->depth > other->depth)
                common = common->dominator;
            else
                other = other->dominator;
        }
    }
    block->dominator = common;
    block->depth = common->depth + 1;
}

bool block_dominates(const Block *dominator, const Block *block)
{
    while (block->depth > dominator->depth)
        block = block->dominator;
    return block == dominator;
}
