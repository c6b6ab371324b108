/* infer.c: the stamps of results. */
#include "jit/opt/reduce.h"

typedef __int128 Wide;

/* Anything, if the operation may have overflowed. */
static Stamp exact_range(Kind kind, Wide low, Wide high)
{
    Stamp any = stamp_any(kind);
    return low >= any.low && high <= any.high ? stamp_range((i64)low, (i64)high) : any;
}

static Stamp product_range(Kind kind, Stamp left, Wide right_low, Wide right_high)
{
    Wide a = left.low * right_low, b = left.low * right_high, c = left.high * right_low,
         d = left.high * right_high;
    return exact_range(kind, MIN(MIN(a, b), MIN(c, d)), MAX(MAX(a, b), MAX(c, d)));
}

static i64 all_bits_up_to(i64 value)
{
    return value ? (i64)(UINT64_MAX >> __builtin_clzll((u64)value)) : 0;
}

static Stamp shift_range(const Node *node, Stamp input, Stamp count)
{
    u32 bits = kind_bits(node->kind);
    if (count.low != count.high) {
        bool shrinks = node->op == IR_SHR || (node->op == IR_USHR && input.low >= 0);
        return shrinks ? stamp_range(MIN(input.low, 0), MAX(input.high, 0)) : stamp_any(node->kind);
    }
    u32 distance = (u32)count.low % bits;
    if (node->op == IR_SHL)
        return product_range(node->kind, input, (Wide)1 << distance, (Wide)1 << distance);
    if (node->op == IR_SHR || input.low >= 0 || !distance)
        return stamp_range(input.low >> distance, input.high >> distance);
    return stamp_range(0, (i64)(UINT64_MAX >> (64 - bits + distance)));
}

static Stamp binary_range(const Node *node, Stamp left, Stamp right)
{
    Kind kind = node->kind;
    switch ((IrOp)node->op) {
    case IR_ADD: return exact_range(kind, (Wide)left.low + right.low, (Wide)left.high + right.high);
    case IR_SUB: return exact_range(kind, (Wide)left.low - right.high, (Wide)left.high - right.low);
    case IR_MUL: return product_range(kind, left, right.low, right.high);
    case IR_DIV:
        if (right.low < 0)
            break;
        return stamp_range(MIN(left.low, 0) / MAX(right.low, 1), MAX(left.high, 0) / MAX(right.low, 1));
    case IR_REM: {
        i64 bound = (i64)(MAX(MAX(-(Wide)right.low, right.high), 1) - 1);
        return stamp_range(MAX(MIN(left.low, 0), -bound), MIN(MAX(left.high, 0), bound));
    }
    case IR_AND:
        if (left.low < 0 && right.low < 0)
            break;
        return stamp_range(0,
                           MIN(left.low < 0 ? INT64_MAX : left.high, right.low < 0 ? INT64_MAX : right.high));
    case IR_OR:
    case IR_XOR:
        if (left.low < 0 || right.low < 0)
            break;
        return stamp_range(node->op == IR_OR ? MAX(left.low, right.low) : 0,
                           all_bits_up_to(left.high | right.high));
    case IR_SHL:
    case IR_SHR:
    case IR_USHR: return shift_range(node, left, right);
    case IR_MIN: return stamp_range(MIN(left.low, right.low), MIN(left.high, right.high));
    case IR_MAX: return stamp_range(MAX(left.low, right.low), MAX(left.high, right.high));
    default: break;
    }
    return stamp_any(kind);
}

static Stamp unary_range(const Node *node, Stamp input)
{
    Kind kind = node->kind, input_kind = node->inputs[0]->kind;
    switch ((IrOp)node->op) {
    case IR_NEG: return exact_range(kind, -(Wide)input.high, -(Wide)input.low);
    case IR_ABS: return exact_range(kind, 0, MAX(-(Wide)input.low, input.high));
    case IR_CONVERT:
        return kind_is_integer(input_kind) ? exact_range(kind, input.low, input.high) : stamp_any(kind);
    case IR_BIT_COUNT:
    case IR_LEADING_ZEROS:
    case IR_TRAILING_ZEROS: return stamp_range(0, kind_bits(input_kind));
    default: return stamp_any(kind);
    }
}

static Stamp element_stamp(Stamp array)
{
    Class *component = array.cls ? class_component(array.cls) : NULL;
    if (!component || class_is_primitive(component))
        return stamp_any(KIND_REF);
    return stamp_of_class(component);
}

Stamp infer_stamp(Graph *graph, const Node *node)
{
    switch ((IrOp)node->op) {
    case IR_COMPARE: return stamp_range(-1, 1);
    case IR_TEST:
    case IR_COMPARE_AND_SET: return stamp_range(0, 1);
    case IR_SELECT:
        return stamp_union(node->kind, stamp_at(graph, node->inputs[2]), stamp_at(graph, node->inputs[3]));
    case IR_NARROW:
    case IR_METADATA: return stamp_of_type(node->type);
    case IR_LENGTH: return stamp_range(0, MAX_ARRAY_LENGTH);
    case IR_CLASS_OF:
    case IR_MIRRORED: return stamp_range(1, INT32_MAX);
    case IR_MIRROR: return stamp_exact(known_classes[KNOWN_Class]);
    case IR_CURRENT_THREAD: return (Stamp){.cls = known_classes[KNOWN_Thread], .nonnull = true};
    case IR_NEW:
    case IR_NEW_ARRAY: return stamp_exact(node->cls);
    case IR_BOX: return stamp_exact(node->layout->cls);
    case IR_LOAD:
        if (node->kind != KIND_REF)
            return stamp_of_type(node->type);
        if (node->field)
            return node->stamp.cls ? node->stamp
                                   : stamp_declared(node->field->holder, node->field->descriptor->text);
        return node->inputs[0]->kind == KIND_REF ? element_stamp(stamp_at(graph, node->inputs[0]))
                                                 : node->stamp;
    default: break;
    }
    if (!node_has(node, NUMBERED) || !kind_is_integer(node->kind))
        return node->stamp;
    Stamp first = stamp_at(graph, node->inputs[0]);
    return node->input_count == 1 ? unary_range(node, first)
                                  : binary_range(node, first, stamp_at(graph, node->inputs[1]));
}
