/* build_check.c: checks and exceptions.
 *
 * A check is a guard until it has failed once; from then on it is a branch to a call that throws. A call has
 * no exceptional edge until an exception has left it: the runtime pops the frame, or deoptimises it if a
 * handler might apply. An exception that is thrown within the compilation jumps to its handler. */
#include "jit/opt/builder.h"

static const float THROW_CHANCE = 1e-3f;

bool may_guess(const Builder *builder, TrapReason reason)
{
    return may_guess_at(builder->graph, builder->frame->code, builder->frame->insn, reason);
}

void build_trap(Builder *builder, TrapReason reason, State *state)
{
    Node *trap = node_new(builder->graph, IR_TRAP, KIND_VOID, 0);
    trap->reason = reason;
    trap->state = state;
    reduce_dead_end(builder->graph, trap);
}

void build_guard(Builder *builder, Test test, TrapReason reason)
{
    if (test_decide(builder->graph, &test) != ANSWER_YES)
        add_guard(builder->graph, test, reason, state_before(builder));
}

static const Class *thrown_by(RuntimeCall thrower)
{
    switch (thrower) {
    case RUNTIME_THROW_NULL_POINTER: return known_classes[KNOWN_NullPointerException];
    case RUNTIME_THROW_ARRAY_INDEX: return known_classes[KNOWN_ArrayIndexOutOfBoundsException];
    case RUNTIME_THROW_DIVIDE_BY_ZERO: return known_classes[KNOWN_ArithmeticException];
    case RUNTIME_THROW_CLASS_CAST: return known_classes[KNOWN_ClassCastException];
    default: return NULL;
    }
}

static bool ignores_exception(const Activation *frame, const Handler *handler)
{
    Insn first = insn_load(&frame->code->insns[handler->target]);
    return first.op == OP_STORE &&
           !bitset_has(outline_live(frame->outline, handler->target + 1), first.operand);
}

/* Jumps to the handler without making an exception, if the first thing that it does is to forget it. */
static bool skip_exception(Builder *builder, const Class *thrown)
{
    for (Activation *frame = builder->frame; frame && thrown; frame = frame->locks ? NULL : frame->caller) {
        Code *code = frame->code;
        for (const Handler *handler = code->handlers; handler < code->handlers + code->handler_count;
             handler++) {
            if (!handler_covers(handler, frame->insn))
                continue;
            const Class *caught =
                handler->class_index ? peek_class(code->file, handler->class_index) : thrown;
            if (caught && !class_is_subtype((Class *)thrown, caught))
                continue;
            Span *target = outline_handler(frame->span, handler);
            if (!caught || !target || !ignores_exception(frame, handler))
                return false;
            build_jump(builder, frame, target, 1)->slots[code->local_count] = builder->graph->null;
            return true;
        }
    }
    return false;
}

void build_check(Builder *builder, Test test, TrapReason reason, RuntimeCall thrower, Node *first,
                 Node *second)
{
    Graph *graph = builder->graph;
    if (may_guess(builder, reason)) {
        build_guard(builder, test, reason);
        return;
    }
    Block *passed = build_fork(builder, test_negated(test), THROW_CHANCE);
    if (is_reachable(builder) && !skip_exception(builder, thrown_by(thrower))) {
        /* The runtime is told the class of an object. */
        if (first && first->kind == KIND_REF)
            first = add_unary(graph, IR_CLASS_OF, KIND_INT, first);
        Node *call = node_with_inputs(graph, IR_CALL_RUNTIME, KIND_VOID, !!first + !!second,
                                      (Node *[]){first, second});
        call->value = thrower;
        build_call_site(builder, call, PAUSE_THROWING);
        reduce_dead_end(graph, node_new(graph, IR_UNREACHABLE, KIND_VOID, 0));
    }
    graph_move_to(graph, passed);
}

void build_null_check(Builder *builder, Node *object)
{
    if (!stamp_at(builder->graph, object).nonnull)
        build_check(builder, test_nonnull(builder->graph, object), TRAP_NULL_CHECK,
                    RUNTIME_THROW_NULL_POINTER, NULL, NULL);
}

void build_index_check(Builder *builder, Node *array, Node *index)
{
    build_null_check(builder, array);
    Node *length = add_unary(builder->graph, IR_LENGTH, KIND_INT, array);
    build_check(builder, (Test){index, REL_BELOW, length}, TRAP_RANGE_CHECK, RUNTIME_THROW_ARRAY_INDEX, index,
                length);
}

void build_divisor_check(Builder *builder, Node *divisor)
{
    build_check(builder, (Test){divisor, REL_NE, constant_of(builder->graph, divisor->kind, 0)},
                TRAP_ARITHMETIC, RUNTIME_THROW_DIVIDE_BY_ZERO, NULL, NULL);
}

static bool has_handler(const Activation *frame)
{
    for (; frame; frame = frame->caller)
        for (u32 i = 0; i < frame->code->handler_count; i++)
            if (handler_covers(&frame->code->handlers[i], frame->insn))
                return true;
    return false;
}

Node *build_call_site(Builder *builder, Node *call, Pause pause)
{
    Graph *graph = builder->graph;
    call->state = state_of(builder, builder->frame, builder->frame->insn, pause);
    reduce(graph, call);
    bool always = pause == PAUSE_THROWING;
    if (!is_reachable(builder) || (!always && may_guess(builder, TRAP_EXCEPTION)) ||
        !has_handler(builder->frame))
        return call;

    Block *from = graph->block, *next = block_new(graph), *pad = block_new(graph);
    float chance = always ? 1 - THROW_CHANCE : THROW_CHANCE;
    block_end(graph, from, node_new(graph, IR_CATCH, KIND_VOID, 0), 2);
    block_link(graph, from, 0, next, 1 - chance);
    block_link(graph, from, 1, pad, chance);
    next->frequency = from->frequency * (1 - chance);
    pad->frequency = from->frequency * chance;
    graph_enter(graph, pad);
    Node *caught = node_new(graph, IR_CAUGHT, KIND_REF, 0);
    caught->stamp = (Stamp){.cls = known_classes[KNOWN_Throwable], .nonnull = true};
    build_throw(builder, reduce(graph, caught));
    graph_enter(graph, next);
    return call;
}

Node *build_runtime_call(Builder *builder, RuntimeCall function, Kind kind, u32 count, Node *const *arguments)
{
    Node *call = node_with_inputs(builder->graph, IR_CALL_RUNTIME, kind, count, arguments);
    call->value = function;
    return build_call_site(builder, call, PAUSE_IN_CALL);
}

/* False if the interpreter must look for the handler. */
static bool try_handlers(Builder *builder, Activation *frame, Node *exception)
{
    Graph *graph = builder->graph;
    Code *code = frame->code;
    for (const Handler *handler = code->handlers; handler < code->handlers + code->handler_count; handler++) {
        if (!handler_covers(handler, frame->insn) || !is_reachable(builder))
            continue;
        Span *target = outline_handler(frame->span, handler);
        Class *caught =
            handler->class_index ? peek_class(code->file, handler->class_index) : known_classes[KNOWN_Object];
        if (!target || !caught)
            return false;
        Block *missed =
            build_fork(builder, (Test){exception, REL_INSTANCE_OF, class_constant(graph, caught)}, 0.9f);
        build_jump(builder, frame, target, 1)->slots[code->local_count] = exception;
        graph_move_to(graph, missed);
    }
    return !frame->locks;
}

void build_throw(Builder *builder, Node *exception)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    while (frame && try_handlers(builder, frame, exception))
        frame = frame->caller;
    Node *exit = NODE(graph, frame ? IR_THROW : IR_UNWIND, KIND_VOID, exception);
    exit->state = frame ? state_of(builder, frame, frame->insn, PAUSE_THROWING) : NULL;
    reduce_dead_end(graph, exit);
}
