/* generate_arithmetic.c: the code of the optimiser's pure operations and tests.
 *
 * A result may have the register of any input that is not needed afterwards, so it is written last. */
#include "jit/x64/emitter.h"

static bool mentions(Operand operand, int number)
{
    return operand.base == number || (!operand.is_register && operand.index == number);
}

static VexFlags vex_width(Kind kind)
{
    return kind_width(kind) == W64 ? VEX_W : 0;
}

static void compare_floating(Emitter *emitter, u32 left, u32 right)
{
    emit_vex(emitter->as, 0, emitter->node->inputs[0]->kind == KIND_DOUBLE ? 0x660F2E : 0x0F2E,
             input_register(emitter, left), NO_SOURCE, reg(input_register(emitter, right))); /* vucomis */
}

/* An unordered result sets the flags as "below" and "equal" do together. */
static Condition test_floating(Emitter *emitter)
{
    const Node *node = emitter->node;
    bool if_unordered = node->relation & REL_UNORDERED;
    u8 ordered = if_unordered ? node->relation ^ REL_OUTCOMES : node->relation;
    Condition holds;
    if (ordered == REL_EQ && node->inputs[0] != node->inputs[1]) {
        emit_vex(emitter->as, 0, scalar_opcode(node->inputs[0]->kind, 0xC2), SCRATCH_XMM,
                 input_register(emitter, 0), reg(input_register(emitter, 1))); /* vcmpeq */
        emit_u8(emitter->as, 0);
        emit_vex(emitter->as, 0, 0x660F7E, SCRATCH_XMM, NO_SOURCE, reg(RAX)); /* vmovd */
        emit_test(emitter->as, W32, reg(RAX), RAX);
        holds = CC_NOT_EQUAL;
    } else {
        bool swaps = ordered == REL_LT || ordered == REL_LE;
        compare_floating(emitter, swaps, !swaps);
        holds = ordered == REL_NE                             ? CC_NOT_EQUAL
                : ordered == REL_EQ || ordered == REL_ORDERED ? CC_NO_PARITY
                : ordered & REL_EQ                            ? CC_ABOVE_EQUAL
                                                              : CC_ABOVE;
    }
    return if_unordered ? negate(holds) : holds;
}

/* Leaves CC_EQUAL for an instance, and for null if that is to have the same result. */
static Condition test_type(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Register object = input_register(emitter, 0);
    bool for_instance = node->relation & REL_IS_INSTANCE, for_null = node->relation & REL_IS_NULL;
    Label done = {0};
    if (node->nullable_base && for_null == for_instance) {
        emit_test(as, W32, reg(object), object);
        emit_jump_short(as, CC_EQUAL, &done);
    } else if (node->nullable_base) {
        emit_alu_immediate(as, ALU_CMP, W32, reg(object), 1);
        emit_jump_short(as, CC_BELOW, &done);
    }
    const Class *cls = is_constant(node->inputs[1]) ? constant_pointer(node->inputs[1]) : NULL;
    if (cls && class_is_final(cls)) {
        emit_alu_immediate(as, ALU_CMP, W32, object_class(object), (i32)low_pointer(cls));
    } else if (type_test_is_inline(node)) {
        emit_move(as, W32, RAX, object_class(object));
        emit_alu_immediate(as, ALU_CMP, W32,
                           mem(RAX, (i64)(offsetof(Class, display) + cls->depth * sizeof(LowPointer))),
                           (i32)low_pointer(cls));
    } else if (cls) {
        emit_move(as, W32, R10, object_class(object));
        emit_subtype_test(as, cls);
    } else {
        emit_move(as, W32, R10, object_class(object));
        move_input(emitter, R11, 1);
        emit_alu(as, ALU_CMP, W32, R10, reg(R11));
        emit_jump_short(as, CC_EQUAL, &done);
        emit_call_address(as, runtime_gates.is_subtype);
        emit_alu_immediate(as, ALU_CMP, W32, reg(RAX), 1);
    }
    emit_bind(as, &done);
    return for_instance ? CC_EQUAL : CC_NOT_EQUAL;
}

/* Returns the relation as the flags show it, which may have the operands the other way round. */
static u8 compare_integers(Emitter *emitter, u8 relation)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Width width = kind_width(node->inputs[0]->kind);
    if (node->memory && input_is_immediate(emitter, 0)) {
        Width size = type_width(node->memory->type);
        i32 value = input_immediate(emitter, 0);
        emit_alu_immediate(as, ALU_CMP, size, second_operand(emitter), size == W16 ? (i16)value : value);
        return relation_mirrored(relation);
    }
    bool is_immediate = !node->memory && input_is_immediate(emitter, 1);
    Operand left = input_operand(emitter, 0);
    if (relation & REL_BITS && is_immediate)
        emit_test_immediate(as, width, left, input_immediate(emitter, 1));
    else if (relation & REL_BITS)
        emit_test(as, width, second_operand(emitter), left.base);
    else if (is_immediate && !input_immediate(emitter, 1) && left.is_register)
        emit_test(as, width, left, left.base);
    else if (is_immediate)
        emit_alu_immediate(as, ALU_CMP, width, left, input_immediate(emitter, 1));
    else
        emit_alu(as, ALU_CMP, width, left.base, second_operand(emitter));
    return relation;
}

Condition generate_test(Emitter *emitter)
{
    static const u8 conditions[2][REL_ORDERED] = {
        {[REL_LT] = CC_LESS, CC_EQUAL, CC_LESS_EQUAL, CC_GREATER, CC_NOT_EQUAL, CC_GREATER_EQUAL},
        {[REL_LT] = CC_BELOW, CC_EQUAL, CC_BELOW_EQUAL, CC_ABOVE, CC_NOT_EQUAL, CC_ABOVE_EQUAL},
    };
    const Node *node = emitter->node;
    if (node->relation & REL_TYPE)
        return test_type(emitter);
    if (kind_is_floating(node->inputs[0]->kind))
        return test_floating(emitter);
    u8 relation = compare_integers(emitter, node->relation);
    return conditions[!!(relation & REL_UNSIGNED)][relation & REL_ORDERED];
}

static void move_if(Emitter *emitter, Condition condition, u32 if_true, u32 if_false)
{
    Assembler *as = emitter->as;
    int result = emitter->placement->output;
    if (result == emitter->placement->inputs[if_true]) {
        condition = negate(condition);
        if_true = if_false;
    } else {
        move_input(emitter, result, if_false);
    }
    if (kind_is_floating(emitter->node->kind)) {
        Label done = {0};
        emit_jump_short(as, negate(condition), &done);
        move_input(emitter, result, if_true);
        emit_bind(as, &done);
    } else {
        emit_op(as, kind_width(emitter->node->kind), 0x0F40 | condition, result,
                input_operand(emitter, if_true)); /* cmov */
    }
}

static void generate_compare(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Register result = result_register(emitter);
    bool is_floating = kind_is_floating(node->inputs[0]->kind), swaps = is_floating && node->value > 0;
    if (is_floating)
        compare_floating(emitter, swaps, !swaps);
    else
        compare_integers(emitter, 0);
    bool by_carry = is_floating || node->relation & REL_UNSIGNED;
    emit_set(as, by_carry ? CC_ABOVE : CC_GREATER, swaps ? result : RAX);
    emit_set(as, by_carry ? CC_BELOW : CC_LESS, swaps ? RAX : result);
    emit_op(as, W8, 0x2A, RAX, reg(result)); /* sub */
    emit_load(as, TYPE_BYTE, result, reg(RAX));
}

/* Puts one operand in the result's register, and returns the other. */
static Operand begin_in_place(Emitter *emitter)
{
    Register result = result_register(emitter);
    Operand right = second_operand(emitter);
    if (result != input_register(emitter, 0) && mentions(right, result)) {
        if (right.is_register && node_has(emitter->node, COMMUTES))
            return reg(input_register(emitter, 0));
        emit_move(emitter->as, kind_width(emitter->node->kind), RAX, right);
        right = reg(RAX);
    }
    move_input(emitter, result, 0);
    return right;
}

static void generate_alu(Emitter *emitter, Alu alu)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Width width = kind_width(node->kind);
    Register result = result_register(emitter), left = input_register(emitter, 0);
    bool in_register = !node->memory && emitter->placement->inputs[1] != HOME;
    if (!node->memory && input_is_immediate(emitter, 1)) {
        i32 value = input_immediate(emitter, 1);
        if (alu == ALU_ADD && result != left) {
            emit_lea(as, width, result, mem(left, value));
        } else if (alu == ALU_AND && (value == UINT8_MAX || value == UINT16_MAX)) {
            emit_load(as, value == UINT8_MAX ? TYPE_BOOLEAN : TYPE_CHAR, result, reg(left));
        } else {
            move_input(emitter, result, 0);
            emit_alu_immediate(as, alu, width, reg(result), value);
        }
    } else if (alu == ALU_ADD && in_register &&
               (node->shift || (result != left && result != input_register(emitter, 1)))) {
        emit_lea(as, width, result, mem_indexed(left, input_register(emitter, 1), node->shift, 0));
    } else {
        emit_alu(as, alu, width, result, begin_in_place(emitter));
    }
}

static void generate_multiply(Emitter *emitter)
{
    Assembler *as = emitter->as;
    Width width = kind_width(emitter->node->kind);
    Register result = result_register(emitter), left = input_register(emitter, 0);
    if (emitter->node->memory || !input_is_immediate(emitter, 1)) {
        emit_op(as, width, 0x0FAF, result, begin_in_place(emitter)); /* imul */
        return;
    }
    i32 factor = input_immediate(emitter, 1);
    if (factor == 3 || factor == 5 || factor == 9) {
        emit_lea(as, width, result, mem_indexed(left, left, (u32)__builtin_ctz((u32)factor - 1), 0));
    } else {
        emit_op(as, width, 0x69, result, reg(left)); /* imul */
        emit_u32(as, (u32)factor);
    }
}

/* Those that leave their results in rax and rdx. */
static void generate_double_width(Emitter *emitter)
{
    Assembler *as = emitter->as;
    IrOp op = emitter->node->op;
    Width width = kind_width(emitter->node->kind);
    Register right = input_register(emitter, 1);
    move_input(emitter, RAX, 0);
    if (op == IR_MUL_HIGH || op == IR_UNSIGNED_MUL_HIGH) {
        emit_unary(as, op == IR_MUL_HIGH ? UNARY_IMUL : UNARY_MUL, width, reg(right));
    } else if ((op == IR_DIV || op == IR_REM) &&
               (emitter->node->inputs[0]->stamp.low < 0 || emitter->node->inputs[1]->stamp.low < 0)) {
        emit_divide(as, width, right);
    } else {
        emit_alu(as, ALU_XOR, W32, RDX, reg(RDX));
        emit_unary(as, UNARY_DIV, width, reg(right));
    }
    move_result(emitter, op == IR_DIV || op == IR_UNSIGNED_DIV ? RAX : RDX);
}

static void generate_shift(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Register result = result_register(emitter), left = input_register(emitter, 0);
    Width width = kind_width(node->kind);
    bool is_immediate = input_is_immediate(emitter, 1);
    u32 distance = is_immediate ? (u32)input_immediate(emitter, 1) % kind_bits(node->kind) : 0;
    if (node->op == IR_ROTATE_RIGHT && is_immediate) {
        emit_vex(as, vex_width(node->kind), 0xF20F3AF0, result, NO_SOURCE, reg(left)); /* rorx */
        emit_u8(as, distance);
    } else if (node->op == IR_ROTATE_RIGHT) {
        move_input(emitter, RCX, 1);
        move_input(emitter, result, 0);
        emit_shift(as, SHIFT_ROR, width, reg(result));
    } else if (node->op == IR_SHL && distance == 1) {
        emit_lea(as, width, result, mem_indexed(left, left, 0, 0));
    } else if (is_immediate) {
        move_input(emitter, result, 0);
        emit_shift_immediate(as,
                             node->op == IR_SHL   ? SHIFT_SHL
                             : node->op == IR_SHR ? SHIFT_SAR
                                                  : SHIFT_SHR,
                             width, reg(result), distance);
    } else {
        u32 opcode = node->op == IR_SHL   ? 0x660F38F7
                     : node->op == IR_SHR ? 0xF30F38F7
                                          : 0xF20F38F7; /* shlx, sarx, shrx */
        emit_vex(as, vex_width(node->kind), opcode, result, input_register(emitter, 1), reg(left));
    }
}

static void generate_conversion(Emitter *emitter)
{
    Assembler *as = emitter->as;
    Kind to = emitter->node->kind, from = emitter->node->inputs[0]->kind;
    int result = result_register(emitter), input = input_register(emitter, 0);
    if (kind_is_floating(from) && kind_is_floating(to)) {
        emit_vex(as, 0, scalar_opcode(from, 0x5A), result, input, reg(input));
    } else if (kind_is_floating(from)) {
        emit_truncate(as, type_of_kind(to), result, type_of_kind(from), input);
    } else if (kind_is_floating(to)) {
        emit_vex(as, 0, 0x0F57, result, result, reg(result)); /* or it would wait for the old value */
        emit_vex(as, vex_width(from), scalar_opcode(to, 0x2A), result, result, reg(input));
    } else if (to == KIND_INT) {
        emit_move(as, W32, result, reg(input));
    } else if (emitter->node->inputs[0]->stamp.low >= 0) {
        move_input(emitter, result, 0);
    } else {
        emit_op(as, W64, 0x63, result, reg(input)); /* movsxd */
    }
}

static void generate_integer(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Width width = kind_width(node->inputs[0]->kind);
    Register result = result_register(emitter);
    switch ((IrOp)node->op) {
    case IR_ADD: generate_alu(emitter, ALU_ADD); break;
    case IR_SUB: generate_alu(emitter, ALU_SUB); break;
    case IR_AND: generate_alu(emitter, ALU_AND); break;
    case IR_OR: generate_alu(emitter, ALU_OR); break;
    case IR_XOR: generate_alu(emitter, ALU_XOR); break;
    case IR_MUL: generate_multiply(emitter); break;
    case IR_MUL_HIGH ... IR_UNSIGNED_REM: generate_double_width(emitter); break;
    case IR_SHL ... IR_ROTATE_RIGHT: generate_shift(emitter); break;
    case IR_MIN:
    case IR_MAX:
        emit_alu(as, ALU_CMP, width, input_register(emitter, 0), input_operand(emitter, 1));
        move_if(emitter, node->op == IR_MIN ? CC_GREATER : CC_LESS, 1, 0);
        break;
    case IR_NEG:
        move_input(emitter, result, 0);
        emit_unary(as, UNARY_NEG, width, reg(result));
        break;
    case IR_ABS:
        move_input(emitter, RAX, 0);
        emit_unary(as, UNARY_NEG, width, reg(RAX));
        move_input(emitter, result, 0);
        emit_op(as, width, 0x0F40 | CC_NO_SIGN, result, reg(RAX)); /* cmov */
        break;
    case IR_BIT_COUNT: emit_op(as, width, 0xF30FB8, result, input_operand(emitter, 0)); break;
    case IR_LEADING_ZEROS: emit_op(as, width, 0xF30FBD, result, input_operand(emitter, 0)); break;
    case IR_TRAILING_ZEROS: emit_op(as, width, 0xF30FBC, result, input_operand(emitter, 0)); break;
    case IR_REVERSE_BYTES:
        move_input(emitter, result, 0);
        emit_u8(as, 0x40 | (width == W64) << 3 | (result >= R8));
        emit_u8(as, 0x0F); /* bswap */
        emit_u8(as, 0xC8 | (result & 7));
        break;
    case IR_NARROW: emit_load(as, node->type, result, input_operand(emitter, 0)); break;
    default: VM_UNREACHABLE();
    }
}

/* The operands are equal, and may be zeros of either sign; or one is not a number. */
static void generate_tied_extreme(Emitter *emitter, Stub *stub)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Xmm result = result_register(emitter), first = input_register(emitter, 0);
    Label unordered = {0};
    emit_jump_short(as, CC_PARITY, &unordered);
    emit_vex(as, 0, node->op == IR_MIN ? 0x0F56 : 0x0F54, result, first,
             input_operand(emitter, 1)); /* vorps, vandps */
    emit_jump(as, CC_ALWAYS, &stub->resume);
    emit_bind(as, &unordered);
    emit_vex(as, 0, scalar_opcode(node->kind, 0x58), result, first, input_operand(emitter, 1)); /* vadd */
    emit_jump(as, CC_ALWAYS, &stub->resume);
}

static void generate_extreme(Emitter *emitter)
{
    Stub *stub = add_stub(emitter, generate_tied_extreme);
    compare_floating(emitter, 0, 1);
    emit_jump(emitter->as, CC_EQUAL, &stub->entry);
    emit_vex(emitter->as, 0, scalar_opcode(emitter->node->kind, emitter->node->op == IR_MIN ? 0x5D : 0x5F),
             result_register(emitter), input_register(emitter, 0), input_operand(emitter, 1));
    emit_bind(emitter->as, &stub->resume);
}

static void generate_floating(Emitter *emitter)
{
    static const u8 binary_opcodes[] = {[IR_ADD] = 0x58, [IR_MUL] = 0x59, [IR_SUB] = 0x5C, [IR_DIV] = 0x5E};
    enum { EXACT_QUIETLY = 8 };
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Xmm result = result_register(emitter), first = input_register(emitter, 0);
    u64 sign = (u64)1 << (kind_bits(node->kind) - 1);
    switch ((IrOp)node->op) {
    case IR_NEG:
        emit_avx(emitter, 0, 0x0F57, result, first, literal_operand(emitter, sign));
        break; /* vxorps */
    case IR_ABS:
        emit_avx(emitter, 0, 0x0F54, result, first, literal_operand(emitter, sign - 1));
        break; /* vandps */
    case IR_MIN:
    case IR_MAX: generate_extreme(emitter); break;
    case IR_SQRT: emit_vex(as, 0, scalar_opcode(node->kind, 0x51), result, first, reg(first)); break;
    case IR_ROUND:
        emit_vex(as, 0, 0x660F3A0B, result, first, reg(first)); /* vroundsd */
        emit_u8(as, (u32)node->value | EXACT_QUIETLY);
        break;
    case IR_FMA: {
        Xmm sum = result == input_register(emitter, 2) ? result : SCRATCH_XMM;
        move_input(emitter, FIRST_FLOATING_REGISTER + sum, 2);
        emit_vex(as, vex_width(node->kind), 0x660F38B9, sum, first,
                 reg(input_register(emitter, 1))); /* vfmadd231 */
        move_result(emitter, FIRST_FLOATING_REGISTER + sum);
        break;
    }
    default:
        emit_avx(emitter, 0, scalar_opcode(node->kind, binary_opcodes[node->op]), result, first,
                 second_operand(emitter));
    }
}

void generate_arithmetic(Emitter *emitter)
{
    switch ((IrOp)emitter->node->op) {
    case IR_CONVERT: generate_conversion(emitter); break;
    case IR_BIT_CAST: move_input(emitter, emitter->placement->output, 0); break;
    case IR_COMPARE: generate_compare(emitter); break;
    case IR_SELECT: move_if(emitter, generate_test(emitter), 2, 3); break;
    case IR_TEST:
        emit_set(emitter->as, generate_test(emitter), RAX);
        emit_load(emitter->as, TYPE_BOOLEAN, result_register(emitter), reg(RAX));
        break;
    default:
        if (kind_is_floating(emitter->node->kind))
            generate_floating(emitter);
        else
            generate_integer(emitter);
    }
}
