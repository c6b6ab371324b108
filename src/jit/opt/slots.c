/* slots.c: the frame's slots.
 *
 * A value never changes, so its slot needs storing only once on any path: either at each place where the
 * allocator sent it home, or at its definition if that runs less often than those together. */
#include "jit/opt/target.h"

static bool is_redundant(const Allocation *allocation, const Move *move)
{
    if (move->to != HOME)
        return false;
    const Lifetime *target = lifetime_of(allocation, move->target),
                   *source = lifetime_of(allocation, move->value);
    if (move->from == HOME)
        return source->has_slot && source->slot == target->slot;
    return source == target && target->stored_at_definition;
}

typedef struct Slots {
    VECTOR(u32) busy_until;
} Slots;

static u32 take_slots(Slots *slots, const Lifetime *lifetime, u32 size)
{
    u32 first = 0;
    for (u32 slot = 0; slot < slots->busy_until.count && slot < first + size; slot++)
        if (slots->busy_until.items[slot] >= lifetime->start)
            first = slot + 1;
    while (slots->busy_until.count < first + size)
        vector_push(&slots->busy_until, 0);
    for (u32 slot = first; slot < first + size; slot++)
        slots->busy_until.items[slot] = lifetime->end;
    return first;
}

void assign_slots(Graph *graph, Allocation *allocation)
{
    Slots slots = {0};
    for (Lifetime *lifetime = allocation->lifetimes + 1;
         lifetime < allocation->lifetimes + allocation->value_count; lifetime++) {
        const Node *node = lifetime->node;
        if (!lifetime->has_slot)
            continue;
        lifetime->stored_at_definition = allocation->placements[node->id].output != HOME &&
                                         node->block->frequency <= 1.01f * lifetime->spill_frequency;
        lifetime->slot = take_slots(&slots, lifetime, frame_slots_of(node));
    }
    allocation->slot_count = slots.busy_until.count;
    vector_free(&slots.busy_until);

    for (u32 position = 0; position < allocation->block_starts[graph->order.count]; position++) {
        for (Move **link = &allocation->placements[position].moves; *link;) {
            if (is_redundant(allocation, *link))
                *link = (*link)->next;
            else
                link = &(*link)->next;
        }
    }
}
