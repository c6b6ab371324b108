/* build.c: activations, their states, and the order in which spans are read and merged. */
#include "jit/opt/builder.h"
#include "jit/opt/passes.h"

typedef struct Analysed {
    struct Analysed *next;
    const Outline *outline;
} Analysed;

static const float MIN_UNROLLED_FREQUENCY = 0.5f, MAX_CHECKPOINT_CHANCE = 0.4f;

enum { MAX_UNROLLED_ITERATIONS = 4, MAX_UNROLLED_NODES = 400, MAX_NODES = 60000, MAX_PEELED_INSNS = 200 };

const Outline *builder_outline(Builder *builder, Code *code)
{
    for (const Analysed *known = builder->analysed; known; known = known->next)
        if (known->outline->code == code)
            return known->outline;
    Analysed *analysed = NEW_IN(builder->graph, Analysed);
    *analysed = (Analysed){builder->analysed, outline_method(builder->graph, code)};
    builder->analysed = analysed;
    return analysed->outline;
}

static u32 stack_depth(const Code *code, u32 insn)
{
    return insn_load(&code->insns[insn]).top;
}

State *state_of(Builder *builder, const Activation *frame, u32 insn, Pause pause)
{
    Graph *graph = builder->graph;
    Code *code = frame->code;
    u32 locals = code->local_count, operands = stack_depth(code, insn);
    if (pause != PAUSE_BEFORE)
        operands = pause == PAUSE_IN_CALL ? operands - code->origins[insn].pops : 0;
    const u64 *live = outline_live(frame->outline, insn);
    u32 room = operands, count = 0;
    for (u32 word = 0; word < frame->outline->local_words; word++)
        room += (u32)__builtin_popcountll(live[word]);
    for (const HeldLock *lock = frame->locks; lock; lock = lock->outer)
        room++;

    Node **values = ARRAY_IN(graph, Node *, room);
    u16 *targets = ARRAY_IN(graph, u16, room);
    for (u32 slot = (u32)bitset_next(live, 0, locals); slot < locals + operands;
         slot = slot < locals ? (u32)bitset_next(live, slot + 1, locals) : slot + 1) {
        if (frame->slots[slot]) {
            values[count] = frame->slots[slot];
            targets[count++] = (u16)slot;
        }
    }
    for (const HeldLock *lock = frame->locks; lock; lock = lock->outer) {
        values[count] = lock->object;
        targets[count++] = lock->nested ? ELIDED_LOCK : HELD_LOCK;
    }
    State *state = NEW_IN(graph, State);
    *state = (State){frame->caller_state, NULL, code, insn, pause, count, 0, values, targets};
    return state;
}

State *state_before(Builder *builder)
{
    Activation *frame = builder->frame;
    if (!frame->before)
        frame->before = state_of(builder, frame, frame->insn, PAUSE_BEFORE);
    return frame->before;
}

static bool holds_allocation(const Activation *frame, u32 insn)
{
    for (; frame; frame = frame->caller, insn = frame ? frame->insn : 0) {
        u32 locals = frame->code->local_count;
        for (u32 slot = 0; slot < locals + stack_depth(frame->code, insn); slot++) {
            const Node *value = frame->slots[slot];
            if (value && (value->op == IR_NEW || value->op == IR_NEW_ARRAY || value->op == IR_BOX) &&
                (slot >= locals || bitset_has(outline_live(frame->outline, insn), slot)))
                return true;
        }
    }
    return false;
}

void build_checkpoint(Builder *builder, u32 insn, float chance)
{
    Graph *graph = builder->graph;
    if (!graph->allocates || chance > MAX_CHECKPOINT_CHANCE || graph->block->first ||
        !is_reachable(builder) || !holds_allocation(builder->frame, insn))
        return;
    Node *checkpoint = node_new(graph, IR_CHECKPOINT, KIND_VOID, 0);
    checkpoint->state = state_of(builder, builder->frame, insn, PAUSE_BEFORE);
    block_append(graph->block, checkpoint);
    graph->has_checkpoints = true;
}

Block *build_fork(Builder *builder, Test test, float chance)
{
    Graph *graph = builder->graph;
    Block *from = graph->block;
    Answer answer = from->unreachable ? ANSWER_YES : test_decide(graph, &test);
    if (answer != ANSWER_UNKNOWN) {
        graph_enter_nowhere(graph);
        Block *nowhere = graph->block;
        graph_move_to(graph, answer == ANSWER_YES ? from : nowhere);
        return answer == ANSWER_YES ? nowhere : from;
    }
    Node *branch = node_testing(graph, IR_BRANCH, KIND_VOID, test);
    branch->nullable_base = test.relation & REL_TYPE && !stamp_at(graph, test.left).nonnull;
    block_end(graph, from, branch, 2);
    for (u32 i = 0; i < 2; i++) {
        Block *side = block_new(graph);
        block_link(graph, from, i, side, i ? 1 - chance : chance);
        side->frequency = from->frequency * from->successors[i].chance;
    }
    graph_enter(graph, from->successors[1].block);
    graph_enter(graph, from->successors[0].block);
    return from->successors[1].block;
}

static Edge *add_edge(Builder *builder, Edge **edges, u32 slot_count)
{
    Graph *graph = builder->graph;
    Edge *edge = arena_allocate(&graph->arena, sizeof(Edge) + slot_count * sizeof(Node *));
    if (is_reachable(builder)) {
        edge->block = graph->block;
        edge->next = *edges;
        *edges = edge;
        graph_enter_nowhere(graph);
    }
    return edge;
}

void join_add(Builder *builder, Edge **edges, Node *value)
{
    add_edge(builder, edges, 1)->slots[0] = value;
}

Edge *build_jump(Builder *builder, Activation *frame, Span *target, u32 operand_count)
{
    u32 locals = frame->code->local_count;
    Edge *edge = add_edge(builder, &frame->waiting[target->block.id], locals + operand_count);
    const u64 *live = outline_live(frame->outline, target->start);
    for (u32 slot = 0; slot < locals + operand_count; slot++)
        edge->slots[slot] = slot >= locals || bitset_has(live, slot) ? frame->slots[slot] : NULL;
    edge->locks = frame->locks;
    return edge;
}

static void require_same_locks(Graph *graph, const HeldLock *first, const HeldLock *second)
{
    for (; first != second; first = first->outer, second = second->outer)
        if (!first || !second || first->object != second->object || first->nested != second->nested)
            graph_abandon(graph, OUTCOME_REFUSED, "paths hold different monitors");
}

/* The value of a slot on all edges, NULL if they disagree in kind, or else a phi to be filled in. */
static Node *merge_slot(Graph *graph, Block *merge, const Edge *edges, u32 slot)
{
    Node *value = edges->slots[slot];
    bool differs = false;
    for (const Edge *edge = edges->next; edge && value; edge = edge->next) {
        if (!edge->slots[slot] || edge->slots[slot]->kind != value->kind)
            return NULL;
        differs |= edge->slots[slot] != value;
    }
    return differs ? block_add_phi(graph, merge, value->kind, merge->predecessor_count) : value;
}

/* Moves the cursor to where the edges meet. */
static void merge_edges(Graph *graph, const Edge *edges, Node **slots, u32 slot_count)
{
    if (!edges->next) {
        memcpy(slots, edges->slots, slot_count * sizeof(Node *));
        graph_move_to(graph, edges->block);
        return;
    }
    Block *merge = block_new(graph);
    for (const Edge *edge = edges; edge; edge = edge->next) {
        require_same_locks(graph, edges->locks, edge->locks);
        block_goto(graph, edge->block, merge);
        merge->frequency += edge->block->frequency;
    }
    for (u32 slot = 0; slot < slot_count; slot++)
        slots[slot] = merge_slot(graph, merge, edges, slot);
    u32 index = 0;
    for (const Edge *edge = edges; edge && merge->phis; edge = edge->next, index++) {
        graph_move_to(graph, edge->block);
        for (u32 slot = 0; slot < slot_count; slot++) {
            Node *phi = slots[slot];
            if (!phi || phi->block != merge)
                continue;
            Stamp stamp = stamp_at(graph, phi->inputs[index] = edge->slots[slot]);
            phi->stamp = index ? stamp_union(phi->kind, phi->stamp, stamp) : stamp;
        }
    }
    merge->splittable = true;
    graph_enter(graph, merge);
}

Node *build_join(Builder *builder, Edge *edges)
{
    Node *value = NULL;
    if (edges)
        merge_edges(builder->graph, edges, &value, 1);
    return value;
}

static u32 slots_at(const Activation *frame, const Span *span)
{
    return frame->code->local_count + stack_depth(frame->code, span->start);
}

/* False if nothing jumps to the span. */
static bool enter_span(Builder *builder, Span *span)
{
    Activation *frame = builder->frame;
    Edge *edges = frame->waiting[span->block.id];
    if (!edges)
        return false;
    frame->waiting[span->block.id] = NULL;
    frame->locks = edges->locks;
    merge_edges(builder->graph, edges, frame->slots, slots_at(frame, span));
    return true;
}

static void build_return(Builder *builder, Insn insn)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    if (frame->locks)
        graph_abandon(graph, OUTCOME_REFUSED, "returns with a monitor held");
    Node *value = insn.op == OP_RETURN ? NULL : add_narrow(graph, insn.aux, builder_operands(builder)[0]);
    if (frame->caller)
        join_add(builder, &frame->returns, value);
    else
        reduce_dead_end(graph, node_with_inputs(graph, IR_RETURN, KIND_VOID, value != NULL, &value));
}

static void read_instruction(Builder *builder)
{
    Activation *frame = builder->frame;
    Insn insn = code_peek(frame->code, frame->insn);
    if (insn.op == OP_SWITCH) {
        build_switch(builder, insn);
    } else if (insn.op == OP_RETURN || insn.op == OP_RETURN_VALUE) {
        build_return(builder, insn);
    } else if (!op_is_branch(insn.op)) {
        Node *result = build_instruction(builder, insn);
        if (result) {
            Node **top = builder_operands(builder);
            top[0] = result;
            top[1] = NULL;
        }
    } else if (insn.op != OP_GOTO) {
        build_branch(builder, insn);
    }
}

static void read_span(Builder *builder, Span *span)
{
    Activation *frame = builder->frame;
    graph_poll(builder->graph);
    if (builder->graph->node_count > MAX_NODES)
        graph_abandon(builder->graph, OUTCOME_REFUSED, "too large");
    frame->span = span;
    for (frame->insn = span->start; frame->insn < span->end && is_reachable(builder); frame->insn++) {
        frame->before = NULL;
        builder->insns_read++;
        builder->graph->place = (CodePlace){frame->inlining, (u16)frame->insn};
        read_instruction(builder);
    }
    if (is_reachable(builder)) {
        Span *next = span_of(span->block.successors[0].block);
        build_jump(builder, frame, next, stack_depth(frame->code, next->start));
    }
}

static void read_loop(Builder *builder, const Loop *loop);

static void read_spans(Builder *builder, u32 index, u32 end)
{
    while (index < end) {
        Block *block = builder->frame->outline->order.blocks[index++];
        if (block_is_header(block)) {
            read_loop(builder, block->loop);
            index = block->loop->end;
        } else if (enter_span(builder, span_of(block))) {
            read_span(builder, span_of(block));
        }
    }
}

static void read_iteration(Builder *builder, const Loop *loop)
{
    read_span(builder, span_of(loop->header));
    read_spans(builder, loop->header->index + 1, loop->end);
}

static bool changes_in_loop(const Activation *frame, const Span *header, u32 slot)
{
    return frame->slots[slot] && frame->slots[slot]->op != IR_VIRTUAL &&
           (slot >= frame->code->local_count || bitset_has(header->assigned, slot));
}

/* A first iteration makes the checks that may no longer be guessed at before the loop. It also separates an
 * object that the loop replaces from other names for it, without which escape.c cannot follow it. */
static bool is_worth_peeling(const Builder *builder, const Loop *loop)
{
    const Activation *frame = builder->frame;
    const Span *header = span_of(loop->header);
    u32 size = 0;
    for (u32 i = loop->header->index; i < loop->end; i++)
        size +=
            span_of(frame->outline->order.blocks[i])->end - span_of(frame->outline->order.blocks[i])->start;
    if (!loop->innermost || size > MAX_PEELED_INSNS)
        return false;
    if (has_trapped(frame->outline->profile, header->start, TRAP_LOOP_GUESS))
        return true;
    for (u32 slot = 0, count = slots_at(frame, header); slot < count; slot++) {
        if (!changes_in_loop(frame, header, slot) || frame->slots[slot]->op != IR_NEW)
            continue;
        for (u32 other = 0; other < count; other++)
            if (other != slot && frame->slots[other] == frame->slots[slot])
                return true;
    }
    return false;
}

/* The constant that one of the instructions of a loop's test pushes, or NULL. */
static const Node *constant_operand(Builder *builder, u32 *index, u32 end)
{
    const Activation *frame = builder->frame;
    Insn insn = insn_load(&frame->code->insns[(*index)++]);
    Node *value = insn.op == OP_CONST  ? int_constant(builder->graph, insn.operand)
                  : insn.op == OP_LOAD ? frame->slots[insn.operand]
                                       : NULL;
    if (value && *index < end && insn_load(&frame->code->insns[*index]).op == OP_ARRAYLENGTH) {
        ++*index;
        value = value->op == IR_NEW_ARRAY ? value->inputs[0] : NULL;
    }
    return value && is_constant(value) && value->kind == KIND_INT ? value : NULL;
}

/* Whether the loop's test compares two constants that are close, so that it is soon done with if it is
 * peeled. */
static bool has_few_iterations_left(Builder *builder, const Loop *loop)
{
    const Block *header = loop->header;
    const Span *test = span_of(header->predecessors[header->predecessor_count - 1]);
    u32 index = test->start + (insn_load(&builder->frame->code->insns[test->start]).op == OP_LOOP);
    if (test->jump_count != 2 || index + 2 >= test->end ||
        builder->graph->block->frequency < MIN_UNROLLED_FREQUENCY)
        return false;
    const Node *counter = constant_operand(builder, &index, test->end),
               *limit = constant_operand(builder, &index, test->end);
    return counter && limit && index + 1 == test->end &&
           llabs(counter->value - limit->value) <= MAX_UNROLLED_ITERATIONS;
}

/* Returns the phis by slot. */
static Node **open_loop(Builder *builder, const Loop *loop)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    const Span *span = span_of(loop->header);
    Block *header = block_new(graph);
    header->frequency = graph->block->frequency * loop->trips;
    block_goto(graph, graph->block, header);
    graph_enter(graph, header);
    bool may_store_finals = frame->code->method->name->text[0] == '<';
    memory_forget(graph, may_store_finals ? UINT64_MAX : ALL_BUT_FINALS);

    Node **phis = ARRAY_IN(graph, Node *, slots_at(frame, span));
    for (u32 slot = 0; slot < slots_at(frame, span); slot++) {
        if (!changes_in_loop(frame, span, slot))
            continue;
        phis[slot] = block_add_phi(graph, header, frame->slots[slot]->kind, 2);
        phis[slot]->inputs[0] = frame->slots[slot];
        frame->slots[slot] = phis[slot];
    }
    Node *poll = node_new(graph, IR_POLL, KIND_VOID, 0);
    poll->state = state_of(builder, frame, span->start, PAUSE_BEFORE);
    reduce(graph, poll);
    return phis;
}

static void read_loop(Builder *builder, const Loop *loop)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    Span *span = span_of(loop->header);
    if (!enter_span(builder, span))
        read_spans(builder, loop->header->index + 1, loop->end);
    else if (is_worth_peeling(builder, loop))
        read_iteration(builder, loop);
    if (!is_reachable(builder) && !enter_span(builder, span))
        return;
    for (u32 budget = MIN(graph->node_count + MAX_UNROLLED_NODES, MAX_NODES / 8), peeled = 0;
         graph->node_count < budget && peeled <= MAX_UNROLLED_ITERATIONS &&
         has_few_iterations_left(builder, loop);
         peeled++) {
        read_iteration(builder, loop);
        if (!enter_span(builder, span))
            return;
    }

    Node **phis = open_loop(builder, loop);
    Block *header = graph->block;
    const HeldLock *locks = frame->locks;
    read_iteration(builder, loop);
    bool repeats = enter_span(builder, span);
    if (repeats) {
        require_same_locks(graph, locks, frame->locks);
        block_goto(graph, graph->block, header);
        graph_enter_nowhere(graph);
    }
    for (u32 slot = 0; slot < slots_at(frame, span); slot++) {
        if (!phis[slot])
            continue;
        phis[slot]->input_count = (u16)header->predecessor_count;
        phis[slot]->inputs[1] = frame->slots[slot];
        if (repeats && (!frame->slots[slot] || frame->slots[slot]->kind != phis[slot]->kind))
            graph_abandon(graph, OUTCOME_REFUSED, "a local changes its type in a loop");
    }
}

static void begin_activation(Builder *builder, Activation *frame, const Outline *outline)
{
    Activation *caller = builder->frame;
    Code *code = outline->code;
    *frame = (Activation){
        .caller = caller,
        .caller_state = caller ? state_of(builder, caller, caller->insn, PAUSE_IN_CALL) : NULL,
        .outline = outline,
        .code = code,
        .depth = caller ? caller->depth + 1 : 0,
        .frame_slots = (caller ? caller->frame_slots : 0) + code->frame_slots + 1,
        .slots = ARRAY_IN(builder->graph, Node *, code->local_count + code->stack_slots + 2),
        .waiting = ARRAY_IN(builder->graph, Edge *, outline->span_count),
    };
    builder->frame = frame;
    vector_push(&builder->graph->inlinings,
                (Inlining){code, caller ? caller->inlining : 0, caller ? (u16)caller->insn : 0, 0});
    if (builder->graph->inlinings.count > UINT16_MAX)
        graph_abandon(builder->graph, OUTCOME_REFUSED, "too large");
    frame->inlining = (u16)builder->graph->inlinings.count;
}

static void read_method(Builder *builder, Span *first)
{
    build_jump(builder, builder->frame, first, stack_depth(builder->frame->code, first->start));
    read_spans(builder, 0, builder->frame->outline->order.count);
}

Node *build_inlined(Builder *builder, const Outline *outline, Node **arguments)
{
    Activation frame;
    CodePlace call = builder->graph->place;
    builder->graph->block->splittable = false;
    blob_use_class(&builder->graph->blob, outline->code->method->holder);
    begin_activation(builder, &frame, outline);
    memcpy(frame.slots, arguments, outline->code->method->argument_slots * sizeof(Node *));
    read_method(builder, outline->span_at[0]);
    builder->frame = frame.caller;
    builder->graph->place = call;
    return build_join(builder, frame.returns);
}

/* Floating-point arguments arrive as their bits. */
static void add_parameter(Builder *builder, u32 slot, Kind kind, Stamp stamp)
{
    Graph *graph = builder->graph;
    Node *parameter = node_new(graph, IR_PARAMETER,
                               kind == KIND_FLOAT    ? KIND_INT
                               : kind == KIND_DOUBLE ? KIND_LONG
                                                     : kind,
                               0);
    parameter->value = slot;
    if (kind == KIND_REF)
        parameter->stamp = stamp;
    parameter->type = type_of_kind(kind);
    builder->frame->slots[slot] = reduce(graph, parameter);
}

static bool is_assigned(const Code *code, u32 local)
{
    for (u32 index = 0; index < code->insn_count; index++) {
        Insn insn = insn_load(&code->insns[index]);
        if ((insn.op == OP_STORE || insn.op == OP_STORE_WIDE) && insn.operand == local)
            return true;
    }
    return false;
}

static void add_parameters(Builder *builder, u32 loop)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    const Method *method = frame->code->method;
    const u64 *live = outline_live(frame->outline, loop == NO_LOOP ? 0 : loop);
    const char *type = method->descriptor->text + 1;
    for (u32 slot = 0, next_parameter = 0; slot < frame->code->local_count; slot++) {
        Kind kind = KIND_VOID;
        Stamp stamp = stamp_any(KIND_REF);
        if (slot == 0 && !(method->access & ACC_STATIC)) {
            kind = KIND_REF;
            stamp = stamp_of_class(method->holder);
            stamp.nonnull = true;
        } else if (slot == next_parameter && *type != ')') {
            kind = kind_of_type(type_of_letter(*type));
            stamp = stamp_declared(method->holder, type);
            type = descriptor_next(type);
        }
        next_parameter += kind_slots(kind);
        if (!bitset_has(live, slot))
            continue;
        if (loop != NO_LOOP && (kind == KIND_VOID || is_assigned(frame->code, slot)))
            add_parameter(builder, slot, outline_local_kind(graph, frame->outline, loop, slot),
                          stamp_any(KIND_REF));
        else if (kind != KIND_VOID)
            add_parameter(builder, slot, kind, stamp);
    }
    u32 locals = frame->code->local_count, operands = loop == NO_LOOP ? 0 : stack_depth(frame->code, loop);
    const u8 *kinds =
        operands ? outline_operand_kinds(graph, frame->outline, frame->outline->span_at[loop]) : NULL;
    if (operands && !kinds)
        graph_abandon(graph, OUTCOME_REFUSED, "the loop is reached only by an unexpected exception");
    for (u32 slot = 0; slot < operands; slot++)
        if (kinds[slot] != KIND_VOID)
            add_parameter(builder, locals + slot, kinds[slot], stamp_any(KIND_REF));
    for (u32 slot = 0; slot < locals + operands; slot++) {
        Node *bits = frame->slots[slot];
        if (bits && kind_of_type(bits->type) != bits->kind)
            frame->slots[slot] = add_unary(graph, IR_BIT_CAST, kind_of_type(bits->type), bits);
    }
}

void build_graph(Graph *graph)
{
    Builder builder = {.graph = graph};
    u32 loop = graph->blob.loop;
    const Outline *outline = builder_outline(&builder, graph->blob.code);
    if (outline->flaw)
        graph_abandon(graph, OUTCOME_REFUSED, outline->flaw);
    builder.peak_frequency = outline->peak_frequency;
    graph->entry = block_new(graph);
    graph->entry->frequency = 1;
    graph_enter(graph, graph->entry);
    Activation frame;
    begin_activation(&builder, &frame, outline);
    add_parameters(&builder, loop);
    if (loop == NO_LOOP) {
        Node *enter = node_new(graph, IR_ENTER, KIND_VOID, 0);
        enter->state = state_of(&builder, &frame, 0, PAUSE_BEFORE);
        reduce(graph, enter);
    }
    read_method(&builder, outline->span_at[loop == NO_LOOP ? 0 : loop]);
    if (!graph->entry->exit)
        graph_abandon(graph, OUTCOME_REFUSED, "the loop is reached only by an unexpected exception");
    graph_reorder(graph);
}
