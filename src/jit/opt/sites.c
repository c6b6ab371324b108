/* sites.c: telling the collector and the deoptimiser where values are. */
#include "jit/opt/allocation.h"

enum { MAX_VIRTUALS = 512 };

typedef struct Describer {
    Graph *graph;
    const Allocation *allocation;
    const Node *node;
    const Registers *registers;
    bool gathers; /* the references: at a trap, which collects if it has objects to make */
    Location *references;
    const Node **virtuals;
    u32 reference_count, virtual_count;
} Describer;

static Location constant_location(Graph *graph, const Node *constant)
{
    u32 index = constant->op == IR_OBJECT ? blob_add_object(&graph->blob, constant->handle)
                                          : blob_add_constant(&graph->blob, (Slot)constant->value);
    if (index > MAX_LOCATION_INDEX)
        graph_abandon(graph, OUTCOME_REFUSED, "too many constants");
    return location(IN_CONSTANT, index);
}

static Location virtual_location(Describer *describer, const Node *object)
{
    u32 index = 0;
    while (index < describer->virtual_count && describer->virtuals[index] != object)
        index++;
    if (index == MAX_VIRTUALS)
        graph_abandon(describer->graph, OUTCOME_REFUSED, "too many virtual objects");
    describer->virtuals[index] = object;
    describer->virtual_count += index == describer->virtual_count;
    return location(IN_VIRTUAL, index);
}

/* Lifetime.where has been set from the site's registers. */
static int register_at_site(const Describer *describer, const Lifetime *lifetime)
{
    const Registers *registers = describer->registers;
    return registers->taken & register_bit(lifetime->where) &&
                   registers->holders[lifetime->where] == lifetime->node->scratch
               ? lifetime->where
               : HOME;
}

static Location locate(Describer *describer, const Node *value)
{
    if (value->op == IR_VIRTUAL)
        return virtual_location(describer, value);
    if (!value->block)
        return constant_location(describer->graph, value);
    const Lifetime *lifetime = lifetime_of(describer->allocation, value);
    int number = register_at_site(describer, lifetime);
    VM_ASSERT(number != HOME || lifetime->has_slot, "value %u is nowhere at %u", value->id,
              describer->node->id);
    Location place = number == HOME ? location(IN_FRAME, lifetime->slot) : location(IN_REGISTER, (u32)number);
    if (describer->gathers && value->kind == KIND_REF) {
        u32 index = 0;
        while (index < describer->reference_count && describer->references[index] != place)
            index++;
        describer->references[index] = place;
        describer->reference_count += index == describer->reference_count;
    }
    return place;
}

static u32 bind_values(Describer *describer, const State *state, Binding *bindings)
{
    u32 count = 0;
    for (u32 i = 0; i < state->count; i++) {
        const Node *value = state->values[i];
        u16 target =
            state->targets[i] == HELD_LOCK && value->op == IR_VIRTUAL ? ELIDED_LOCK : state->targets[i];
        if (is_constant_of(value, 0) || target == HELD_LOCK)
            continue;
        u8 type = state->object ? state->object->layout->types[i] : type_of_kind(value->kind);
        bindings[count++] = (Binding){target, locate(describer, value), type, 0};
    }
    return count;
}

static u32 describe_activation(Describer *describer, const State *state)
{
    u32 caller = state->outer ? describe_activation(describer, state->outer) : NO_SCOPE;
    Binding bindings[state->count + 1];
    u32 count = bind_values(describer, state, bindings);
    return blob_add_scope(&describer->graph->blob, caller, state->code, state->insn, bindings, count);
}

/* A value may be in a register and in its slot, and both may be read afterwards. */
static void list_live_references(Describer *describer, const Placement *placement)
{
    for (u32 i = 0; i < placement->reference_count; i++) {
        const Lifetime *lifetime = &describer->allocation->lifetimes[placement->references[i]];
        int number = register_at_site(describer, lifetime);
        if (number != HOME)
            describer->references[describer->reference_count++] = location(IN_REGISTER, (u32)number);
        if (number == HOME || describer->registers->clean >> number & 1 || lifetime->stored_at_definition)
            describer->references[describer->reference_count++] = location(IN_FRAME, lifetime->slot);
    }
}

static VirtualObject describe_virtual(Describer *describer, const Node *object)
{
    const State *state = describer->node->state;
    while (state && state->object != object)
        state = state->outer;
    Binding *bindings = state ? ARRAY_IN(describer->graph, Binding, state->count) : NULL;
    return (VirtualObject){low_pointer(object->layout->cls), object->layout->length,
                           state ? bind_values(describer, state, bindings) : 0, bindings};
}

void describe_site(Graph *graph, const Allocation *allocation, const Node *node, Site site)
{
    const Placement *placement = &allocation->placements[node->id];
    FOR_EACH_REGISTER (number, placement->registers->taken)
        allocation->lifetimes[placement->registers->holders[number]].where = (i8)number;
    Location references[allocation->slot_count + REGISTER_COUNT + 1];
    const Node *objects[MAX_VIRTUALS];
    VirtualObject virtuals[MAX_VIRTUALS];
    Describer describer = {graph,   allocation, node, placement->registers, !node_has(node, SITE), references,
                           objects, 0,          0};
    list_live_references(&describer, placement);

    const State *activation = state_activation(node->state);
    site.scope = describe_activation(&describer, activation);
    site.pause = activation->pause;
    for (u32 i = 0; i < describer.virtual_count; i++)
        virtuals[i] = describe_virtual(&describer, objects[i]);
    if (describer.gathers && !describer.virtual_count)
        describer.reference_count = 0;
    site.details = blob_add_details(&graph->blob, references, describer.reference_count, virtuals,
                                    describer.virtual_count);
    blob_add_site(&graph->blob, site);
}

/* Of that inlining, paused at that instruction. */
static u32 bare_scope(Graph *graph, u32 number, u32 insn)
{
    const Inlining *inlining = &graph->inlinings.items[number - 1];
    u32 caller = inlining->caller ? bare_scope(graph, inlining->caller, inlining->call_insn) : NO_SCOPE;
    return blob_add_scope(&graph->blob, caller, inlining->code, insn, &(Binding){0}, 0);
}

void describe_place(Graph *graph, CodePlace place, u32 offset)
{
    Inlining *inlining = &graph->inlinings.items[place.inlining - 1];
    if (!inlining->scope)
        inlining->scope = bare_scope(graph, place.inlining, 0);
    blob_add_place(&graph->blob, offset, inlining->scope, place.insn);
}
