/* divide.c: integer division by a constant, as a multiplication by its scaled reciprocal.
 *
 * For 2^(l-1) < d < 2^l and m = floor(2^p / d) + 1, the product m * n / 2^p exceeds n / d by less than 1 / d
 * whenever |n| * (m * d - 2^p) < 2^p. Its floor is then the quotient of a dividend that is not negative, and
 * one less than that of a dividend that is. */
#include "jit/opt/reduce.h"

typedef unsigned __int128 Wide;

typedef struct Reciprocal {
    u64 multiplier;
    u32 shift;
} Reciprocal;

/* The smallest p, from `bits` up, that serves all dividends of that many bits. */
static Reciprocal reciprocal_of(u64 divisor, u32 bits)
{
    for (u32 shift = bits;; shift++) {
        Wide power = (Wide)1 << shift, multiplier = power / divisor + 1;
        if ((multiplier * divisor - power) << (bits - 1) < power)
            return (Reciprocal){(u64)multiplier, shift};
    }
}

static Node *divide_by_positive(Graph *graph, Node *dividend, u64 divisor)
{
    u32 bits = kind_bits(dividend->kind);
    Node *sign = add_by_constant(graph, IR_SHR, dividend, bits - 1);
    if (!(divisor & (divisor - 1))) {
        u32 shift = (u32)__builtin_ctzll(divisor);
        Node *bias = add_by_constant(graph, IR_USHR, sign, bits - shift);
        return add_by_constant(graph, IR_SHR, add_binary(graph, IR_ADD, dividend, bias), shift);
    }
    Reciprocal reciprocal = reciprocal_of(divisor, bits);
    Node *floor;
    if (dividend->kind == KIND_INT) {
        Node *product = add_by_constant(graph, IR_MUL, add_convert(graph, KIND_LONG, dividend),
                                        (i64)reciprocal.multiplier);
        floor = add_convert(graph, KIND_INT, add_by_constant(graph, IR_SHR, product, reciprocal.shift));
    } else {
        Node *high = add_by_constant(graph, IR_MUL_HIGH, dividend, (i64)reciprocal.multiplier);
        if ((i64)reciprocal.multiplier < 0)
            high = add_binary(graph, IR_ADD, high, dividend);
        floor = add_by_constant(graph, IR_SHR, high, reciprocal.shift - 64);
    }
    return add_binary(graph, IR_SUB, floor, sign);
}

Node *fold_division(Graph *graph, IrOp op, Node *dividend, i64 divisor)
{
    bool is_unsigned = op == IR_UNSIGNED_DIV || op == IR_UNSIGNED_REM;
    bool remainder = op == IR_REM || op == IR_UNSIGNED_REM;
    Stamp stamp = stamp_at(graph, dividend);
    if (divisor == stamp_any(dividend->kind).low || (is_unsigned && divisor < 0))
        return NULL;
    i64 magnitude = divisor < 0 ? -divisor : divisor;

    Node *quotient;
    if (!(magnitude & (magnitude - 1)) && (is_unsigned || stamp.low >= 0 || magnitude == 1)) {
        if (remainder)
            return add_by_constant(graph, IR_AND, dividend, magnitude - 1);
        quotient = add_by_constant(graph, IR_USHR, dividend, __builtin_ctzll((u64)magnitude));
    } else if (is_unsigned && stamp.low < 0) {
        return NULL;
    } else {
        quotient = divide_by_positive(graph, dividend, (u64)magnitude);
    }
    if (!remainder)
        return divisor < 0 ? add_unary(graph, IR_NEG, quotient->kind, quotient) : quotient;
    Node *rest = add_binary(graph, IR_SUB, dividend, add_by_constant(graph, IR_MUL, quotient, magnitude));
    learn_stamp(graph, rest, stamp_range(stamp.low < 0 ? 1 - magnitude : 0, magnitude - 1));
    return rest;
}
