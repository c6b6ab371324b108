/* build_data.c: the instructions that neither jump nor call. */
#include "interp/arithmetic.h"
#include "jit/opt/builder.h"

enum { MIN_CAST_SAMPLES = 32 };

/* The operations of the instructions that are one node. */
static const u8 arithmetic[OP_COUNT] = {
    [OP_IADD... OP_DADD] = IR_ADD,   [OP_ISUB... OP_DSUB] = IR_SUB,      [OP_IMUL... OP_DMUL] = IR_MUL,
    [OP_IDIV... OP_DDIV] = IR_DIV,   [OP_IREM... OP_LREM] = IR_REM,      [OP_INEG... OP_DNEG] = IR_NEG,
    [OP_ISHL... OP_LSHL] = IR_SHL,   [OP_ISHR... OP_LSHR] = IR_SHR,      [OP_IUSHR... OP_LUSHR] = IR_USHR,
    [OP_IAND... OP_LAND] = IR_AND,   [OP_IOR... OP_LOR] = IR_OR,         [OP_IXOR... OP_LXOR] = IR_XOR,
    [OP_I2L... OP_D2F] = IR_CONVERT, [OP_LCMP... OP_DCMPG] = IR_COMPARE,
};

/* In the order of the instructions that load them, and of those that store them. */
static const u8 element_types[] = {TYPE_INT,    TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                                   TYPE_OBJECT, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};

static Node *build_arithmetic(Builder *builder, Op op, Node **operands)
{
    Graph *graph = builder->graph;
    Kind kind = kind_of_type(type_of_letter(op_facts[op].result[0]));
    if (!op_facts[op].operands[1])
        return add_unary(graph, arithmetic[op], kind, operands[0]);
    Node *node = NODE(graph, arithmetic[op], kind, operands[0], operands[kind_slots(operands[0]->kind)]);
    if (node->op == IR_COMPARE)
        node->value = op == OP_FCMPL || op == OP_DCMPL ? -1 : 1;
    if ((node->op == IR_DIV || node->op == IR_REM) && kind_is_integer(kind))
        build_divisor_check(builder, node->inputs[1]);
    return reduce(graph, node);
}

static Slot float_remainder(Thread *self, Slot *arguments)
{
    return float_slot(java_float_remainder(slot_float(arguments[0]), slot_float(arguments[1])));
}

static Slot double_remainder(Thread *self, Slot *arguments)
{
    return double_slot(java_double_remainder(slot_double(arguments[0]), slot_double(arguments[2])));
}

static Node *add_c_call(Builder *builder, IrOp op, BuiltinFunction *function, Kind kind, u32 slots,
                        Node *const *arguments)
{
    Node *call = node_new(builder->graph, op, kind, slots);
    call->function = function;
    call->input_count = 0;
    for (u32 slot = 0; slot < slots; slot += kind_slots(arguments[slot]->kind))
        call->inputs[call->input_count++] = arguments[slot];
    return reduce(builder->graph, call);
}

Node *build_leaf_call(Builder *builder, BuiltinFunction *function, Kind kind, u32 slots,
                      Node *const *arguments)
{
    return add_c_call(builder, IR_CALL_LEAF, function, kind, slots, arguments);
}

Node *build_pure_call(Builder *builder, BuiltinFunction *function, Kind kind, u32 slots,
                      Node *const *arguments)
{
    return add_c_call(builder, IR_CALL_PURE, function, kind, slots, arguments);
}

static void check_array_store(Builder *builder, Node *array, Node *value)
{
    Graph *graph = builder->graph;
    if (stamp_at(graph, value).null)
        return;
    /* An array is nearly always just what it is declared to be. */
    Class *declared = stamp_at(graph, array).cls;
    Node *cls = add_unary(graph, IR_CLASS_OF, KIND_INT, array);
    if (!declared || !class_is_array(declared))
        declared = array_classes[TYPE_OBJECT];
    if (!is_constant(cls) && may_guess(builder, TRAP_TYPE_GUESS)) {
        build_guard(builder, (Test){cls, REL_EQ, class_constant(graph, declared)}, TRAP_TYPE_GUESS);
        cls = class_constant(graph, declared);
    }
    Node *component = add_metadata(graph, TYPE_INT, cls, offsetof(Class, component));
    build_check(builder, (Test){value, REL_CASTABLE, component}, TRAP_TYPE_CHECK, RUNTIME_THROW_ARRAY_STORE,
                value, NULL);
}

/* One instruction stores both bytes and booleans. */
static Node *narrow_byte_or_boolean(Graph *graph, Node *array, Node *value)
{
    Node *boolean = add_narrow(graph, TYPE_BOOLEAN, value);
    if (boolean == value)
        return value;
    Test is_boolean = {add_unary(graph, IR_CLASS_OF, KIND_INT, array), REL_EQ,
                       class_constant(graph, array_classes[TYPE_BOOLEAN])};
    return add_binary(graph, IR_AND, value,
                      add_select(graph, is_boolean, int_constant(graph, 1), int_constant(graph, -1)));
}

static Node *build_element_access(Builder *builder, Op op, Node **operands)
{
    Graph *graph = builder->graph;
    bool stores = op >= OP_IASTORE;
    BasicType type = element_types[op - (stores ? OP_IASTORE : OP_IALOAD)];
    Node *array = operands[0];
    build_index_check(builder, array, operands[1]);
    if (type == TYPE_BYTE && stamp_at(graph, array).cls == array_classes[TYPE_BOOLEAN])
        type = TYPE_BOOLEAN;
    Address address = element_address(array, operands[1], type);
    if (!stores)
        return add_load(graph, address);
    if (type == TYPE_OBJECT)
        check_array_store(builder, array, operands[2]);
    bool is_small = type == TYPE_BYTE || type == TYPE_BOOLEAN;
    add_store(graph, address, is_small ? narrow_byte_or_boolean(graph, array, operands[2]) : operands[2]);
    return NULL;
}

static Node *build_field_access(Builder *builder, Op op, const Field *field, Node **operands)
{
    Graph *graph = builder->graph;
    bool has_object = op == OP_GET_FIELD || op == OP_PUT_FIELD;
    if (has_object)
        build_null_check(builder, operands[0]);
    Address address = field_address(graph, has_object ? operands[0] : NULL, field);
    if (op == OP_GET_FIELD || op == OP_GET_STATIC)
        return add_load(graph, address);
    Node *value = operands[has_object];
    add_store(graph, address, field->type == TYPE_BOOLEAN ? add_narrow(graph, TYPE_BOOLEAN, value) : value);
    return NULL;
}

static Node *add_allocation(Builder *builder, Node *node, Class *cls)
{
    blob_use_class(&builder->graph->blob, cls);
    builder->graph->allocates = true;
    node->cls = cls;
    node->state = state_before(builder);
    return reduce(builder->graph, node);
}

Node *build_new(Builder *builder, Class *cls)
{
    return add_allocation(builder, node_new(builder->graph, IR_NEW, KIND_REF, 0), cls);
}

/* Nothing can see an object before its constructor is called, so it is allocated only then, after the
 * arguments. That keeps it out of the way of their calls, and spares the constructor's stores their barriers.
 */
static Node *promise_object(Builder *builder, Class *cls)
{
    Activation *frame = builder->frame;
    for (Node *known = frame->unborn; known; known = known->next)
        if (known->made_at == frame->insn)
            return known;
    Node *object = node_new(builder->graph, IR_VIRTUAL, KIND_REF, 0);
    Layout *layout = NEW_IN(builder->graph, Layout);
    layout->cls = cls;
    object->layout = layout;
    object->stamp = stamp_exact(cls);
    object->made_at = frame->insn;
    object->next = frame->unborn;
    return frame->unborn = object;
}

void build_receiver(Builder *builder)
{
    Activation *frame = builder->frame;
    Node **operands = builder_operands(builder), *promised = operands[0];
    if (promised->op != IR_VIRTUAL)
        return;
    Node *object = build_new(builder, promised->layout->cls);
    for (Node **slot = frame->slots; slot <= operands; slot++)
        *slot = *slot == promised ? object : *slot;
    frame->before = NULL;
}

Node *build_new_array(Builder *builder, Class *cls, Node *length)
{
    return add_allocation(builder, NODE(builder->graph, IR_NEW_ARRAY, KIND_REF, length), cls);
}

static Node *build_multi_array(Builder *builder, Class *cls, u32 dimensions, Node **lengths)
{
    enum { MAX_ROWS = 6 };
    Graph *graph = builder->graph;
    if (dimensions == 2 && is_constant(lengths[0]) && (u64)lengths[0]->value <= MAX_ROWS &&
        may_guess(builder, TRAP_ARITHMETIC)) {
        build_guard(builder, (Test){lengths[1], REL_GE, graph->zero}, TRAP_ARITHMETIC);
        Node *rows[MAX_ROWS];
        for (i64 row = 0; row < lengths[0]->value; row++)
            rows[row] = build_new_array(builder, class_component(cls), lengths[1]);
        Node *array = build_new_array(builder, cls, lengths[0]);
        for (i64 row = 0; row < lengths[0]->value; row++)
            add_store(graph, element_address(array, int_constant(graph, row), TYPE_OBJECT), rows[row]);
        return array;
    }
    Node **arguments = ARRAY_IN(graph, Node *, dimensions + 2);
    arguments[0] = class_constant(graph, cls);
    arguments[1] = int_constant(graph, dimensions);
    memcpy(arguments + 2, lengths, dimensions * sizeof(Node *));
    Node *array = build_runtime_call(builder, RUNTIME_NEW_MULTI_ARRAY, KIND_REF, dimensions + 2, arguments);
    array->stamp = stamp_exact(cls);
    return array;
}

/* A class that the profile has always seen is cheaper to test for than a supertype, and says more. */
static void guess_operand(Builder *builder, Node *object, Class *cls, u8 relation)
{
    Graph *graph = builder->graph;
    const Profile *profile = builder->frame->outline->profile;
    Test test = {object, relation, class_constant(graph, cls)};
    if (!profile || !may_guess(builder, TRAP_TYPE_GUESS) || test_decide(graph, &test) != ANSWER_UNKNOWN)
        return;
    TypeProfile seen = *type_profile(profile, builder->frame->insn);
    if (seen.nulls || seen.rows[0].count < MIN_CAST_SAMPLES || !seen.rows[0].cls)
        return;
    build_guard(builder, test_nonnull(graph, object), TRAP_TYPE_GUESS);
    Class *only = low_address(seen.rows[0].cls);
    if (seen.rows[1].cls || seen.others || !class_is_subtype(only, cls) || class_is_final(cls))
        return;
    Test is_only = {add_unary(graph, IR_CLASS_OF, KIND_INT, object), REL_EQ, class_constant(graph, only)};
    if (test_decide(graph, &is_only) == ANSWER_UNKNOWN)
        build_guard(builder, is_only, TRAP_TYPE_GUESS);
}

static Node *build_type_test(Builder *builder, Op op, Node *object, Class *cls)
{
    u8 relation = op == OP_INSTANCEOF ? REL_INSTANCE_OF : REL_CASTABLE;
    guess_operand(builder, object, cls, relation);
    Test test = {object, relation, class_constant(builder->graph, cls)};
    if (op == OP_INSTANCEOF)
        return add_test(builder->graph, test);
    build_check(builder, test, TRAP_TYPE_CHECK, RUNTIME_THROW_CLASS_CAST, object, test.right);
    return object;
}

static Node *build_unresolved(Builder *builder, Insn insn, Node **operands)
{
    Graph *graph = builder->graph;
    Opcode opcode = unresolved_opcode(insn);
    if (opcode != BC_CHECKCAST && opcode != BC_INSTANCEOF) {
        build_trap(builder, TRAP_UNRESOLVED, state_before(builder));
        return NULL;
    }
    build_guard(builder, (Test){operands[0], REL_EQ, graph->null}, TRAP_UNRESOLVED);
    return opcode == BC_CHECKCAST ? graph->null : graph->zero;
}

/* The guard fails for good when the initialiser ends, and the instruction is then a plain one. */
static Node *build_provisional(Builder *builder, const Provisional *provisional)
{
    Graph *graph = builder->graph;
    const Field *initializer = known_classes[KNOWN_Class]->file->fields;
    while (!initializer->injected || initializer->offset != offsets.Class_vm_initialization)
        initializer++;
    Address address =
        field_address(graph, object_constant(graph, class_mirror(provisional->cls)), initializer);
    Node *current = add_load(graph, thread_address(graph, offsetof(Thread, current), TYPE_OBJECT));
    build_guard(builder, (Test){add_load(graph, address), REL_EQ, current}, TRAP_UNRESOLVED);
    return build_instruction(builder, provisional->resolved);
}

static bool is_held(const Activation *frame, const Node *object)
{
    for (; frame; frame = frame->caller)
        for (const HeldLock *lock = frame->locks; lock; lock = lock->outer)
            if (lock->object == object)
                return true;
    return false;
}

static void build_monitor_enter(Builder *builder, Node *object)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    build_null_check(builder, object);
    HeldLock *lock = NEW_IN(graph, HeldLock);
    *lock = (HeldLock){frame->locks, object, is_held(frame, object)};
    if (!lock->nested) {
        Node *enter = NODE(graph, IR_MONITOR_ENTER, KIND_VOID, object);
        enter->state = state_of(builder, frame, frame->insn, PAUSE_IN_CALL);
        reduce(graph, enter);
    }
    frame->locks = lock;
}

static void build_monitor_exit(Builder *builder, Node *object)
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    Node *exit = NODE(graph, IR_MONITOR_EXIT, KIND_VOID, object);
    if (frame->locks && frame->locks->object == object) {
        bool nested = frame->locks->nested;
        frame->locks = frame->locks->outer;
        if (nested)
            return;
    } else if (!frame->locks && !frame->caller && graph->blob.loop != NO_LOOP &&
               may_guess(builder, TRAP_NULL_CHECK)) {
        /* The monitor was entered before the loop. */
        build_guard(builder, test_nonnull(graph, object), TRAP_NULL_CHECK);
        exit->state = state_before(builder);
        exit->reason = TRAP_NULL_CHECK;
    } else {
        graph_abandon(graph, OUTCOME_REFUSED, "its locking is not balanced");
    }
    reduce(graph, exit);
}

static Test test_has_finalizer(Graph *graph, Node *cls)
{
    return (Test){add_metadata(graph, TYPE_BYTE, cls, offsetof(Class, has_finalizer)), REL_NE, graph->zero};
}

static void build_object_init(Builder *builder, Node *object)
{
    Graph *graph = builder->graph;
    Block *plain = build_fork(
        builder, test_has_finalizer(graph, add_unary(graph, IR_CLASS_OF, KIND_INT, object)), 1e-4f);
    Edge *edges = NULL;
    if (is_reachable(builder))
        build_runtime_call(builder, RUNTIME_REGISTER_FINALIZER, KIND_VOID, 1, &object);
    join_add(builder, &edges, NULL);
    graph_move_to(graph, plain);
    join_add(builder, &edges, NULL);
    build_join(builder, edges);
}

static Address context_address(Graph *graph)
{
    Address address = thread_address(graph, offsetof(Thread, race.context), TYPE_INT);
    address.order = UNSAFE_PLAIN;
    return address;
}

static Node *add_probe(Graph *graph, IrOp op, Kind kind, Insn insn, Node **operands)
{
    Node *node = node_with_inputs(graph, op, kind, insn.aux, operands);
    node->value = insn.operand;
    return reduce(graph, node);
}

static void shuffle(const Shuffle *shuffle, Node **operands)
{
    Node *popped[4];
    memcpy(popped, operands, shuffle->pops * sizeof(Node *));
    for (u32 i = 0; i < shuffle->count; i++)
        operands[i] = popped[shuffle->from[i]];
}

static Node *load_local(const Builder *builder, u32 local)
{
    if (!builder->frame->slots[local])
        graph_abandon(builder->graph, OUTCOME_REFUSED, "a local has no value");
    return builder->frame->slots[local];
}

Node *build_instruction(Builder *builder, Insn insn)
{
    Graph *graph = builder->graph;
    Node **locals = builder->frame->slots, **operands = builder_operands(builder);
    Op op = insn.op;
    switch (op) {
    case OP_CONST: return constant_of(graph, kind_of_type(insn.aux), insn.operand);
    case OP_CONST_WIDE: return constant_of(graph, kind_of_type(insn.aux), *(const i64 *)insn_pointer(insn));
    case OP_CONST_OBJECT: return object_constant(graph, decode(*(const Ref *)insn_pointer(insn)));
    case OP_LOAD: return load_local(builder, insn.operand);
    case OP_STORE:
    case OP_STORE_WIDE: locals[insn.operand] = operands[0]; return NULL;
    case OP_INCREMENT:
        locals[(u16)insn.operand] =
            add_by_constant(graph, IR_ADD, load_local(builder, (u16)insn.operand), (i16)(insn.operand >> 16));
        return NULL;
    case OP_NOP:
    case OP_LOOP: return NULL;
    case OP_DUP ... OP_SWAP:
        shuffle(op_shuffle(op), locals + builder->frame->code->local_count + insn.top - op_shuffle(op)->pops);
        return NULL;
    case OP_IALOAD ... OP_SASTORE: return build_element_access(builder, op, operands);
    case OP_ARRAYLENGTH:
        build_null_check(builder, operands[0]);
        return add_unary(graph, IR_LENGTH, KIND_INT, operands[0]);
    case OP_FREM: return build_pure_call(builder, float_remainder, KIND_FLOAT, 2, operands);
    case OP_DREM: return build_pure_call(builder, double_remainder, KIND_DOUBLE, 4, operands);
    case OP_I2B: return add_narrow(graph, TYPE_BYTE, operands[0]);
    case OP_I2C: return add_narrow(graph, TYPE_CHAR, operands[0]);
    case OP_I2S: return add_narrow(graph, TYPE_SHORT, operands[0]);
    case OP_ATHROW:
        build_null_check(builder, operands[0]);
        build_throw(builder, operands[0]);
        return NULL;
    case OP_MONITORENTER: build_monitor_enter(builder, operands[0]); return NULL;
    case OP_MONITOREXIT: build_monitor_exit(builder, operands[0]); return NULL;
    case OP_TAKE_CONTEXT: return add_load(graph, context_address(graph));
    case OP_PASS_CONTEXT:
        add_store(graph, context_address(graph),
                  insn.operand ? add_probe(graph, IR_EXTEND_CONTEXT, KIND_INT, insn, operands) : operands[0]);
        return NULL;
    case OP_PROBE: add_probe(graph, IR_PROBE, KIND_VOID, insn, operands); return NULL;
    case OP_PROVISIONAL: return build_provisional(builder, insn_pointer(insn));
    case OP_UNRESOLVED: return build_unresolved(builder, insn, operands);
    case OP_GET_FIELD ... OP_PUT_STATIC: return build_field_access(builder, op, insn_pointer(insn), operands);
    case OP_NEW: return promise_object(builder, insn_pointer(insn));
    case OP_NEW_ARRAY:
        build_check(builder, (Test){operands[0], REL_GE, graph->zero}, TRAP_ARITHMETIC, RUNTIME_NEW_ARRAY,
                    class_constant(graph, insn_pointer(insn)), operands[0]);
        return build_new_array(builder, insn_pointer(insn), operands[0]);
    case OP_NEW_MULTI_ARRAY: return build_multi_array(builder, insn_pointer(insn), insn.aux, operands);
    case OP_CHECKCAST:
    case OP_INSTANCEOF: return build_type_test(builder, op, operands[0], insn_pointer(insn));
    case OP_INVOKE_STATIC ... OP_INVOKE_DYNAMIC: return build_invoke(builder, insn);
    case OP_OBJECT_INIT:
        build_receiver(builder);
        build_object_init(builder, operands[0]);
        return NULL;
    default:
        if (!arithmetic[op])
            graph_abandon(graph, OUTCOME_REFUSED, "it has no bytecode");
        return build_arithmetic(builder, op, operands);
    }
}
