/* sites.c: telling the collector and the deoptimiser where values are. */
#include "jit/opt/allocation.h"

typedef struct Describer {
    Graph *graph;
    const Allocation *allocation;
    const Node *node;
    const Registers *registers;
    /* For a trap, which collects only if it has objects to make. */
    bool gathers;
    Location *references;
    u32 reference_count;
} Describer;

static Location constant_location(Graph *graph, const Node *constant)
{
    u32 index = constant->op == IR_OBJECT ? blob_add_object(&graph->blob, constant->handle)
                                          : blob_add_constant(&graph->blob, (Slot)constant->value);
    if (index > MAX_LOCATION_INDEX)
        graph_abandon(graph, OUTCOME_REFUSED, "too many constants");
    return location(IN_CONSTANT, index);
}

static Location virtual_location(const State *state, const Node *object)
{
    u32 index = 0;
    for (; state->object != object; state = state->outer)
        index++;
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
        return virtual_location(describer->node->state, value);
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
        if (is_constant_of(value, 0) || (state->targets[i] == ELIDED_LOCK && value->op != IR_VIRTUAL))
            continue;
        u8 type = state->object ? state->object->layout->types[i] : type_of_kind(value->kind);
        bindings[count++] = (Binding){state->targets[i], locate(describer, value), type, 0};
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

void describe_site(Graph *graph, const Allocation *allocation, const Node *node, u32 return_offset,
                   u32 landing)
{
    const Placement *placement = &allocation->placements[node->id];
    const State *state = node->state;
    u32 virtual_count = 0;
    for (const State *object = state; object->object; object = object->outer)
        virtual_count++;
    FOR_EACH_REGISTER (number, placement->registers->taken)
        allocation->lifetimes[placement->registers->holders[number]].where = (i8)number;

    Location references[allocation->slot_count + REGISTER_COUNT + 1];
    Describer describer = {
        graph, allocation, node, placement->registers, virtual_count && !node_has(node, SITE), references, 0};
    list_live_references(&describer, placement);
    VirtualObject *virtuals = ARRAY_IN(graph, VirtualObject, virtual_count);
    for (u32 i = 0; i < virtual_count; i++, state = state->outer) {
        const Layout *layout = state->object->layout;
        Binding *bindings = ARRAY_IN(graph, Binding, state->count);
        virtuals[i] = (VirtualObject){low_pointer(layout->cls), layout->length,
                                      bind_values(&describer, state, bindings), bindings};
    }
    u32 scope = describe_activation(&describer, state);
    u32 details =
        blob_add_details(&graph->blob, references, describer.reference_count, virtuals, virtual_count);
    blob_add_site(&graph->blob, (Site){return_offset, landing, scope, details, state->pause, node->reason});
}

void describe_unpolled_loop(Graph *graph, const Node *node, u32 offset)
{
    vector_push(&graph->blob.entries,
                (BlobEntry){describe_activation(&(Describer){.graph = graph}, node->state), offset});
}
