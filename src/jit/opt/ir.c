#include "jit/opt/ir.h"

#include "thread/safepoint.h"

const u16 ir_traits[IR_OP_COUNT] = {
#define IR(name, traits) traits,
#include "jit/opt/ir.def"
#undef IR
};

void graph_abandon(Graph *graph, Outcome outcome, const char *why)
{
    graph->failure = why;
    longjmp(graph->abandon, (int)outcome);
}

void graph_poll(Graph *graph)
{
    safepoint_poll(graph->self);
    if (UNLIKELY(load_relaxed(&tiers_unload_epoch) != graph->unload_epoch))
        graph_abandon(graph, OUTCOME_RETRY, "classes were unloaded");
}

Node *node_new(Graph *graph, IrOp op, Kind kind, u32 input_count)
{
    Node *node = arena_allocate(&graph->arena, sizeof(Node) + input_count * sizeof(Node *));
    node->op = op;
    node->kind = kind;
    node->input_count = (u16)input_count;
    node->inputs = (Node **)(node + 1);
    node->id = graph->node_count++;
    node->place = graph->place;
    node->stamp = stamp_any(kind);
    return node;
}

Node *node_with_inputs(Graph *graph, IrOp op, Kind kind, u32 input_count, Node *const *inputs)
{
    Node *node = node_new(graph, op, kind, input_count);
    for (u32 i = 0; i < input_count; i++)
        node->inputs[i] = inputs[i];
    return node;
}

Node *node_testing(Graph *graph, IrOp op, Kind kind, Test test)
{
    Node *node = node_new(graph, op, kind, op == IR_SELECT ? 4 : 2);
    node_set_test(node, test);
    return node;
}

Node *node_clone(Graph *graph, const Node *original)
{
    Node *node =
        node_with_inputs(graph, original->op, original->kind, original->input_count, original->inputs);
    Node fresh = *node;
    *node = *original;
    node->id = fresh.id;
    node->inputs = fresh.inputs;
    node->next = node->copy = NULL;
    node->facts = NULL;
    node->used_after_loop = false;
    return node;
}

Node *constant_of(Graph *graph, Kind kind, i64 bits)
{
    bits = kind == KIND_INT ? (i32)bits : kind == KIND_FLOAT ? (u32)bits : bits;
    Node **bucket = &graph->constants[((u64)bits * GOLDEN_RATIO >> 40) % CONSTANT_BUCKETS];
    for (Node *node = *bucket; node; node = node->next)
        if (node->value == bits && node->kind == kind)
            return node;
    Node *node = node_new(graph, IR_CONSTANT, kind, 0);
    node->value = bits;
    if (kind_is_integer(kind))
        node->stamp = stamp_range(bits, bits);
    else if (kind == KIND_REF)
        node->stamp.null = true;
    node->next = *bucket;
    return *bucket = node;
}

Node *class_constant(Graph *graph, const Class *cls)
{
    blob_use_class(&graph->blob, cls);
    return int_constant(graph, low_pointer(cls));
}

Node *method_constant(Graph *graph, const Method *method)
{
    blob_use_class(&graph->blob, method->holder);
    return int_constant(graph, low_pointer(method));
}

Node *object_constant(Graph *graph, Object *object)
{
    if (!object)
        return graph->null;
    Class *cls = class_of(object);
    VECTOR_FOR_EACH (known, &graph->objects)
        if ((*known)->stamp.cls == cls && handle_get((*known)->handle) == object)
            return *known;
    Node *node = node_new(graph, IR_OBJECT, KIND_REF, 0);
    node->handle = handle_new(object);
    node->stamp = stamp_exact(cls);
    vector_push(&graph->objects, node);
    return node;
}

Node *phi_only_input(Node *phi)
{
    Node *only = NULL;
    for (u32 i = 0; i < phi->input_count; i++) {
        Node *input = resolved(phi->inputs[i]);
        if (input == phi || input == only)
            continue;
        if (only)
            return NULL;
        only = input;
    }
    return only;
}

State *state_map(Graph *graph, State *state, Node *(*map)(Node *, void *), void *context)
{
    if (!state)
        return NULL;
    State mapped = *state;
    mapped.outer = state_map(graph, state->outer, map, context);
    for (u32 i = 0; i < state->count; i++) {
        Node *value = resolved(state->values[i]), *image = map(value, context);
        if (image == value)
            continue;
        if (mapped.values == state->values)
            mapped.values =
                memcpy(ARRAY_IN(graph, Node *, state->count), state->values, state->count * sizeof(Node *));
        mapped.values[i] = image;
    }
    if (mapped.outer == state->outer && mapped.values == state->values)
        return state;
    return memcpy(NEW_IN(graph, State), &mapped, sizeof mapped);
}

bool may_guess_at(const Graph *graph, const Code *code, u32 insn, TrapReason reason)
{
    return !has_trapped(load_acquire(&code->profile), insn, reason) &&
           !(load_relaxed(&graph->blob.code->profile->distrusted) >> reason & 1);
}

Block *block_new(Graph *graph)
{
    Block *block = NEW_IN(graph, Block);
    block->id = graph->block_count++;
    return block;
}

void block_append(Block *block, Node *node)
{
    node->block = block;
    node->next = NULL;
    *(block->last ? &block->last->next : &block->first) = node;
    block->last = node;
}

Node *block_add_phi(Graph *graph, Block *block, Kind kind, u32 input_count)
{
    Node *phi = node_new(graph, IR_PHI, kind, input_count);
    phi->block = block;
    phi->next = block->phis;
    return block->phis = phi;
}

void block_end(Graph *graph, Block *block, Node *exit, u32 successor_count)
{
    block->exit = exit;
    if (exit) {
        exit->block = block;
        exit->next = NULL;
    }
    block->successor_count = successor_count;
    block->successors = ARRAY_IN(graph, Successor, successor_count);
}

void block_link(Graph *graph, Block *from, u32 successor, Block *to, float chance)
{
    from->successors[successor] = (Successor){to, chance};
    if (to->predecessor_count == to->predecessor_capacity) {
        to->predecessor_capacity = MAX(2, 2 * to->predecessor_capacity);
        Block **larger = ARRAY_IN(graph, Block *, to->predecessor_capacity);
        for (u32 i = 0; i < to->predecessor_count; i++)
            larger[i] = to->predecessors[i];
        to->predecessors = larger;
    }
    to->predecessors[to->predecessor_count++] = from;
}

void block_goto(Graph *graph, Block *from, Block *to)
{
    block_end(graph, from, node_new(graph, IR_GOTO, KIND_VOID, 0), 1);
    block_link(graph, from, 0, to, 1);
}

u32 block_predecessor_index(const Block *block, const Block *predecessor)
{
    u32 index = 0;
    while (block->predecessors[index] != predecessor)
        index++;
    return index;
}

void block_remove_predecessor(Block *block, u32 index)
{
    size_t after = --block->predecessor_count - index;
    memmove(&block->predecessors[index], &block->predecessors[index + 1], after * sizeof(Block *));
    FOR_EACH_PHI (phi, block) {
        memmove(&phi->inputs[index], &phi->inputs[index + 1], after * sizeof(Node *));
        phi->input_count--;
    }
}

void block_take_exit(Block *to, Block *from)
{
    to->exit = from->exit;
    to->exit->block = to;
    to->successors = from->successors;
    to->successor_count = from->successor_count;
    for (u32 i = 0; i < to->successor_count; i++) {
        Block *successor = to->successors[i].block;
        successor->predecessors[block_predecessor_index(successor, from)] = to;
    }
    from->exit = NULL;
    from->successor_count = 0;
}
