/* baseline_arithmetic.c: baseline code for computing. Floating-point values rest in general registers. */
#include "interp/arithmetic.h"
#include "jit/x64/baseline.h"

typedef struct Operation {
    Baseline *baseline;
    Assembler *as;
    BasicType type; /* of the first operand */
    Width width;
    u32 left, right; /* slots */
} Operation;

static u32 scalar_opcode(BasicType type, u32 opcode)
{
    return (type == TYPE_DOUBLE ? 0xF20F00 : 0xF30F00) | opcode;
}

static void load_xmm(const Operation *operation, Xmm to, u32 slot)
{
    emit_move_to_xmm(operation->as, operation->width, to, baseline_operand(operation->baseline, slot));
}

static void yield_xmm0(const Operation *operation, BasicType type)
{
    emit_move_from_xmm(operation->as, type_width(type),
                       reg(baseline_result(operation->baseline, operation->left)), 0);
}

static void integer_alu(const Operation *operation, Alu alu)
{
    Register left = baseline_register(operation->baseline, operation->left);
    i32 immediate;
    if (baseline_immediate(operation->baseline, operation->right, operation->width, &immediate))
        emit_alu_immediate(operation->as, alu, operation->width, reg(left), immediate);
    else
        emit_alu(operation->as, alu, operation->width, left,
                 baseline_operand(operation->baseline, operation->right));
}

static void integer_multiply(const Operation *operation)
{
    Register left = baseline_register(operation->baseline, operation->left);
    emit_op(operation->as, operation->width, 0x0FAF, left,
            baseline_operand(operation->baseline, operation->right));
}

static void integer_divide(const Operation *operation, Register wanted)
{
    Baseline *baseline = operation->baseline;
    Register divisor = baseline_register(baseline, operation->right);
    emit_test(operation->as, operation->width, reg(divisor), divisor);
    emit_jump(
        operation->as, CC_EQUAL,
        &baseline_detour(baseline, runtime_gates.call[RUNTIME_THROW_DIVIDE_BY_ZERO], PAUSE_THROWING)->start);
    baseline_load(baseline, RAX, operation->left);
    emit_divide(operation->as, operation->width, divisor);
    emit_move(operation->as, operation->width, baseline_result(baseline, operation->left), reg(wanted));
}

static void shift(const Operation *operation, ShiftKind kind)
{
    Operand left = reg(baseline_register(operation->baseline, operation->left));
    i32 count;
    if (baseline_immediate(operation->baseline, operation->right, W32, &count)) {
        emit_shift_immediate(operation->as, kind, operation->width, left,
                             count & (operation->width == W64 ? 63 : 31));
    } else {
        baseline_load(operation->baseline, RCX, operation->right);
        emit_shift(operation->as, kind, operation->width, left);
    }
}

static void floating(const Operation *operation, u32 opcode)
{
    load_xmm(operation, 0, operation->left);
    load_xmm(operation, 1, operation->right);
    emit_op(operation->as, W32, scalar_opcode(operation->type, opcode), 0, reg(1));
    yield_xmm0(operation, operation->type);
}

static void floating_remainder(const Operation *operation)
{
    baseline_flush(operation->baseline, operation->left);
    load_xmm(operation, 0, operation->left);
    load_xmm(operation, 1, operation->right);
    emit_call_leaf(operation->as, operation->type == TYPE_DOUBLE ? (const void *)java_double_remainder
                                                                 : (const void *)java_float_remainder);
    yield_xmm0(operation, operation->type);
}

static void floating_negate(const Operation *operation)
{
    emit_op(operation->as, operation->width, 0x0FBA, 7,
            reg(baseline_register(operation->baseline, operation->left))); /* btc */
    emit_u8(operation->as, operation->width == W64 ? 63 : 31);
}

/* The flags become 1, 0 or -1. */
static void yield_comparison(const Operation *operation, Condition greater, Condition less)
{
    emit_set(operation->as, greater, RAX);
    emit_set(operation->as, less, RDX);
    emit_alu(operation->as, ALU_SUB, W8, RAX, reg(RDX));
    emit_load(operation->as, TYPE_BYTE, baseline_result(operation->baseline, operation->left), reg(RAX));
}

/* Unordered operands compare as "below", so which goes first decides what they give. */
static void floating_compare(const Operation *operation, bool unordered_is_greater)
{
    load_xmm(operation, unordered_is_greater, operation->left);
    load_xmm(operation, !unordered_is_greater, operation->right);
    emit_op(operation->as, W32, operation->type == TYPE_DOUBLE ? 0x660F2E : 0x0F2E, 0, reg(1));
    yield_comparison(operation, unordered_is_greater ? CC_BELOW : CC_ABOVE,
                     unordered_is_greater ? CC_ABOVE : CC_BELOW);
}

static void narrow_to(const Operation *operation, BasicType type)
{
    Register value = baseline_register(operation->baseline, operation->left);
    emit_load(operation->as, type, value, reg(value));
}

static void convert(const Operation *operation, BasicType to)
{
    Baseline *baseline = operation->baseline;
    bool from_integer = operation->type == TYPE_INT || operation->type == TYPE_LONG;
    if (from_integer) {
        Operand from = baseline_operand(baseline, operation->left);
        emit_op(operation->as, W32, 0x0F57, 0, reg(0)); /* xorps, so as not to wait for xmm0 */
        emit_op(operation->as, operation->width, scalar_opcode(to, 0x2A), 0, from);
        yield_xmm0(operation, to);
        return;
    }
    load_xmm(operation, 0, operation->left);
    if (to == TYPE_INT || to == TYPE_LONG) {
        emit_truncate(operation->as, to, baseline_result(baseline, operation->left), operation->type, 0);
    } else {
        emit_op(operation->as, W32, scalar_opcode(operation->type, 0x5A), 0, reg(0));
        yield_xmm0(operation, to);
    }
}

bool baseline_arithmetic(Baseline *baseline)
{
    Op op = baseline->insn.op;
    if (op < OP_IADD || op > OP_DCMPG)
        return false;
    Origin origin = baseline->code->origins[baseline->index];
    BasicType type = type_of_letter(*op_facts[op].operands);
    u32 left = baseline->top - origin.pops;
    const Operation *operation =
        &(Operation){baseline, &baseline->as, type, type_width(type), left, left + type_facts[type].slots};
    /* clang-format off */
    switch (op) {
    case OP_IADD: case OP_LADD: integer_alu(operation, ALU_ADD); break;
    case OP_ISUB: case OP_LSUB: integer_alu(operation, ALU_SUB); break;
    case OP_IAND: case OP_LAND: integer_alu(operation, ALU_AND); break;
    case OP_IOR: case OP_LOR: integer_alu(operation, ALU_OR); break;
    case OP_IXOR: case OP_LXOR: integer_alu(operation, ALU_XOR); break;
    case OP_IMUL: case OP_LMUL: integer_multiply(operation); break;
    case OP_IDIV: case OP_LDIV: integer_divide(operation, RAX); break;
    case OP_IREM: case OP_LREM: integer_divide(operation, RDX); break;
    case OP_ISHL: case OP_LSHL: shift(operation, SHIFT_SHL); break;
    case OP_ISHR: case OP_LSHR: shift(operation, SHIFT_SAR); break;
    case OP_IUSHR: case OP_LUSHR: shift(operation, SHIFT_SHR); break;
    case OP_INEG: case OP_LNEG:
        emit_unary(operation->as, UNARY_NEG, operation->width, reg(baseline_register(baseline, left)));
        break;
    case OP_FADD: case OP_DADD: floating(operation, 0x58); break;
    case OP_FMUL: case OP_DMUL: floating(operation, 0x59); break;
    case OP_FSUB: case OP_DSUB: floating(operation, 0x5C); break;
    case OP_FDIV: case OP_DDIV: floating(operation, 0x5E); break;
    case OP_FREM: case OP_DREM: floating_remainder(operation); break;
    case OP_FNEG: case OP_DNEG: floating_negate(operation); break;
    case OP_FCMPL: case OP_DCMPL: floating_compare(operation, false); break;
    case OP_FCMPG: case OP_DCMPG: floating_compare(operation, true); break;
    case OP_LCMP:
        integer_alu(operation, ALU_CMP);
        yield_comparison(operation, CC_GREATER, CC_LESS);
        break;
    case OP_I2B: narrow_to(operation, TYPE_BYTE); break;
    case OP_I2C: narrow_to(operation, TYPE_CHAR); break;
    case OP_I2S: narrow_to(operation, TYPE_SHORT); break;
    case OP_L2I: narrow_to(operation, TYPE_INT); break;
    case OP_I2L: {
        Register value = baseline_register(baseline, left);
        emit_op(operation->as, W64, 0x63, value, reg(value)); /* movsxd */
        break;
    }
    default: convert(operation, origin.result);
    }
    /* clang-format on */
    return true;
}
