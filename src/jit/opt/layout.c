/* layout.c: the order of the code.
 *
 * Block order already follows the likeliest path and keeps loops together. What remains is to drop the blocks
 * that only jump, to move rare blocks to the end, and to put a latch that holds only moves before its
 * header, so that an iteration takes one branch. */
#include "jit/opt/allocation.h"

/* An edge that is taken less often than this leads away from the main line. */
static const float RARE_CHANCE = 0.02f;

static bool has_no_nodes(const Allocation *allocation, const Block *block)
{
    FOR_EACH_PHI (phi, block)
        if (lifetime_of(allocation, phi)->stored_at_definition)
            return false;
    return !block->first && block->exit->op == IR_GOTO && block->predecessor_count;
}

static bool only_jumps(const Allocation *allocation, const Block *block)
{
    return has_no_nodes(allocation, block) && !allocation->placements[block->exit->id].moves &&
           !block_is_header(block);
}

static bool is_rare(const Block *block, const bool *rare)
{
    for (u32 i = 0; i < block->predecessor_count; i++) {
        const Block *from = block->predecessors[i];
        if (from->index >= block->index || rare[from->index])
            continue;
        bool leaves_loop = from->loop && !loop_contains(from->loop, block);
        float usual = leaves_loop ? from->loop->header->frequency / from->loop->trips : from->frequency;
        if (from->successor_count < 2 || from->exit->op == IR_SWITCH ||
            block->frequency >= RARE_CHANCE * usual)
            return false;
    }
    return block->predecessor_count;
}

static bool is_latch_of_moves(const Allocation *allocation, const Block *block)
{
    return block->loop && loop_latch(block->loop) == block && block->predecessor_count == 1 &&
           block->predecessors[0]->exit->op == IR_BRANCH && has_no_nodes(allocation, block);
}

Block **lay_out_blocks(Graph *graph, const Allocation *allocation)
{
    Block **layout = ARRAY_IN(graph, Block *, graph->order.count + 1);
    bool *rare = ARRAY_IN(graph, bool, graph->order.count),
         *placed = ARRAY_IN(graph, bool, graph->order.count);
    FOR_EACH_BLOCK (block, graph) {
        rare[block->index] = is_rare(block, rare);
        placed[block->index] = only_jumps(allocation, block);
    }
    for (u32 index = graph->order.count; index-- > 0;) {
        Block *block = graph->order.blocks[index];
        for (Successor *edge = block->successors; edge < block->successors + block->successor_count; edge++)
            if (placed[edge->block->index])
                edge->block = edge->block->successors[0].block;
    }

    u32 count = 0;
    for (u32 round = 0; round < 2; round++) {
        FOR_EACH_BLOCK (block, graph) {
            if (placed[block->index] || rare[block->index] != round)
                continue;
            Block *latch = block_is_header(block) ? loop_latch(block->loop) : NULL;
            if (latch && !placed[latch->index] && is_latch_of_moves(allocation, latch))
                placed[(layout[count++] = latch)->index] = true;
            placed[(layout[count++] = block)->index] = true;
        }
    }
    return layout;
}
