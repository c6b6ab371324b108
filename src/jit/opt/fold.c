/* fold.c: constant folding and algebra.
 *
 * A rule must keep Java's result for every input, overflow, signed zeros and NaN included, and must not
 * undo another rule. It may rely on facts at the cursor: whatever it returns is used only from there on. */
#include "interp/arithmetic.h"
#include "jit/opt/induction.h"
#include "jit/opt/reduce.h"

static double floating_value(const Node *constant)
{
    return constant->kind == KIND_DOUBLE ? slot_double((Slot)constant->value)
                                         : slot_float((Slot)constant->value);
}

static Node *floating_constant(Graph *graph, Kind kind, double value)
{
    return constant_of(graph, kind,
                       (i64)(kind == KIND_DOUBLE ? double_slot(value) : float_slot((float)value)));
}

static u64 unsigned_value(const Node *constant)
{
    return constant->kind == KIND_INT ? (u32)constant->value : (u64)constant->value;
}

static bool evaluate_integers(const Node *node, i64 *result)
{
    const Node *first = node->inputs[0], *second = node->inputs[node->input_count - 1];
    i64 left = first->value, right = second->value;
    u64 bits = unsigned_value(first), other_bits = unsigned_value(second);
    u32 width = kind_bits(first->kind), distance = (u32)right % width;
    switch ((IrOp)node->op) {
    case IR_ADD: *result = left + right; break;
    case IR_SUB: *result = left - right; break;
    case IR_MUL: *result = left * right; break;
    case IR_MUL_HIGH: *result = (i64)((__int128)left * right >> 64); break;
    case IR_UNSIGNED_MUL_HIGH: *result = (i64)((unsigned __int128)bits * other_bits >> 64); break;
    case IR_DIV: *result = right ? java_divide(left, right) : 0; break;
    case IR_REM: *result = right ? java_remainder(left, right) : 0; break;
    case IR_UNSIGNED_DIV: *result = right ? (i64)(bits / other_bits) : 0; break;
    case IR_UNSIGNED_REM: *result = right ? (i64)(bits % other_bits) : 0; break;
    case IR_AND: *result = left & right; break;
    case IR_OR: *result = left | right; break;
    case IR_XOR: *result = left ^ right; break;
    case IR_SHL: *result = (i64)(bits << distance); break;
    case IR_SHR: *result = left >> distance; break;
    case IR_USHR: *result = (i64)(bits >> distance); break;
    case IR_ROTATE_RIGHT: *result = (i64)(bits >> distance | bits << -distance % width); break;
    case IR_MIN: *result = MIN(left, right); break;
    case IR_MAX: *result = MAX(left, right); break;
    case IR_NEG: *result = -left; break;
    case IR_ABS: *result = left < 0 ? -left : left; break;
    case IR_BIT_COUNT: *result = __builtin_popcountll(bits); break;
    case IR_LEADING_ZEROS: *result = bits ? (u32)__builtin_clzll(bits) - (64 - width) : width; break;
    case IR_TRAILING_ZEROS: *result = bits ? (u32)__builtin_ctzll(bits) : width; break;
    case IR_REVERSE_BYTES: *result = (i64)(__builtin_bswap64(bits) >> (64 - width)); break;
    case IR_NARROW:
        *result = node->type == TYPE_BYTE ? (i8)left : node->type == TYPE_SHORT ? (i16)left : (u16)left;
        break;
    case IR_COMPARE:
        *result = node->relation & REL_UNSIGNED ? (bits > other_bits) - (bits < other_bits)
                                                : (left > right) - (left < right);
        break;
    default: return false;
    }
    return true;
}

/* A double has more than twice the precision of a float, so rounding these results again does no harm. */
static Node *evaluate_floating(Graph *graph, const Node *node)
{
    double left = floating_value(node->inputs[0]),
           right = floating_value(node->inputs[node->input_count - 1]);
    double result;
    switch ((IrOp)node->op) {
    case IR_ADD: result = left + right; break;
    case IR_SUB: result = left - right; break;
    case IR_MUL: result = left * right; break;
    case IR_DIV: result = left / right; break;
    case IR_NEG: result = -left; break;
    case IR_ABS: result = fabs(left); break;
    case IR_SQRT: result = sqrt(left); break;
    case IR_COMPARE: return int_constant(graph, java_compare(left, right, (i32)node->value));
    default: return NULL;
    }
    return isnan(result) ? NULL : floating_constant(graph, node->kind, result);
}

static Node *evaluate_conversion(Graph *graph, Kind kind, const Node *input)
{
    if (kind_is_integer(input->kind))
        return kind_is_integer(kind)
                   ? constant_of(graph, kind, input->value)
                   : floating_constant(graph, kind,
                                       kind == KIND_FLOAT ? (float)input->value : (double)input->value);
    double value = floating_value(input);
    if (kind_is_floating(kind))
        return floating_constant(graph, kind, value);
    return constant_of(graph, kind, kind == KIND_INT ? java_to_int(value) : java_to_long(value));
}

static Node *evaluate(Graph *graph, const Node *node)
{
    for (u32 i = 0; i < node->input_count; i++)
        if (!is_constant(node->inputs[i]))
            return NULL;
    if (node->op == IR_BIT_CAST)
        return constant_of(graph, node->kind, node->inputs[0]->value);
    if (node->op == IR_CONVERT)
        return evaluate_conversion(graph, node->kind, node->inputs[0]);
    if (kind_is_floating(node->inputs[0]->kind))
        return evaluate_floating(graph, node);
    i64 result;
    return evaluate_integers(node, &result) ? constant_of(graph, node->kind, result) : NULL;
}

static bool is_power_of_two(u64 value)
{
    return value && !(value & (value - 1));
}

/* How many of the lowest bits are sure to be zero. */
static u32 zero_bits(const Node *node, u32 depth)
{
    enum { MAX_DEPTH = 4 };
    if (is_constant(node))
        return node->value ? (u32)__builtin_ctzll((u64)node->value) : 64;
    if (depth == MAX_DEPTH)
        return 0;
    if (is_op_by_constant(node, IR_SHL))
        return (u32)node->inputs[1]->value;
    if (node->op == IR_MUL)
        return zero_bits(node->inputs[1], depth + 1);
    if (node->op == IR_CONVERT && kind_is_integer(node->inputs[0]->kind))
        return zero_bits(node->inputs[0], depth + 1);
    if (node->op != IR_PHI || !block_is_header(node->block) || node->input_count != 2 || !phi_stride(node))
        return 0;
    u32 start = zero_bits(resolved(node->inputs[0]), depth + 1),
        stride = (u32)__builtin_ctzll((u64)phi_stride(node));
    return MIN(start, stride);
}

static Node *fold_mask(Graph *graph, Node *left, i64 mask)
{
    Stamp stamp = stamp_at(graph, left);
    if (mask == -1 || (is_power_of_two((u64)mask + 1) && stamp_within(stamp, stamp_range(0, mask))))
        return left;
    u32 width = mask ? 64 - (u32)__builtin_clzll((u64)mask) : 0;
    if (zero_bits(left, 0) >= width)
        return constant_of(graph, left->kind, 0);
    for (u32 i = 0; i < 2 && left->op == IR_ADD; i++)
        if (zero_bits(left->inputs[i], 0) >= width)
            return add_by_constant(graph, IR_AND, left->inputs[!i], mask);
    if (left->op == IR_NARROW && (u64)mask >> (8 << type_facts[left->type].shift) == 0)
        return add_by_constant(graph, IR_AND, left->inputs[0], mask);
    return NULL;
}

static Node *fold_shift_by_constant(Graph *graph, Node *node, Node *left, i64 count)
{
    u32 bits = kind_bits(node->kind), distance = (u32)count % bits;
    if (!distance)
        return left;
    node->inputs[1] = int_constant(graph, distance);
    if (is_op_by_constant(left, node->op) && left->inputs[1]->value + distance < bits)
        return add_by_constant(graph, node->op, left->inputs[0], left->inputs[1]->value + distance);
    return NULL;
}

static Node *fold_by_constant(Graph *graph, Node *node, Node *left, i64 constant)
{
    IrOp op = node->op;
    bool associates = op == IR_ADD || op == IR_MUL || op == IR_AND || op == IR_OR || op == IR_XOR;
    if (associates && is_op_by_constant(left, op))
        return add_binary(graph, op, left->inputs[0],
                          add_binary(graph, op, left->inputs[1], node->inputs[1]));
    switch (op) {
    case IR_ADD:
    case IR_XOR: return constant ? NULL : left;
    case IR_OR: return constant == -1 ? node->inputs[1] : constant ? NULL : left;
    case IR_AND: return fold_mask(graph, left, constant);
    case IR_SUB: return add_by_constant(graph, IR_ADD, left, -constant);
    case IR_MUL:
        if (constant == -1)
            return add_unary(graph, IR_NEG, node->kind, left);
        return is_power_of_two((u64)constant)
                   ? add_by_constant(graph, IR_SHL, left, __builtin_ctzll((u64)constant))
                   : NULL;
    case IR_DIV:
    case IR_REM:
    case IR_UNSIGNED_DIV:
    case IR_UNSIGNED_REM: return constant ? fold_division(graph, op, left, constant) : NULL;
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
    case IR_ROTATE_RIGHT: return fold_shift_by_constant(graph, node, left, constant);
    default: return NULL;
    }
}

static bool are_opposite_distances(const Node *first, const Node *second, u32 bits)
{
    if (is_constant(first) && is_constant(second))
        return (first->value + second->value) % bits == 0;
    if (first->op == IR_SUB)
        return is_constant(first->inputs[0]) && first->inputs[0]->value % bits == 0 &&
               first->inputs[1] == second;
    return first->op == IR_NEG && first->inputs[0] == second;
}

static Node *fold_rotation(Graph *graph, Node *up, Node *down)
{
    u32 bits = kind_bits(up->kind);
    if (up->op != IR_SHL || down->op != IR_USHR || up->inputs[0] != down->inputs[0] ||
        !(are_opposite_distances(up->inputs[1], down->inputs[1], bits) ||
          are_opposite_distances(down->inputs[1], up->inputs[1], bits)))
        return NULL;
    return add_binary(graph, IR_ROTATE_RIGHT, up->inputs[0], down->inputs[1]);
}

static Node *fold_difference(Graph *graph, Node *left, Node *right)
{
    if (left == right)
        return constant_of(graph, left->kind, 0);
    if (is_constant_of(left, 0))
        return add_unary(graph, IR_NEG, right->kind, right);
    if (left->op == IR_ADD && (left->inputs[0] == right || left->inputs[1] == right))
        return left->inputs[left->inputs[0] == right];
    return NULL;
}

static Node *fold_integers(Graph *graph, Node *node, Node *left, Node *right)
{
    Node *simpler;
    if (is_constant(right) && (simpler = fold_by_constant(graph, node, left, right->value)))
        return simpler;
    switch ((IrOp)node->op) {
    case IR_ADD:
        if (left->op == IR_SUB && left->inputs[1] == right)
            return left->inputs[0];
        return right->op == IR_SUB && right->inputs[1] == left ? right->inputs[0] : NULL;
    case IR_SUB: return fold_difference(graph, left, right);
    case IR_AND: return left == right ? left : NULL;
    case IR_XOR: return left == right ? constant_of(graph, node->kind, 0) : NULL;
    case IR_OR:
        if (left == right)
            return left;
        return left->op == IR_SHL ? fold_rotation(graph, left, right) : fold_rotation(graph, right, left);
    case IR_SHL:
    case IR_SHR:
    case IR_USHR:
        if (is_op_by_constant(right, IR_AND) && !(~right->inputs[1]->value & (kind_bits(node->kind) - 1)))
            node->inputs[1] = right->inputs[0];
        return NULL;
    case IR_MIN:
    case IR_MAX:
        if (test_holds(graph, (Test){left, REL_LE, right}))
            return node->op == IR_MIN ? left : right;
        if (test_holds(graph, (Test){right, REL_LE, left}))
            return node->op == IR_MIN ? right : left;
        return NULL;
    default: return NULL;
    }
}

static Node *fold_floating(Graph *graph, const Node *node, Node *left, const Node *right)
{
    if (!is_constant(right))
        return NULL;
    double constant = floating_value(right);
    int exponent;
    if (node->op == IR_MUL && constant == 2)
        return add_binary(graph, IR_ADD, left, left);
    if (node->op == IR_DIV && fabs(frexp(constant, &exponent)) == 0.5 && abs(exponent) < 100)
        return add_binary(graph, IR_MUL, left, floating_constant(graph, node->kind, 1 / constant));
    return NULL;
}

static Node *fold_unary(Graph *graph, Node *node, Node *input)
{
    switch ((IrOp)node->op) {
    case IR_NEG:
    case IR_BIT_CAST:
    case IR_REVERSE_BYTES: return input->op == node->op ? input->inputs[0] : NULL;
    case IR_ABS: return kind_is_integer(node->kind) && stamp_at(graph, input).low >= 0 ? input : NULL;
    case IR_NARROW: return stamp_within(stamp_at(graph, input), stamp_of_type(node->type)) ? input : NULL;
    case IR_CONVERT:
        if (input->op == IR_CONVERT && input->kind == KIND_LONG && input->inputs[0]->kind == KIND_INT)
            return add_convert(graph, node->kind, input->inputs[0]);
        return NULL;
    default: return NULL;
    }
}

/* What `sum` adds to `base`; NULL if it is neither that nor a sum of it. */
static Node *amount_added(Graph *graph, Node *sum, Node *base)
{
    if (sum == base)
        return constant_of(graph, base->kind, 0);
    for (u32 i = 0; i < 2 && sum->op == IR_ADD; i++)
        if (resolved(sum->inputs[i]) == base)
            return resolved(sum->inputs[!i]);
    return NULL;
}

/* A running total waits only for the addition if it is the amount that is chosen. */
static Node *choose_amount(Graph *graph, Test test, Node *if_true, Node *if_false)
{
    const Node *sum = if_true->op == IR_ADD ? if_true : if_false;
    for (u32 i = 0; i < 2 && sum->op == IR_ADD; i++) {
        Node *total = resolved(sum->inputs[i]);
        Node *first = total->op == IR_PHI ? amount_added(graph, if_true, total) : NULL;
        Node *second = first ? amount_added(graph, if_false, total) : NULL;
        if (second)
            return add_binary(graph, IR_ADD, total, add_select(graph, test, first, second));
    }
    return NULL;
}

static Node *fold_choice(Graph *graph, Node *node)
{
    Test test = node_test(node);
    Answer answer = test_decide(graph, &test);
    node_set_test(node, test);
    if (node->op == IR_TEST)
        return answer == ANSWER_UNKNOWN ? NULL : int_constant(graph, answer == ANSWER_YES);
    Node *if_true = node->inputs[2], *if_false = node->inputs[3];
    if (answer != ANSWER_UNKNOWN || if_true == if_false)
        return answer == ANSWER_YES ? if_true : if_false;
    if (node->kind == KIND_INT && is_constant(if_true) && is_constant(if_false) &&
        (if_true->value | if_false->value) == 1 && !(if_true->value & if_false->value))
        return add_test(graph, if_true->value ? test : test_negated(test));
    Node *total = kind_is_integer(node->kind) ? choose_amount(graph, test, if_true, if_false) : NULL;
    if (total)
        return total;
    if (if_true == test.right && if_false == test.left)
        test = test_mirrored(test);
    if (!kind_is_integer(node->kind) || if_true != test.left || if_false != test.right)
        return NULL;
    u8 strict = test.relation & ~REL_EQ;
    return strict == REL_LT || strict == REL_GT
               ? add_binary(graph, strict == REL_LT ? IR_MIN : IR_MAX, if_true, if_false)
               : NULL;
}

static Node *fold_class_field(Graph *graph, const Node *node, const Class *cls)
{
    /* In code that cannot be reached, a vtable index may be out of range. */
    i64 vtable_offset = node->value - (i64)offsetof(Class, vtable);
    if (vtable_offset >= (i64)(cls->vtable_length * sizeof(LowPointer)))
        return NULL;
    Slot value = load_slot(node->type, (const u8 *)cls + node->value);
    if (vtable_offset >= 0)
        return method_constant(graph, low_address((LowPointer)value));
    return value && node->value == offsetof(Class, component)
               ? class_constant(graph, low_address((LowPointer)value))
               : constant_of(graph, node->kind, (i64)value);
}

static Node *fold_metadata(Graph *graph, const Node *node, Node *input)
{
    Object *object = input->op == IR_OBJECT ? handle_get(input->handle) : NULL;
    const void *metadata = is_constant(input) ? constant_pointer(input) : NULL;
    switch ((IrOp)node->op) {
    case IR_CLASS_OF: {
        Stamp stamp = stamp_at(graph, input);
        return stamp.exact ? class_constant(graph, stamp.cls) : NULL;
    }
    case IR_LENGTH:
        if (input->op == IR_NEW_ARRAY)
            return resolved(input->inputs[0]);
        return object && class_is_array(class_of(object)) ? int_constant(graph, array_length(object)) : NULL;
    case IR_MIRROR:
        if (input->op == IR_MIRRORED)
            return input->inputs[0];
        return metadata ? object_constant(graph, class_mirror(metadata)) : NULL;
    case IR_MIRRORED:
        if (input->op == IR_MIRROR)
            return input->inputs[0];
        return object && class_of(object)->shape == SHAPE_MIRROR ? class_constant(graph, mirror_class(object))
                                                                 : NULL;
    case IR_METADATA: return metadata ? fold_class_field(graph, node, metadata) : NULL;
    default: return NULL;
    }
}

/* (x + c) op y, as (x op y) + c'. */
static Node *move_constant_out(Graph *graph, const Node *node)
{
    bool scales = is_op_by_constant(node, IR_MUL) || is_op_by_constant(node, IR_SHL);
    bool adds = node->op == IR_ADD && !is_constant(node->inputs[1]);
    for (u32 i = 0; i < (adds ? 2u : 1u); i++) {
        Node *sum = node->inputs[i];
        if (!is_op_by_constant(sum, IR_ADD) || !kind_is_integer(sum->kind))
            continue;
        Node *base = sum->inputs[0], *constant = sum->inputs[1];
        if (adds)
            return add_binary(graph, IR_ADD, add_binary(graph, IR_ADD, base, node->inputs[!i]), constant);
        if (scales)
            return add_binary(graph, IR_ADD, add_binary(graph, node->op, base, node->inputs[1]),
                              add_binary(graph, node->op, constant, node->inputs[1]));
        if (node->op == IR_CONVERT && node->kind == KIND_LONG && adds_exactly(graph, sum))
            return add_by_constant(graph, IR_ADD, add_convert(graph, KIND_LONG, base), constant->value);
    }
    return NULL;
}

Node *fold(Graph *graph, Node *node)
{
    if (node->op >= IR_CLASS_OF)
        return node->input_count ? fold_metadata(graph, node, node->inputs[0]) : NULL;
    if (node_has(node, TESTS))
        return fold_choice(graph, node);

    Node *simpler = evaluate(graph, node);
    if (!simpler && graph->unrolling)
        simpler = move_constant_out(graph, node);
    if (simpler || node->input_count != 2)
        return simpler ? simpler : fold_unary(graph, node, node->inputs[0]);

    Node *left = node->inputs[0], *right = node->inputs[1];
    if (node_has(node, COMMUTES) && !is_constant(right) && (is_constant(left) || left->id < right->id)) {
        node->inputs[0] = right;
        node->inputs[1] = left;
    }
    return kind_is_integer(left->kind) ? fold_integers(graph, node, node->inputs[0], node->inputs[1])
                                       : fold_floating(graph, node, node->inputs[0], node->inputs[1]);
}
