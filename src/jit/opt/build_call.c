/* build_call.c: finding what a call runs, and deciding whether to inline it. */
#include "base/options.h"
#include "classfile/compile_commands.h"
#include "interp/probe.h"
#include "jit/opt/builder.h"
#include "link/foreign.h"
#include "link/vtable.h"

/* Sizes count the instructions that the profile has seen run. */
enum {
    TRIVIAL_SIZE = 10,
    SMALL_SIZE = 35,
    HOT_SIZE = 220,
    LARGE_CODE_BYTES = 2400, /* of a callee that has been optimised already */
    MAX_DEPTH = 15,
    MAX_FORCED_DEPTH = 80,
    MAX_RECURSION = 2,
    INSN_BUDGET = 4000, /* read in one compilation, after which only trivial and forced methods are inlined */
    FORCED_INSN_BUDGET = 30000,
    MAX_REBUILT_SLOTS = 3000,
};

/* Runs of a call for each run of the compiled method. */
static const float COLD_FREQUENCY = 0.01f, HOT_FREQUENCY = 0.2f;
/* A receiver's class is tested for if it has this share of a call that has seen too many to list. */
static const float COMMON_RECEIVER_SHARE = 0.3f;

static Node *call_with_slots(Builder *builder, Node *target, const Method *method, u32 slots,
                             Node **arguments)
{
    Node *call = node_new(builder->graph, IR_CALL, kind_of_type(method->result), slots + 1);
    call->inputs[0] = target;
    call->input_count = 1;
    for (u32 slot = 0; slot < slots; slot += kind_slots(arguments[slot]->kind))
        call->inputs[call->input_count++] = arguments[slot];
    if (call->kind != KIND_VOID)
        call->stamp = stamp_declared(method->holder, descriptor_result(method->descriptor));
    build_call_site(builder, call, PAUSE_IN_CALL);
    return call->kind == KIND_VOID ? NULL : call;
}

static Node *call_through(Builder *builder, Node *target, const Method *method, Node **arguments)
{
    return call_with_slots(builder, target, method, method->argument_slots, arguments);
}

static Node *build_plain_call(Builder *builder, Method *method, Node **arguments)
{
    return call_through(builder, method_constant(builder->graph, method), method, arguments);
}

static u32 recursion_depth(const Builder *builder, const Code *code)
{
    u32 depth = 0;
    for (const Activation *frame = builder->frame; frame; frame = frame->caller)
        depth += frame->code == code;
    return depth;
}

/* Hidden frames, such as those of lambdas, cost nothing once inlined. */
static u32 visible_depth(const Builder *builder)
{
    u32 depth = 0;
    for (const Activation *frame = builder->frame; frame; frame = frame->caller)
        depth += !frame->code->method->hidden && !frame->code->method->force_inline;
    return depth;
}

static bool has_large_code(const Code *code)
{
    const Profile *profile = load_acquire(&code->profile);
    return profile && load_relaxed(&profile->optimized_size) > LARGE_CODE_BYTES;
}

/* Whether the callee is given a lambda, or a concatenation's text, which its own code cannot know. */
static bool is_specialized(const Method *method, Node **arguments)
{
    for (u32 slot = !(method->access & ACC_STATIC); slot < method->argument_slots;
         slot += kind_slots(arguments[slot]->kind)) {
        Stamp stamp = arguments[slot]->stamp;
        if (arguments[slot]->kind == KIND_REF && stamp.exact &&
            (stamp.cls->hidden || stamp.cls == known_classes[KNOWN_WeftConcat]))
            return true;
    }
    return false;
}

static u32 size_limit(const Builder *builder, const Code *code, Node **arguments)
{
    float frequency = builder->graph->block->frequency;
    const Profile *profile = load_acquire(&code->profile);
    if (builder->insns_read > INSN_BUDGET || frequency < COLD_FREQUENCY ||
        visible_depth(builder) > MAX_DEPTH ||
        (has_large_code(code) && !is_specialized(code->method, arguments)))
        return TRIVIAL_SIZE;
    /* The second half of the budget is kept for the method's hottest loops. */
    bool is_hot = frequency >= HOT_FREQUENCY && (builder->insns_read < INSN_BUDGET / 2 ||
                                                 frequency >= COLD_FREQUENCY * builder->peak_frequency);
    return is_hot && profile && load_relaxed(&profile->calls) ? HOT_SIZE : SMALL_SIZE;
}

/* Whether the method has an instruction that compiled code has tried in vain to have resolved. */
static bool stays_unresolved(Code *code)
{
    const Profile *profile = load_acquire(&code->profile);
    for (u32 index = 0; profile && index < code->insn_count; index++)
        if (has_trapped(profile, index, TRAP_UNRESOLVED) && code_peek(code, index).op == OP_UNRESOLVED)
            return true;
    return false;
}

/* NULL if the method is to be called. */
static const Outline *outline_to_inline(Builder *builder, Method *method, Node **arguments)
{
    enum { UNSEEN_FACTOR = 4 };
    const Activation *frame = builder->frame;
    bool forced = method->force_inline || method->lambda_form;
    if (!method->code_attribute || method->dont_inline || method->changes_current_thread ||
        method_is_commanded(method, COMMAND_DONT_INLINE | COMMAND_EXCLUDE) ||
        frame->depth >= MAX_FORCED_DEPTH || builder->insns_read > FORCED_INSN_BUDGET)
        return NULL;
    Code *code = load_acquire(&method->code);
    if (!code && (!forced || load_acquire(&method->holder->state) < CLASS_INITIALIZING))
        return NULL;
    code = method_code(method);
    u32 limit = forced ? FORCED_INSN_BUDGET : size_limit(builder, code, arguments);
    if (options.DetectRaces)
        limit *= PROBE_GROWTH;
    if ((code->builtin && code->builtin->kind != BUILTIN_IN_JAVA) ||
        code->insn_count > UNSEEN_FACTOR * limit ||
        frame->frame_slots + code->frame_slots > MAX_REBUILT_SLOTS ||
        (!method->hidden &&
         recursion_depth(builder, code) >= MAX_RECURSION + (u32)(forced || code->insn_count <= SMALL_SIZE)) ||
        stays_unresolved(code))
        return NULL;
    const Outline *outline = builder_outline(builder, code);
    return !outline->flaw && outline->reached_size <= limit ? outline : NULL;
}

/* Tries it as a leaf first. */
static Node *call_bulk_builtin(Builder *builder, Method *method, BuiltinFunction *function, Node **arguments)
{
    Graph *graph = builder->graph;
    bool gives_object = method->result == TYPE_OBJECT;
    Node *slot = build_leaf_call(builder, function, gives_object ? KIND_REF : KIND_LONG,
                                 method->argument_slots, arguments);
    if (gives_object)
        slot->stamp = stamp_declared(method->holder, descriptor_result(method->descriptor));
    Node *refusal = gives_object ? graph->null : constant_of(graph, KIND_LONG, BUILTIN_DECLINED);
    Block *declined = build_fork(builder, (Test){slot, REL_NE, refusal}, 0.99f);
    Edge *results = NULL;
    join_add(builder, &results,
             gives_object                  ? slot
             : method->result == TYPE_VOID ? NULL
                                           : add_convert(graph, KIND_INT, slot));
    graph_move_to(graph, declined);
    join_add(builder, &results, build_plain_call(builder, method, arguments));
    return build_join(builder, results);
}

Node *build_method_call(Builder *builder, Method *method, Node **arguments)
{
    const Code *code = load_acquire(&method->code);
    bool has_more_to_do =
        method->access & ACC_SYNCHRONIZED || (options.DetectRaces && probe_has_hook(method));
    const Builtin *builtin = code && !has_more_to_do ? code->builtin : NULL;
    if (builtin && builtin->kind == BUILTIN_BULK)
        return call_bulk_builtin(builder, method, builtin->function, arguments);
    if (!builtin || builtin->kind != BUILTIN_LEAF)
        return build_plain_call(builder, method, arguments);
    if (builtin->function == builtin_do_nothing && method->result == TYPE_VOID)
        return NULL;
    Node *result = build_leaf_call(builder, builtin->function, kind_of_type(method->result),
                                   method->argument_slots, arguments);
    if (method->result == TYPE_VOID)
        return NULL;
    result->stamp = stamp_declared(method->holder, descriptor_result(method->descriptor));
    return result;
}

/* The checkers must see the call of the native method. */
static Node *call_foreign(Builder *builder, Method *method, Node **arguments)
{
    const Node *entry_point = arguments[method->argument_slots - 1];
    if (entry_point->op != IR_OBJECT || options.DetectRaces || options.ControlSchedule)
        return build_method_call(builder, method, arguments);
    /* The constant's handle keeps the signature until the compilation ends. */
    const ForeignSignature *signature = foreign_signature_of(handle_get(entry_point->handle));
    Node *call = node_new(builder->graph, signature->is_critical ? IR_CALL_CRITICAL : IR_CALL_FOREIGN,
                          kind_of_type(method->result), signature->count);
    call->signature = signature;
    for (u32 input = 0; input < signature->count; arguments += kind_slots(call->inputs[input++]->kind))
        call->inputs[input] = *arguments;
    if (signature->is_critical)
        reduce(builder->graph, call);
    else
        build_call_site(builder, call, PAUSE_IN_CALL);
    return call->kind == KIND_VOID ? NULL : call;
}

static bool swallow_arguments(Builder *builder, Method *method, Node **arguments)
{
    if (!method_is_commanded(method, COMMAND_BLACKHOLE) || !(method->access & ACC_STATIC) ||
        !method->code_attribute || *bytecode_at(method->file, method->code_attribute).start != BC_RETURN)
        return false;
    for (u32 slot = 0; slot < method->argument_slots; slot++)
        if (arguments[slot])
            reduce(builder->graph, NODE(builder->graph, IR_ESCAPE, KIND_VOID, arguments[slot]));
    return true;
}

static Node *invoke(Builder *builder, Method *method, Node **arguments)
{
    Node *result = NULL;
    if (!is_reachable(builder) || build_intrinsic(builder, method, arguments, &result) ||
        swallow_arguments(builder, method, arguments))
        return result;
    if (method->polymorphic == POLYMORPHIC_LINK_TO_NATIVE)
        return call_foreign(builder, method, arguments);
    const Outline *outline = outline_to_inline(builder, method, arguments);
    return outline ? build_inlined(builder, outline, arguments)
                   : build_method_call(builder, method, arguments);
}

/* What a virtual or interface call runs on an instance of exactly that class; NULL if it throws. */
static Method *selected_by(Class *cls, Method *method)
{
    if (class_is_interface(cls) || !class_is_subtype(cls, method->holder))
        return NULL;
    Method *selected = class_is_interface(method->holder) ? peek_interface_method(cls, method)
                                                          : vtable_entry(cls, method->vtable_index);
    return selected && !(selected->access & ACC_ABSTRACT) ? selected : NULL;
}

static bool is_not_overridden(const void *method, const void *unused)
{
    return !((const Method *)method)->overridden;
}

/* The only method that the call can run on such a receiver, or NULL. */
static Method *only_target(Builder *builder, Stamp receiver, Method *method)
{
    bool is_specific =
        receiver.cls && !class_is_interface(receiver.cls) && class_is_subtype(receiver.cls, method->holder);
    Method *selected = selected_by(is_specific ? receiver.cls : method->holder, method);
    if (!selected || (is_specific && receiver.exact) || selected->access & ACC_FINAL)
        return selected;
    if (load_relaxed(&selected->overridden))
        return NULL;
    blob_assume(&builder->graph->blob, selected, is_not_overridden, NULL);
    return selected;
}

static Node *select_target(Builder *builder, Method *method, Node *receiver)
{
    Graph *graph = builder->graph;
    Node *cls = add_unary(graph, IR_CLASS_OF, KIND_INT, receiver), *target;
    if (class_is_interface(method->holder)) {
        blob_use_class(&graph->blob, method->holder);
        target = NODE(graph, IR_FIND_METHOD, KIND_INT, cls);
        target->method = method;
        target->state = state_before(builder);
        target = reduce(graph, target);
    } else {
        target = add_metadata(graph, TYPE_INT, cls,
                              offsetof(Class, vtable) + (size_t)method->vtable_index * sizeof(LowPointer));
    }
    return target;
}

static Node *dispatch(Builder *builder, Method *method, Node **arguments)
{
    return call_through(builder, select_target(builder, method, arguments[0]), method, arguments);
}

typedef struct Receiver {
    Class *cls;
    Method *target;
    float count;
} Receiver;

typedef struct Receivers {
    Receiver rows[PROFILED_TYPES]; /* commonest first */
    u32 count;
    float total;
    bool complete; /* no other has been seen */
} Receivers;

/* A profile is shared by all the callers of its method: the stamp rules out what belongs to others. */
static Receivers profiled_receivers(const Builder *builder, Stamp stamp, Method *method)
{
    TypeProfile seen = *type_profile(builder->frame->outline->profile, builder->frame->insn);
    Receivers receivers = {.total = (float)seen.others, .complete = !seen.others};
    for (u32 i = 0; i < PROFILED_TYPES; i++) {
        Class *cls = low_address(seen.rows[i].cls);
        if (!cls || (stamp.cls && !class_is_subtype(cls, stamp.cls)))
            continue;
        Receiver row = {cls, selected_by(cls, method), (float)seen.rows[i].count + 1};
        receivers.total += row.count;
        receivers.complete &= row.target != NULL;
        if (!row.target)
            continue;
        u32 at = receivers.count++;
        for (; at && receivers.rows[at - 1].count < row.count; at--)
            receivers.rows[at] = receivers.rows[at - 1];
        receivers.rows[at] = row;
    }
    return receivers;
}

static bool share_one_target(const Receivers *receivers)
{
    for (u32 i = 1; i < receivers->count; i++)
        if (receivers->rows[i].target != receivers->rows[0].target)
            return false;
    return receivers->count == PROFILED_TYPES;
}

/* Where many classes inherit one method, it is the method that is tested for. */
static Node *invoke_inherited(Builder *builder, Method *method, Method *usual, Node **arguments)
{
    Graph *graph = builder->graph;
    Node *target = select_target(builder, method, arguments[0]);
    Test is_usual = {target, REL_EQ, method_constant(graph, usual)};
    Edge *results = NULL;
    Block *unusual = build_fork(builder, is_usual, 0.9f);
    learn_stamp(graph, arguments[0], stamp_of_class(usual->holder));
    join_add(builder, &results, invoke(builder, usual, arguments));
    graph_move_to(graph, unusual);
    if (is_reachable(builder))
        join_add(builder, &results, call_through(builder, target, method, arguments));
    return build_join(builder, results);
}

static Node *invoke_by_profile(Builder *builder, Method *method, Node **arguments)
{
    Graph *graph = builder->graph;
    Receivers receivers = profiled_receivers(builder, stamp_at(graph, arguments[0]), method);
    if (receivers.total == 0 && may_guess(builder, TRAP_UNREACHED)) {
        build_trap(builder, TRAP_UNREACHED, state_before(builder));
        return NULL;
    }
    if (!receivers.complete && share_one_target(&receivers))
        return invoke_inherited(builder, method, receivers.rows[0].target, arguments);
    bool closed = receivers.complete && may_guess(builder, TRAP_TYPE_GUESS);
    Node *cls = add_unary(graph, IR_CLASS_OF, KIND_INT, arguments[0]);
    Edge *results = NULL;
    float remaining = receivers.total;
    for (u32 i = 0; i < receivers.count && is_reachable(builder); i++) {
        Receiver row = receivers.rows[i];
        Test test = {cls, REL_EQ, class_constant(graph, row.cls)};
        if (closed && i + 1 == receivers.count) {
            build_guard(builder, test, TRAP_TYPE_GUESS);
            join_add(builder, &results, invoke(builder, row.target, arguments));
        } else if (receivers.complete || row.count >= COMMON_RECEIVER_SHARE * receivers.total) {
            Block *other = build_fork(builder, test, row.count / (remaining + 1));
            join_add(builder, &results, invoke(builder, row.target, arguments));
            graph_move_to(graph, other);
            remaining -= row.count;
        }
    }
    if (remaining < receivers.total)
        build_checkpoint(builder, builder->frame->insn, remaining / receivers.total);
    if (is_reachable(builder))
        join_add(builder, &results, dispatch(builder, method, arguments));
    return build_join(builder, results);
}

static Node *invoke_virtual(Builder *builder, Method *method, Node **arguments, bool profiled)
{
    Method *target = only_target(builder, stamp_at(builder->graph, arguments[0]), method);
    if (target)
        return invoke(builder, target, arguments);
    if (profiled && builder->frame->outline->profile)
        return invoke_by_profile(builder, method, arguments);
    return dispatch(builder, method, arguments);
}

/* Lambda forms pass everything as an Object, and have made sure of the types. */
static void learn_parameter_types(Graph *graph, const Method *method, Node **arguments)
{
    if (!(method->access & ACC_STATIC) && !class_is_interface(method->holder))
        learn_stamp(graph, arguments[0], stamp_of_class(method->holder));
    arguments += !(method->access & ACC_STATIC);
    for (const char *type = method->descriptor->text + 1; *type != ')'; type = descriptor_next(type)) {
        if ((*arguments)->kind == KIND_REF)
            learn_stamp(graph, *arguments, stamp_declared(method->holder, type));
        arguments += kind_slots((*arguments)->kind);
    }
}

static Node *follow(Graph *graph, Node *object, u32 offset, BasicType type)
{
    return add_load(graph, (Address){object, graph->zero, 0, offset, type, ALIAS_ANY, .unchecked = true});
}

/* For a handle or member that is no constant: as method_handle_entry and member_name_method. */
static Node *call_unknown(Builder *builder, Method *method, Node **arguments, Node *selector)
{
    Graph *graph = builder->graph;
    Polymorphic kind = method->polymorphic;
    if (kind == POLYMORPHIC_LINK_TO_VIRTUAL || kind == POLYMORPHIC_LINK_TO_INTERFACE)
        return build_plain_call(builder, method, arguments);
    bool is_handle = kind == POLYMORPHIC_INVOKE_BASIC;
    if (is_handle) {
        Node *form = follow(graph, selector, offsets.MethodHandle_form, TYPE_OBJECT);
        selector = follow(graph, form, offsets.LambdaForm_vmentry, TYPE_OBJECT);
    }
    Node *resolved = follow(graph, selector, offsets.MemberName_method, TYPE_OBJECT);
    Node *target = follow(graph, resolved, offsets.ResolvedMethodName_vm_method, TYPE_INT);
    return call_with_slots(builder, target, method, method->argument_slots - !is_handle, arguments);
}

static Node *invoke_polymorphic(Builder *builder, Method *method, Node **arguments)
{
    Polymorphic kind = method->polymorphic;
    if (kind != POLYMORPHIC_LINK_TO_STATIC)
        build_null_check(builder, arguments[0]);
    Node *selector = arguments[kind == POLYMORPHIC_INVOKE_BASIC ? 0 : method->argument_slots - 1];
    if (!is_reachable(builder) || !offsets.LambdaForm_vmentry || !offsets.ResolvedMethodName_vm_method)
        return build_plain_call(builder, method, arguments);
    if (selector->op != IR_OBJECT)
        return call_unknown(builder, method, arguments, selector);
    const Object *object = handle_get(selector->handle);
    bool is_handle = kind == POLYMORPHIC_INVOKE_BASIC;
    if (!is_instance(object, known_classes[is_handle ? KNOWN_MethodHandle : KNOWN_MemberName]))
        return build_plain_call(builder, method, arguments);

    Method *target = is_handle ? method_handle_entry(object) : member_name_method(object);
    if (target->argument_slots != method->argument_slots - !is_handle ||
        kind_of_type(target->result) != kind_of_type(method->result))
        return build_plain_call(builder, method, arguments);
    if (is_handle)
        return invoke(builder, target, arguments);
    learn_parameter_types(builder->graph, target, arguments);
    if (kind == POLYMORPHIC_LINK_TO_STATIC || kind == POLYMORPHIC_LINK_TO_SPECIAL)
        return invoke(builder, target, arguments);
    i32 index = FIELD_AT(i32, object, offsets.MemberName_vm_index);
    if (kind == POLYMORPHIC_LINK_TO_VIRTUAL && index == NO_VTABLE_INDEX)
        return invoke(builder, target, arguments);
    bool selects_alike = kind == POLYMORPHIC_LINK_TO_VIRTUAL
                             ? index == target->vtable_index
                             : class_is_interface(target->holder) && target->overridden;
    return selects_alike ? invoke_virtual(builder, target, arguments, false)
                         : build_plain_call(builder, method, arguments);
}

static Node *invoke_linked(Builder *builder, const Linkage *linkage, Node **operands)
{
    Graph *graph = builder->graph;
    u32 count = linkage->adapter->argument_slots, given = count - (linkage->appendix != 0);
    Node **arguments = memcpy(ARRAY_IN(graph, Node *, count), operands, given * sizeof(Node *));
    if (given < count)
        arguments[given] = object_constant(graph, decode(linkage->appendix));
    return invoke(builder, linkage->adapter, arguments);
}

Node *build_invoke(Builder *builder, Insn insn)
{
    Node **arguments = builder_operands(builder);
    if (insn.op == OP_INVOKE_DIRECT)
        build_receiver(builder);
    if (insn.op != OP_INVOKE_STATIC && insn.op != OP_INVOKE_DYNAMIC && insn.op != OP_INVOKE_POLYMORPHIC)
        build_null_check(builder, arguments[0]);
    if (!is_reachable(builder))
        return NULL;
    switch ((Op)insn.op) {
    case OP_INVOKE_VIRTUAL:
    case OP_INVOKE_INTERFACE: return invoke_virtual(builder, insn_pointer(insn), arguments, true);
    case OP_INVOKE_POLYMORPHIC: return invoke_polymorphic(builder, insn_pointer(insn), arguments);
    case OP_INVOKE_HANDLE:
    case OP_INVOKE_DYNAMIC: return invoke_linked(builder, insn_pointer(insn), arguments);
    case OP_INVOKE_CHECKED: {
        const Call *call = insn_pointer(insn);
        Test test = {arguments[0], REL_INSTANCE_OF, class_constant(builder->graph, call->receiver_check)};
        build_check(builder, test, TRAP_TYPE_CHECK, RUNTIME_THROW_NOT_IMPLEMENTED, arguments[0], test.right);
        return call->kind == CALL_VIRTUAL ? invoke_virtual(builder, call->method, arguments, true)
                                          : invoke(builder, call->method, arguments);
    }
    default: return invoke(builder, insn_pointer(insn), arguments);
    }
}
