/* decode.c: lays out a method's instructions. See code.h. */
#include "base/options.h"
#include "base/persistent.h"
#include "interp/decoder.h"
#include "interp/switch_point.h"
#include "link/training.h"
#include "thread/continuation.h"

/* An instruction index that is known only when everything has been laid out. */
typedef struct Patch {
    Target target;
    u32 branch;       /* the instruction whose operand it is, */
    u32 *switch_case; /* unless it is this entry of a Switch */
} Patch;

void decoder_append(Decoder *decoder, Translation translation)
{
    translation.insn.top = (u16)decoder->top;
    translation.origin.bci = (u16)decoder->bci;
    vector_push(&decoder->insns, translation);
    decoder->stack_slots = MAX(decoder->stack_slots, decoder->top);
    decoder->top = depth_after(translation.insn.op, translation.origin, decoder->top);
}

static void append(Decoder *decoder, Translation translation)
{
    if (UNLIKELY(decoder->has_switch_points))
        switch_points_before(decoder, translation);
    if (UNLIKELY(decoder->instrumentation))
        instrument_insn(decoder, translation);
    else
        decoder_append(decoder, translation);
}

static void append_op(Decoder *decoder, Op op, u32 operand)
{
    append(decoder, translation_of(op, operand));
}

static void append_branch(Decoder *decoder, Op op, Target target)
{
    vector_push(&decoder->patches, (Patch){target, decoder->insns.count, NULL});
    append_op(decoder, op, 0);
}

static bool is_synchronized(const Decoder *decoder)
{
    return decoder->method->access & ACC_SYNCHRONIZED && decoder->method->name != SYMBOL("<clinit>");
}

/* The method may overwrite local 0, so the monitor gets a local of its own. */
static void append_lock(Decoder *decoder)
{
    decoder->lock_local = decoder->local_count++;
    if (decoder->method->access & ACC_STATIC)
        append_op(decoder, OP_CONST_OBJECT, low_pointer(&decoder->method->holder->mirror));
    else
        append(decoder, translation_load(TYPE_OBJECT, 0));
    append(decoder, translation_store(TYPE_OBJECT, decoder->lock_local));
    append(decoder, translation_load(TYPE_OBJECT, decoder->lock_local));
    append_op(decoder, OP_MONITORENTER, 0);
}

/* What every way out of the method ends with. */
static void append_epilogue(Decoder *decoder, bool returns)
{
    if (is_synchronized(decoder)) {
        append(decoder, translation_load(TYPE_OBJECT, decoder->lock_local));
        append_op(decoder, OP_MONITOREXIT, 0);
    }
    if (decoder->instrumentation)
        instrument_exit(decoder, returns);
}

static void append_return(Decoder *decoder)
{
    append_epilogue(decoder, true);
    append(decoder, translation_return(decoder->method->result));
}

/* Begins a handler for every exception that leaves the instructions from `start` to `end`. */
static void begin_catch_all(Decoder *decoder, u32 start, u32 end)
{
    vector_push(&decoder->handlers, (Handler){start, end, decoder->insns.count, 0});
    decoder->top = 1;
}

static void append_switch(Decoder *decoder, const Flow *flow, Context *context)
{
    SwitchBytes cases = switch_bytes(&flow->bytecode, decoder->bci);
    Switch *table =
        realm_allocate(decoder->method->holder->realm, sizeof(Switch) + (2 * cases.count + 1) * sizeof(u32));
    table->count = cases.count;
    table->keys = (i32 *)&table->targets[cases.count + 1];
    for (u32 index = 0; index <= cases.count; index++) {
        if (index < cases.count)
            table->keys[index] = switch_bytes_key(&cases, index);
        Target target = flow_target(context, decoder->bci + (u32)switch_bytes_offset(&cases, index));
        vector_push(&decoder->patches, (Patch){target, 0, &table->targets[index]});
    }
    table->dense = cases.count && (i64)table->keys[cases.count - 1] - table->keys[0] == cases.count - 1;
    append_op(decoder, OP_SWITCH, low_pointer(table));
}

static void append_bytecode(Decoder *decoder, Flow *flow, Context *context)
{
    u32 bci = decoder->bci;
    Translation translation = flow->translations[bci];
    u32 op = translation.insn.op;
    if (op == OP_JSR || op == OP_RET) {
        if (op == OP_JSR) /* the return address, which nothing reads */
            append(decoder, (Translation){{.op = OP_CONST, .aux = TYPE_INT}, {.result = TYPE_INT}});
        append_branch(decoder, OP_GOTO, flow_subroutine_target(flow, context, bci));
        return;
    }
    if (op == OP_IMPOSSIBLE_CALL) {
        decoder_append(decoder, translation_call(OP_UNRESOLVED, translation.insn.operand, 0, TYPE_OBJECT));
        append_op(decoder, OP_ATHROW, 0); /* never runs, but ends the path */
        return;
    }
    if (op_is_branch(op))
        append_branch(decoder, op, flow_target(context, translation.insn.operand));
    else if (op == OP_SWITCH)
        append_switch(decoder, flow, context);
    else if (op == OP_RETURN || op == OP_RETURN_VALUE)
        append_return(decoder);
    else
        append(decoder, translation);

    if (context->caller && op_falls_through(op)) {
        Target next = flow_target(context, bci + bytecode_length(&flow->bytecode, bci));
        if (next.context != context)
            append_branch(decoder, OP_GOTO, next);
    }
}

static u32 index_of(Target target)
{
    return target.context->places[target.bci].index;
}

static void link_targets(Decoder *decoder, const Flow *flow)
{
    VECTOR_FOR_EACH (patch, &decoder->patches) {
        if (patch->switch_case)
            *patch->switch_case = index_of(patch->target);
        else
            decoder->insns.items[patch->branch].insn.operand = index_of(patch->target) - patch->branch;
    }
    for (Context *context = flow->contexts; context; context = context->next) {
        for (u32 index = 0; index < flow->bytecode.handler_count; index++) {
            HandlerBytes bytes = handler_bytes(&flow->bytecode, index);
            Handler handler = {context->places[bytes.start].index, context->places[bytes.end].index,
                               index_of(flow_target(context, bytes.target)), bytes.class_index};
            if (handler.start < handler.end)
                vector_push(&decoder->handlers, handler);
        }
    }
}

static void append_bytecodes(Decoder *decoder)
{
    Flow flow = {.method = decoder->method,
                 .bytecode = bytecode_at(decoder->method->file, decoder->code_attribute)};
    if (flow_analyze(&flow)) {
        for (Context *context = flow.contexts; context; context = context->next) {
            for (u32 bci = 0; bci <= flow.bytecode.length; bci++) {
                Place *place = &context->places[bci];
                place->index = decoder->insns.count;
                if (!place->depth)
                    continue;
                decoder->bci = bci;
                decoder->top = place->depth - 1;
                if (place->loop)
                    append_op(decoder, OP_LOOP, 0);
                append_bytecode(decoder, &flow, context);
            }
        }
        link_targets(decoder, &flow);
    } else {
        append_op(decoder, OP_THROW_ABSTRACT, 0);
    }
    arena_free(&flow.arena);
}

static void append_forwarding_call(Decoder *decoder, Op op, u32 operand)
{
    const Method *method = decoder->method;
    if (!(method->access & ACC_STATIC))
        append(decoder, translation_load(TYPE_OBJECT, 0));
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type))
        append(decoder, translation_load(type_of_letter(*type), decoder->top));
    append(decoder, translation_call(op, operand, method->argument_slots, method->result));
}

/* See BUILTIN_PRELUDE. */
static void append_prelude(Decoder *decoder)
{
    u32 result = decoder->local_count++;
    append_forwarding_call(decoder, OP_UNRESOLVED, CALL_OF_JAVA_BUILTIN);
    append(decoder, translation_store(TYPE_INT, result));
    append(decoder, translation_load(TYPE_INT, result));
    append_op(decoder, OP_IFLT, 0);
    u32 branch = decoder->insns.count - 1;
    append(decoder, translation_load(TYPE_INT, result));
    append_return(decoder);
    decoder->insns.items[branch].insn.operand = decoder->insns.count - branch;
}

/* enterSpecial(continuation, isContinue, isVirtualThread). The builtin mounts the continuation, and thaws
 * its frames if it has any. Whichever of the two calls they lie on, a yield returns from that call. */
static void append_enter_special(Decoder *decoder)
{
    Method *enter = known_methods[KNOWN_Continuation_enter];
    decoder->local_count += sizeof(ContinuationEntry) / sizeof(Slot);
    append(decoder, translation_call(OP_CALL_BUILTIN, 0, 0, TYPE_VOID));
    append(decoder, translation_load(TYPE_INT, 1));
    append_op(decoder, OP_IFNE, 4);
    append(decoder, translation_load(TYPE_OBJECT, 0));
    append(decoder, translation_load(TYPE_INT, 1));
    append(decoder, translation_call(OP_INVOKE_STATIC, low_pointer(enter), 2, TYPE_VOID));
    u32 end = decoder->insns.count;
    append_op(decoder, OP_EXIT_CONTINUATION, 0);
    append_return(decoder);
    begin_catch_all(decoder, 0, end);
    append_op(decoder, OP_EXIT_CONTINUATION, 0);
    append_op(decoder, OP_ATHROW, 0);
}

static bool is_method(const Method *method, KnownClass holder, const Symbol *name)
{
    return method->holder == known_classes[holder] && method->name == name;
}

static void append_body_without_bytecode(Decoder *decoder)
{
    Method *method = decoder->method;
    if (method->access & ACC_ABSTRACT) {
        append_op(decoder, OP_THROW_ABSTRACT, 0);
        return;
    }
    if (is_method(method, KNOWN_Continuation, SYMBOL("enterSpecial"))) {
        append_enter_special(decoder);
        return;
    }
    if (is_method(method, KNOWN_Object, SYMBOL("<init>")))
        append_forwarding_call(decoder, OP_OBJECT_INIT, 0);
    else if (is_method(method, KNOWN_WeftRuntime, SYMBOL("runInitializer")))
        append_op(decoder, OP_INVOKE_INITIALIZER, 0);
    else if (method->polymorphic > POLYMORPHIC_GENERIC && method->polymorphic != POLYMORPHIC_LINK_TO_NATIVE)
        append_forwarding_call(decoder, OP_INVOKE_POLYMORPHIC, low_pointer(method));
    else if (decoder->builtin && decoder->builtin->kind == BUILTIN_IN_JAVA)
        append_forwarding_call(decoder, OP_UNRESOLVED, CALL_OF_JAVA_BUILTIN);
    else
        append(decoder,
               translation_call(decoder->builtin ? OP_CALL_BUILTIN : OP_CALL_NATIVE, 0, 0, method->result));
    append_return(decoder);
}

i32 code_initial_budget(void)
{
    return (i32)MIN(options.BaselineThreshold * CALL_COST - 1, INT32_MAX);
}

static Code *build(const Decoder *decoder)
{
    u32 count = decoder->insns.count, handler_count = decoder->handlers.count;
    Code *code = realm_allocate_in(decoder->method->holder->realm, SECTION_CODE,
                                   sizeof(Code) + count * (sizeof(Insn) + sizeof(Origin)) +
                                       handler_count * sizeof(Handler));
    /* One spare slot takes an appendix, or the result that a void call does not have. */
    u32 stack_slots = decoder->stack_slots + 1;
    *code = (Code){
        .method = decoder->method,
        .file = decoder->method->file,
        .builtin = decoder->builtin,
        .code_attribute = decoder->code_attribute,
        .insn_count = count,
        .handler_count = handler_count,
        .local_count = decoder->local_count,
        .stack_slots = stack_slots,
        .frame_slots = 1 + decoder->local_count + stack_slots + options.PreserveFramePointer,
        .origins = (Origin *)&code->insns[count],
        .budget = code_initial_budget(),
    };
    code->handlers = (Handler *)&code->origins[count];
    for (u32 index = 0; index < count; index++) {
        code->insns[index] = decoder->insns.items[index].insn;
        code->origins[index] = decoder->insns.items[index].origin;
    }
    for (u32 index = 0; index < handler_count; index++)
        code->handlers[index] = decoder->handlers.items[index];
    return code;
}

Code *code_decode(Method *method)
{
    training_note_method(method);
    Decoder decoder = {.method = method, .local_count = method->argument_slots};
    if ((method->access & ACC_NATIVE || method->intrinsic_candidate) &&
        (!options.DetectRaces || instrument_allows_builtin(method)))
        decoder.builtin = builtin_find(method);
    if (options.ControlSchedule)
        decoder.builtin = schedule_builtin(method) ?: decoder.builtin;
    bool has_prelude = decoder.builtin && decoder.builtin->kind == BUILTIN_PRELUDE;
    if (method->code_attribute && (!decoder.builtin || has_prelude) &&
        !is_method(method, KNOWN_Object, SYMBOL("<init>"))) {
        decoder.code_attribute = method->code_attribute;
        decoder.local_count = bytecode_at(method->file, method->code_attribute).max_locals;
    }

    /* The frame of enterSpecial has a fixed shape. */
    if (options.DetectRaces && !is_method(method, KNOWN_Continuation, SYMBOL("enterSpecial")))
        instrument_entry(&decoder);
    if (options.ControlSchedule)
        switch_points_at_entry(&decoder);
    if (has_prelude)
        append_prelude(&decoder);
    if (is_synchronized(&decoder))
        append_lock(&decoder);
    u32 body = decoder.insns.count;
    if (decoder.code_attribute)
        append_bytecodes(&decoder);
    else
        append_body_without_bytecode(&decoder);
    if (is_synchronized(&decoder) || (decoder.instrumentation && instrument_has_exit(&decoder))) {
        begin_catch_all(&decoder, body, decoder.insns.count);
        append_epilogue(&decoder, false);
        append_op(&decoder, OP_ATHROW, 0);
    }

    Code *code = build(&decoder);
    vector_free(&decoder.insns);
    vector_free(&decoder.handlers);
    vector_free(&decoder.patches);
    free(decoder.instrumentation);
    Code *rival = compare_and_exchange(&method->code, NULL, code);
    return rival ? rival : code;
}
