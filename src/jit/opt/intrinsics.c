/* intrinsics.c: the methods of the library that the compiler builds itself.
 *
 * An intrinsic must agree with the method in every case, or leave that case to it: by declining, by a guard
 * for TRAP_INTRINSIC, or by a branch to a plain call. Traps run the call again, so they precede any effect.
 */
#include "jit/opt/intrinsics.h"

#include "base/options.h"
#include "interp/probe.h"
#include "interp/stack.h"
#include "interp/switch_point.h"
#include "link/loader.h"
#include "link/reviewed.h"

static Node *last_operand(const Invocation *call)
{
    return call->arguments[kind_slots(call->arguments[0]->kind)];
}

static Kind result_kind(const Invocation *call)
{
    return kind_of_type(call->method->result);
}

static bool give(Invocation *call, Node *result)
{
    call->result = result;
    return true;
}

/* Arithmetic. `variant` is the operation. */

static bool unary(Invocation *call)
{
    return give(call, add_unary(call->graph, call->variant, result_kind(call), call->arguments[0]));
}

static bool binary(Invocation *call)
{
    if (call->variant == IR_UNSIGNED_DIV || call->variant == IR_UNSIGNED_REM) {
        if (!may_guess(call->builder, TRAP_INTRINSIC))
            return false;
        build_guard(call->builder,
                    (Test){last_operand(call), REL_NE, constant_of(call->graph, result_kind(call), 0)},
                    TRAP_INTRINSIC);
    }
    return give(call, add_binary(call->graph, call->variant, call->arguments[0], last_operand(call)));
}

static bool pure_builtin(Invocation *call)
{
    const Builtin *builtin = method_code(call->method)->builtin;
    return builtin && give(call, build_pure_call(call->builder, builtin->function, result_kind(call),
                                                 call->method->argument_slots, call->arguments));
}

static bool power(Invocation *call)
{
    if (!is_constant_of(last_operand(call), (i64)double_slot(2)))
        return pure_builtin(call);
    return give(call, add_binary(call->graph, IR_MUL, call->arguments[0], call->arguments[0]));
}

static bool round_to(Invocation *call)
{
    Node *node = NODE(call->graph, IR_ROUND, KIND_DOUBLE, call->arguments[0]);
    node->value = call->variant;
    return give(call, reduce(call->graph, node));
}

static bool fused_multiply_add(Invocation *call)
{
    u32 size = kind_slots(result_kind(call));
    Node **arguments = call->arguments;
    return give(call, reduce(call->graph, NODE(call->graph, IR_FMA, result_kind(call), arguments[0],
                                               arguments[size], arguments[2 * size])));
}

/* `variant` is 0 or REL_UNSIGNED. */
static bool compare(Invocation *call)
{
    Node *node = NODE(call->graph, IR_COMPARE, KIND_INT, call->arguments[0], last_operand(call));
    node->relation = (u8)call->variant;
    return give(call, reduce(call->graph, node));
}

/* Of a short or a char, by `variant`. */
static bool reverse_two_bytes(Invocation *call)
{
    Node *reversed = add_unary(call->graph, IR_REVERSE_BYTES, KIND_INT, call->arguments[0]);
    return give(call, add_by_constant(call->graph, call->variant, reversed, 16));
}

static bool multiply_exact(Invocation *call)
{
    Graph *graph = call->graph;
    Node *left = call->arguments[0], *right = last_operand(call);
    if (left->kind != KIND_LONG || right->kind != KIND_LONG || !may_guess(call->builder, TRAP_INTRINSIC))
        return false;
    Node *low = add_binary(graph, IR_MUL, left, right), *high = add_binary(graph, IR_MUL_HIGH, left, right);
    build_guard(call->builder, (Test){high, REL_EQ, add_by_constant(graph, IR_SHR, low, 63)}, TRAP_INTRINSIC);
    return give(call, low);
}

static bool check_index(Invocation *call)
{
    Node *index = call->arguments[0], *length = last_operand(call);
    if (!may_guess(call->builder, TRAP_INTRINSIC))
        return false;
    build_guard(call->builder, (Test){length, REL_GE, constant_of(call->graph, length->kind, 0)},
                TRAP_INTRINSIC);
    build_guard(call->builder, (Test){index, REL_BELOW, length}, TRAP_INTRINSIC);
    return give(call, index);
}

/* Objects and classes. */

static bool get_class(Invocation *call)
{
    Graph *graph = call->graph;
    return give(call, add_unary(graph, IR_MIRROR, KIND_REF,
                                add_unary(graph, IR_CLASS_OF, KIND_INT, call->arguments[0])));
}

static bool identity_hash_code(Invocation *call)
{
    Builder *builder = call->builder;
    Graph *graph = call->graph;
    Node *object = call->arguments[0];
    if (object->op == IR_OBJECT)
        return give(call, int_constant(graph, identity_hash(graph->self, handle_get(object->handle))));
    Edge *results = NULL;
    Block *is_null = build_fork(builder, test_nonnull(graph, object), 0.99f);
    Address mark = {object, graph->zero, .type = TYPE_INT, .order = UNSAFE_OPAQUE, .unchecked = true};
    Node *bits = add_by_constant(graph, IR_USHR, add_load(graph, mark), MARK_HASH_SHIFT);
    Block *unassigned = build_fork(builder, (Test){bits, REL_NE, graph->zero}, 0.99f);
    join_add(builder, &results,
             add_by_constant(graph, IR_AND, add_by_constant(graph, IR_MUL, bits, HASH_SPREAD), INT32_MAX));
    graph_move_to(graph, unassigned);
    join_add(builder, &results,
             build_leaf_call(builder, method_code(call->method)->builtin->function, KIND_INT, 1, &object));
    graph_move_to(graph, is_null);
    join_add(builder, &results, graph->zero);
    return give(call, build_join(builder, results));
}

static Node *mirrored(Graph *graph, Node *mirror)
{
    return add_unary(graph, IR_MIRRORED, KIND_INT, mirror);
}

Class *constant_class(Graph *graph, Node *mirror)
{
    Node *cls = mirror->op == IR_OBJECT ? mirrored(graph, mirror) : NULL;
    return cls && is_constant(cls) ? constant_pointer(cls) : NULL;
}

static bool is_instance_of(Invocation *call)
{
    return give(call, add_test(call->graph, (Test){call->arguments[1], REL_INSTANCE_OF,
                                                   mirrored(call->graph, call->arguments[0])}));
}

static bool cast(Invocation *call)
{
    if (!may_guess(call->builder, TRAP_INTRINSIC))
        return false;
    build_guard(call->builder,
                (Test){call->arguments[1], REL_CASTABLE, mirrored(call->graph, call->arguments[0])},
                TRAP_INTRINSIC);
    return give(call, call->arguments[1]);
}

static bool is_assignable_from(Invocation *call)
{
    Class *super = constant_class(call->graph, call->arguments[0]),
          *cls = constant_class(call->graph, call->arguments[1]);
    if (super && cls)
        return give(call, int_constant(call->graph, class_is_subtype(cls, super)));
    if (!may_guess(call->builder, TRAP_INTRINSIC))
        return false;
    /* The builtin needs a frame only to throw for null. */
    build_guard(call->builder, test_nonnull(call->graph, call->arguments[1]), TRAP_INTRINSIC);
    Builder *builder = call->builder;
    Edge *results = NULL;
    Block *differ = build_fork(builder, (Test){call->arguments[0], REL_EQ, call->arguments[1]}, 0.5f);
    join_add(builder, &results, int_constant(call->graph, true));
    graph_move_to(call->graph, differ);
    join_add(
        builder, &results,
        build_leaf_call(builder, method_code(call->method)->builtin->function, KIND_INT, 2, call->arguments));
    return give(call, build_join(builder, results));
}

static bool get_superclass(Invocation *call)
{
    Class *cls = constant_class(call->graph, call->arguments[0]);
    return cls && give(call, object_constant(call->graph, cls->super && !class_is_interface(cls)
                                                              ? class_mirror(cls->super)
                                                              : NULL));
}

static bool is_hidden(Invocation *call)
{
    Class *cls = constant_class(call->graph, call->arguments[0]);
    return cls && give(call, int_constant(call->graph, cls->hidden));
}

/* Only if the caller is in the same compilation. */
static bool get_caller_class(Invocation *call)
{
    const Activation *frame = call->builder->frame, *caller = frame->caller;
    while (caller && method_is_intermediary(caller->code->method))
        caller = caller->caller;
    return caller && frame->code->method->caller_sensitive &&
           give(call, object_constant(call->graph, class_mirror(caller->code->method->holder)));
}

static bool allocate_instance(Invocation *call)
{
    Class *cls = constant_class(call->graph, call->arguments[1]);
    if (!cls || !cls->file || cls->access & (ACC_ABSTRACT | ACC_INTERFACE) || !class_is_initialized(cls) ||
        cls->shape == SHAPE_MIRROR)
        return false;
    return give(call, build_new(call->builder, cls));
}

static Node *load_referent(Invocation *call)
{
    Address referent = {call->arguments[0],     call->graph->zero, 0, offsets.Reference_referent, TYPE_OBJECT,
                        .order = UNSAFE_OPAQUE, .unchecked = true};
    return add_load(call->graph, referent);
}

static bool get_referent(Invocation *call)
{
    return give(call, load_referent(call));
}

static bool refers_to(Invocation *call)
{
    return give(call, add_test(call->graph, (Test){load_referent(call), REL_EQ, call->arguments[1]}));
}

/* The array from which valueOf takes its small boxes, once its class is initialised; else NULL. */
static Node *box_cache(Graph *graph, Code *code)
{
    for (u32 index = 0; index < code->insn_count; index++) {
        Insn insn = code_peek(code, index);
        const Field *field = insn.op == OP_GET_STATIC ? insn_pointer(insn) : NULL;
        if (field && field->descriptor->text[0] == '[')
            return add_load(graph, field_address(graph, NULL, field));
    }
    return NULL;
}

/* `variant` is the least value that is cached. */
static bool box(Invocation *call)
{
    Graph *graph = call->graph;
    Class *cls = call->method->holder;
    Node *value = call->arguments[0];
    if (value->kind == KIND_REF || !class_is_initialized(cls))
        return false;
    const Field *field = cls->file->fields;
    while (field->access & ACC_STATIC)
        field++;
    Node *cache = box_cache(graph, method_code(call->method));
    if (!cache || cache->op != IR_OBJECT)
        return false;

    const Object *boxes = handle_get(cache->handle);
    u64 index = (u64)(value->value - call->variant);
    if (is_constant(value) && index < (u64)array_length(boxes))
        return give(call, object_constant(graph, array_get(boxes, (i32)index)));

    Layout *layout = NEW_IN(graph, Layout);
    *layout = (Layout){cls, call->variant - 1, 2, ARRAY_IN(graph, u16, 2), ARRAY_IN(graph, u8, 2)};
    layout->types[0] = TYPE_OBJECT;
    layout->types[1] = field->type;
    layout->offsets[1] = (u16)field->offset;
    Node *node = NODE(graph, IR_BOX, KIND_REF, add_narrow(graph, field->type, value), cache,
                      int_constant(graph, array_length(boxes)));
    node->layout = layout;
    node->state = state_before(call->builder);
    graph->allocates = true;
    return give(call, reduce(graph, node));
}

/* Threads. `variant` is an offset in Thread. */

static bool read_thread_field(Invocation *call)
{
    Node *value = add_load(call->graph, thread_address(call->graph, (size_t)call->variant, TYPE_OBJECT));
    value->stamp = stamp_declared(call->method->holder, descriptor_result(call->method->descriptor));
    return give(call, value);
}

/* A method that may change it is never inlined. */
static bool get_current_thread(Invocation *call)
{
    if (call->graph->blob.code->method->changes_current_thread)
        return read_thread_field(call);
    return give(call, reduce(call->graph, node_new(call->graph, IR_CURRENT_THREAD, KIND_REF, 0)));
}

static bool write_thread_field(Invocation *call)
{
    add_store(call->graph, thread_address(call->graph, (size_t)call->variant, TYPE_OBJECT),
              call->arguments[call->method->argument_slots - 1]);
    return true;
}

/* `variant` is an operation without a result. */
static bool effect(Invocation *call)
{
    reduce(call->graph, node_with_inputs(call->graph, call->variant, KIND_VOID, call->method->argument_slots,
                                         call->arguments));
    return true;
}

/* Every state up to here holds the object, because its local is live. */
static bool reachability_fence(Invocation *call)
{
    return true;
}

/* Method handles. */

static bool is_compile_constant(Invocation *call)
{
    return give(call, int_constant(call->graph, node_has(call->arguments[0], UNPLACED)));
}

/* The counts are those of one handle, where the profile is of all that share its form. A trap adds to them.
 */
static bool profile_boolean(Invocation *call)
{
    Builder *builder = call->builder;
    Node *value = call->arguments[0];
    if (call->arguments[1]->op != IR_OBJECT)
        return false;
    const Object *counters = handle_get(call->arguments[1]->handle);
    float falses = (float)ARRAY_DATA(i32, counters)[0], trues = (float)ARRAY_DATA(i32, counters)[1];
    bool is_trusted = !(call->graph->blob.code->profile->distrusted >> TRAP_VALUE_GUESS & 1);
    if (is_trusted && (trues == 0) != (falses == 0)) {
        build_guard(builder, (Test){value, trues == 0 ? REL_EQ : REL_NE, call->graph->zero},
                    TRAP_VALUE_GUESS);
        return give(call, int_constant(call->graph, trues != 0));
    }
    builder->profiled_value = value;
    builder->profiled_chance = (trues + 1) / (trues + falses + 2);
    return give(call, value);
}

/* Strings. The callers have checked the index, and the array is not null. */

static Address utf16_address(const Invocation *call)
{
    build_null_check(call->builder, call->arguments[0]);
    Address address = element_address(call->arguments[0], call->arguments[1], TYPE_CHAR);
    address.alias = TYPE_BYTE;
    address.unchecked = true;
    return address;
}

static bool get_utf16(Invocation *call)
{
    return give(call, add_load(call->graph, utf16_address(call)));
}

static bool put_utf16(Invocation *call)
{
    add_store(call->graph, utf16_address(call), call->arguments[2]);
    return true;
}

static bool unsafe_access(Invocation *call, UnsafeAccess access)
{
    static const u8 operations[] = {
        [UNSAFE_GET] = IR_LOAD,
        [UNSAFE_PUT] = IR_STORE,
        [UNSAFE_COMPARE_AND_SET] = IR_COMPARE_AND_SET,
        [UNSAFE_COMPARE_AND_EXCHANGE] = IR_COMPARE_AND_EXCHANGE,
        [UNSAFE_GET_AND_SET] = IR_GET_AND_SET,
        [UNSAFE_GET_AND_ADD] = IR_GET_AND_ADD,
    };
    enum { BASE = 1, OFFSET, OPERANDS = OFFSET + 2 };
    Graph *graph = call->graph;
    if (access.operation == UNSAFE_FENCE) {
        Node *fence = node_new(graph, IR_FENCE, KIND_VOID, 0);
        fence->order = access.order;
        reduce(graph, fence);
        return true;
    }
    Address address = unsafe_address(graph, call->arguments[BASE], call->arguments[OFFSET], access.type);
    address.order = MAX(address.order, access.order);
    Node *operands[2] = {0};
    for (u32 slot = OPERANDS, i = 0; slot < call->method->argument_slots;
         slot += type_facts[access.type].slots)
        operands[i++] = call->arguments[slot];
    if (access.type == TYPE_BOOLEAN && operands[0])
        operands[0] = add_narrow(graph, TYPE_BOOLEAN, operands[0]);
    bool any_byte = access.type == TYPE_BOOLEAN && !address.field;
    address.type = any_byte ? TYPE_BYTE : address.type;
    Node *result = add_access(graph, operations[access.operation], address, operands[0], operands[1]);
    if (access.operation == UNSAFE_PUT)
        return true;
    return give(call, any_byte ? add_test(graph, (Test){result, REL_NE, graph->zero}) : result);
}

typedef struct Intrinsic {
    const char *holder, *name;
    bool (*build)(Invocation *);
    int variant;
} Intrinsic;

/* An entry stands for all the overloads of its name. */
static const Intrinsic intrinsics[] = {
#define INTRINSIC(holder, name, build, variant) {holder, name, build, variant},
#include "jdk/intrinsics.def"
};

static const Intrinsic *intrinsic_of(const Method *method)
{
    static Symbol *names[COUNT_OF(intrinsics)];
    for (size_t i = 0; i < COUNT_OF(intrinsics); i++) {
        Symbol *name = load_relaxed(&names[i]);
        if (UNLIKELY(!name))
            store_relaxed(&names[i], name = symbol_keep(intrinsics[i].name, strlen(intrinsics[i].name)));
        if (name == method->name && !strcmp(method->holder->name->text, intrinsics[i].holder))
            return &intrinsics[i];
    }
    return NULL;
}

static bool is_reviewed(Method *method)
{
    Code *code = method_code(method);
    if (!load_relaxed(&code->is_reviewed) && method_is_reviewed(method))
        store_relaxed(&code->is_reviewed, true);
    return load_relaxed(&code->is_reviewed);
}

bool build_intrinsic(Builder *builder, Method *method, Node **arguments, Node **result)
{
    if (method->holder->loader != boot_loader || (options.DetectRaces && probe_forbids_intrinsic(method)) ||
        (options.ControlSchedule && schedule_alters(method)))
        return false;
    Invocation call = {builder, builder->graph, method, arguments, 0, NULL};
    UnsafeAccess access = {0};
    const Intrinsic *intrinsic = intrinsic_of(method);
    if ((!intrinsic && !unsafe_access_of(method, &access)) || !is_reviewed(method))
        return false;
    call.variant = intrinsic ? intrinsic->variant : 0;
    bool built = intrinsic ? intrinsic->build(&call) : unsafe_access(&call, access);
    *result = call.result;
    return built;
}
