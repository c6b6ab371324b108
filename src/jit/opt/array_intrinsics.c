/* array_intrinsics.c: the cases of the builtins on arrays and strings that cost less than a call.
 *
 * The rest branch to the builtin. A load may reach a word past an array's end, which the heap allows. */
#include "jit/opt/intrinsics.h"
#include "jit/opt/target.h"

#define USUALLY 0.9f

static Node *checked_length(Invocation *call, Node *array)
{
    build_null_check(call->builder, array);
    return add_unary(call->graph, IR_LENGTH, KIND_INT, array);
}

static Node *load_from_bytes(Graph *graph, Node *array, Node *index, i64 offset, BasicType type)
{
    return add_load(graph, (Address){array, index, 0, offset, type, TYPE_BYTE, .unchecked = true});
}

/* Of the words at `index` + `offset` in the first two arguments. */
static Node *word_difference(Invocation *call, Node *index, i64 offset)
{
    Graph *graph = call->graph;
    Node *first = load_from_bytes(graph, call->arguments[0], index, offset, TYPE_LONG);
    return add_binary(graph, IR_XOR, first,
                      load_from_bytes(graph, call->arguments[1], index, offset, TYPE_LONG));
}

static Test is_zero(Graph *graph, Node *value)
{
    return (Test){value, REL_EQ, constant_of(graph, value->kind, 0)};
}

/* Adds the builtin, called from `otherwise`, as the last of the results, and merges them. */
static bool join_with_call(Invocation *call, Edge *results, Block *otherwise)
{
    Builder *builder = call->builder;
    graph_move_to(call->graph, otherwise);
    if (is_reachable(builder))
        join_add(builder, &results, build_method_call(builder, call->method, call->arguments));
    call->result = build_join(builder, results);
    return true;
}

/* The first word has the length and four bytes, and so tells most strings apart. Beyond the last byte, the
 * last word is zero. */
bool intrinsic_bytes_equal(Invocation *call)
{
    enum { WORDS = 4, BYTES_IN_FIRST = 4, LONGEST = BYTES_IN_FIRST + 8 * (WORDS - 1) };
    Builder *builder = call->builder;
    Graph *graph = call->graph;
    Node *length = checked_length(call, call->arguments[0]);
    Node *other_length = checked_length(call, call->arguments[1]);
    length = is_constant(other_length) ? other_length : length;

    Block *unequal =
        build_fork(builder, is_zero(graph, word_difference(call, graph->zero, ARRAY_LENGTH_OFFSET)), 0.5f);
    Block *is_long = build_fork(builder, (Test){length, REL_LE, int_constant(graph, LONGEST)}, USUALLY);
    Node *last =
        add_by_constant(graph, IR_AND, add_by_constant(graph, IR_ADD, length, BYTES_IN_FIRST - 1), -8);
    Node *difference = word_difference(call, last, ARRAY_LENGTH_OFFSET);
    for (int word = 1; word < WORDS - 1; word++) {
        Node *index = add_by_constant(graph, IR_MIN, last, 8 * word);
        difference = add_binary(graph, IR_OR, difference, word_difference(call, index, ARRAY_LENGTH_OFFSET));
    }
    Edge *results = NULL;
    join_add(builder, &results, add_test(graph, is_zero(graph, difference)));
    graph_move_to(graph, unequal);
    join_add(builder, &results, graph->zero);
    return join_with_call(call, results, is_long);
}

static Node *load_letter(Graph *graph, Node *array, Node *index)
{
    Node *byte = load_from_bytes(graph, array, index, array_base_offset(0), TYPE_BYTE);
    return add_by_constant(graph, IR_AND, byte, UINT8_MAX);
}

/* Decided here if the first eight bytes are enough. */
bool intrinsic_latin1_compare(Invocation *call)
{
    Builder *builder = call->builder;
    Graph *graph = call->graph;
    if (call->method->argument_slots != 2)
        return false;
    Node *first = call->arguments[0], *second = call->arguments[1];
    Node *first_length = checked_length(call, first), *second_length = checked_length(call, second);
    Node *common = add_binary(graph, IR_MIN, first_length, second_length);
    i64 start = array_base_offset(0);
    Node *equal_bits =
        add_unary(graph, IR_TRAILING_ZEROS, KIND_INT, word_difference(call, graph->zero, start));
    Node *at = add_by_constant(graph, IR_USHR, equal_bits, 3);

    Edge *results = NULL;
    Block *is_prefix = build_fork(builder, (Test){at, REL_LT, common}, USUALLY);
    Block *undecided = build_fork(builder, (Test){at, REL_LT, int_constant(graph, 8)}, USUALLY);
    Node *letter = load_letter(graph, first, at);
    join_add(builder, &results, add_binary(graph, IR_SUB, letter, load_letter(graph, second, at)));
    graph_move_to(graph, is_prefix);
    join_add(builder, &results, add_binary(graph, IR_SUB, first_length, second_length));
    return join_with_call(call, results, undecided);
}

/* Goes on where the test holds, and adds the other way to `failures`. */
static void require(Invocation *call, Edge **failures, Test test, float chance)
{
    Block *failed = build_fork(call->builder, test, chance), *passed = call->graph->block;
    graph_move_to(call->graph, failed);
    join_add(call->builder, failures, NULL);
    graph_move_to(call->graph, passed);
}

/* `operands` are those of System.arraycopy. */
static void add_short_copy(Graph *graph, const Class *cls, Node *const *operands)
{
    Node *copy = node_with_inputs(graph, IR_COPY, KIND_VOID, 5, operands);
    copy->shift = cls->element_shift;
    copy->alias = element_alias(class_component(cls)->type);
    reduce(graph, copy);
}

/* System.arraycopy of a few elements between arrays of one class, of which one is known to be an array. */
bool intrinsic_array_copy(Invocation *call)
{
    enum { SOURCE, SOURCE_INDEX, TARGET, TARGET_INDEX, COUNT };
    static const float surely = 0.999f, is_short = 0.8f, least_frequency = 0.02f;
    Graph *graph = call->graph;
    Node **arguments = call->arguments, *count = arguments[COUNT], *classes[2];
    const Class *cls = stamp_at(graph, arguments[SOURCE]).cls;
    cls = cls && class_is_array(cls) ? cls : stamp_at(graph, arguments[TARGET]).cls;
    if (!cls || !class_is_array(cls) || !target_short_copy_bytes() ||
        graph->block->frequency < least_frequency)
        return false;

    Edge *failures = NULL, *results = NULL;
    Node *longest = int_constant(graph, target_short_copy_bytes() >> cls->element_shift);
    require(call, &failures, (Test){count, REL_UNSIGNED | REL_LE, longest}, is_short);
    for (u32 i = 0; i < 2; i++) {
        require(call, &failures, test_nonnull(graph, arguments[2 * i]), surely);
        classes[i] = add_unary(graph, IR_CLASS_OF, KIND_INT, arguments[2 * i]);
    }
    require(call, &failures, (Test){classes[0], REL_EQ, classes[1]}, USUALLY);
    for (u32 i = 0; i < 2; i++) {
        Node *length = add_unary(graph, IR_LENGTH, KIND_INT, arguments[2 * i]), *index = arguments[2 * i + 1];
        require(call, &failures, (Test){index, REL_GE, graph->zero}, surely);
        require(call, &failures,
                (Test){add_binary(graph, IR_ADD, index, count), REL_UNSIGNED | REL_LE, length}, surely);
    }
    add_short_copy(graph, cls, arguments);
    join_add(call->builder, &results, NULL);
    build_join(call->builder, failures);
    return join_with_call(call, results, graph->block);
}

enum { MAX_CLONED_VALUES = 16 };

static bool is_simple_to_clone(const Class *cls)
{
    return cls->cloneable && cls->shape == SHAPE_PLAIN && !cls->has_finalizer && class_is_initialized(cls) &&
           !(cls->access & (ACC_ABSTRACT | ACC_INTERFACE)) &&
           cls->instance_size <= sizeof(Object) + MAX_CLONED_VALUES * sizeof(Ref);
}

static Node *clone_instance(Invocation *call, Class *cls)
{
    Graph *graph = call->graph;
    Node *copy = build_new(call->builder, cls);
    for (; cls; cls = cls->super) {
        for (const Field *field = cls->file->fields, *end = field + cls->file->field_count; field < end;
             field++) {
            if (field->access & ACC_STATIC)
                continue;
            Address from = field_address(graph, call->arguments[0], field),
                    to = field_address(graph, copy, field);
            from.order = to.order = UNSAFE_PLAIN;
            add_store(graph, to, add_load(graph, from));
        }
    }
    return copy;
}

/* Element by element where the length is known, so that the copy need not exist. */
static Node *clone_array(Invocation *call, Class *cls, Edge **failures)
{
    Graph *graph = call->graph;
    Node *original = call->arguments[0], *length = add_unary(graph, IR_LENGTH, KIND_INT, original);
    bool is_unrolled = is_constant(length) && length->value <= MAX_CLONED_VALUES;
    if (!is_unrolled) {
        Node *limit = int_constant(
            graph, target_short_copy_bytes() ? (target_short_copy_bytes() >> cls->element_shift) + 1 : 0);
        require(call, failures, (Test){length, REL_LT, limit}, 0.7f);
    }
    Node *copy = build_new_array(call->builder, cls, length);
    if (!is_unrolled)
        add_short_copy(graph, cls, (Node *[]){original, graph->zero, copy, graph->zero, length});
    for (i64 at = 0; is_unrolled && at < length->value; at++) {
        Node *index = int_constant(graph, at);
        BasicType type = class_component(cls)->type;
        add_store(graph, element_address(copy, index, type),
                  add_load(graph, element_address(original, index, type)));
    }
    return copy;
}

/* Object.clone of a small object that is of just the class that it is known to have. */
bool intrinsic_clone(Invocation *call)
{
    Graph *graph = call->graph;
    Class *cls = stamp_at(graph, call->arguments[0]).cls;
    if (!cls || !(class_is_array(cls) || is_simple_to_clone(cls)))
        return false;
    Edge *failures = NULL, *results = NULL;
    Node *actual = add_unary(graph, IR_CLASS_OF, KIND_INT, call->arguments[0]);
    require(call, &failures, (Test){actual, REL_EQ, class_constant(graph, cls)}, USUALLY);
    Node *copy = class_is_array(cls) ? clone_array(call, cls, &failures) : clone_instance(call, cls);
    join_add(call->builder, &results, copy);
    build_join(call->builder, failures);
    return join_with_call(call, results, graph->block);
}

/* Array.newArray, for a constant component. */
bool intrinsic_new_array(Invocation *call)
{
    Class *component = constant_class(call->graph, call->arguments[0]);
    Class *cls = component ? load_acquire(&component->array_class) : NULL;
    if (!cls || !may_guess(call->builder, TRAP_INTRINSIC))
        return false;
    build_guard(call->builder, (Test){call->arguments[1], REL_GE, call->graph->zero}, TRAP_INTRINSIC);
    call->result = build_new_array(call->builder, cls, call->arguments[1]);
    return true;
}
