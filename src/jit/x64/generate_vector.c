/* generate_vector.c: the optimiser's vectors, in AVX2 or, at 64 bytes, AVX-512. */
#include "base/options.h"
#include "jit/x64/emitter.h"

/* k1 masks accesses; k2 is any node's to use. */
enum { K1 = 1, K2 = 2 };
enum {
    LANE_TYPES = 6,
    ONLY_AVX512 = 1u << 31,
    VEXTRACT_HALF = 0x660F3A3B,
    VEXTRACT_128 = 0x660F3A39,
    VRANGE = 0x660F3A50
};
enum { BLEND_SMALL = 0x660F3866 | ONLY_AVX512, BLEND = 0x660F3864 | ONLY_AVX512 };

static u32 lane_column(BasicType type)
{
    return type == TYPE_FLOAT ? 4 : type == TYPE_DOUBLE ? 5 : type_facts[type].shift;
}

/* By lane_column: byte, short, int, long, float, double. For shifts, the form with an immediate. */
static const u32 opcodes[][LANE_TYPES] = {
    [IR_ADD] = {0x660FFC, 0x660FFD, 0x660FFE, 0x660FD4, 0x0F58, 0x660F58},
    [IR_SUB] = {0x660FF8, 0x660FF9, 0x660FFA, 0x660FFB, 0x0F5C, 0x660F5C},
    [IR_MUL] = {0, 0x660FD5, 0x660F3840, 0x660F3840 | ONLY_AVX512, 0x0F59, 0x660F59},
    [IR_DIV] = {0, 0, 0, 0, 0x0F5E, 0x660F5E},
    [IR_AND] = {0x660FDB, 0x660FDB, 0x660FDB, 0x660FDB, 0x0F54, 0x660F54},
    [IR_OR] = {0x660FEB, 0x660FEB, 0x660FEB, 0x660FEB},
    [IR_XOR] = {0x660FEF, 0x660FEF, 0x660FEF, 0x660FEF, 0x0F57, 0x660F57},
    [IR_SHL] = {0, 0x660F71, 0x660F72, 0x660F73},
    [IR_SHR] = {0, 0, 0x660F72, 0x660F72 | ONLY_AVX512},
    [IR_USHR] = {0, 0, 0x660F72, 0x660F73},
    [IR_MIN] = {0, 0, 0x660F3839, 0x660F3839 | ONLY_AVX512, VRANGE | ONLY_AVX512, VRANGE | ONLY_AVX512},
    [IR_MAX] = {0, 0, 0x660F383D, 0x660F383D | ONLY_AVX512, VRANGE | ONLY_AVX512, VRANGE | ONLY_AVX512},
    [IR_ABS] = {0, 0, 0x660F381E, 0x660F381F | ONLY_AVX512},
    [IR_SQRT] = {0, 0, 0, 0, 0x0F51, 0x660F51},
    [IR_ROTATE_RIGHT] = {0, 0, 0x660F72 | ONLY_AVX512, 0x660F72 | ONLY_AVX512},
    [IR_BIT_COUNT] = {0, 0, 0x660F3855 | ONLY_AVX512, 0x660F3855 | ONLY_AVX512},
    [IR_LEADING_ZEROS] = {0, 0, 0x660F3844 | ONLY_AVX512, 0x660F3844 | ONLY_AVX512},
    [IR_SELECT] = {BLEND_SMALL, BLEND_SMALL, BLEND, BLEND, BLEND, BLEND},
};

/* The first processors with AVX-512 slow down when they use it. VBMI2 came with those that do not. */
u32 target_vector_bytes(void)
{
    bool is_wide = __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512bw") &&
                   __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512vbmi2") &&
                   __builtin_cpu_supports("avx512cd") && __builtin_cpu_supports("avx512vpopcntdq");
    return options.MaxVectorSize >= 64 && is_wide ? 64
           : options.MaxVectorSize >= 32          ? 32
           : options.MaxVectorSize >= 16          ? 16
                                                  : 0;
}

bool target_masks_vectors(u32 bytes)
{
    return bytes == 64;
}

u32 target_short_copy_bytes(void)
{
    return target_vector_bytes() == 64 ? 64 : 0;
}

bool target_has_vector_op(IrOp op, BasicType type, u32 bytes)
{
    u32 opcode = op < COUNT_OF(opcodes) ? opcodes[op][lane_column(type)] : 0;
    return opcode && (bytes == 64 || !(opcode & ONLY_AVX512));
}

bool target_converts_vectors(BasicType to, BasicType from, u32 bytes)
{
    return bytes == 64 || (from == TYPE_INT && type_facts[to].shift >= 2) ||
           (type_is_floating(from) && type_is_floating(to));
}

static u32 bytes_of(const Node *vector)
{
    return (u32)vector->lanes << type_facts[vector->type].shift;
}

static VexFlags length_flags(u32 bytes)
{
    return bytes == 64 ? EVEX_512 : bytes == 32 ? VEX_256 : 0;
}

VexFlags vector_flags(const Node *vector)
{
    return length_flags(bytes_of(vector));
}

static VexFlags evex_flags(BasicType type, u32 bytes)
{
    return length_flags(bytes) | EVEX | (type_facts[type].shift & 1 ? VEX_W : 0);
}

/* Sets k2 in the lanes where the relation holds. */
static void emit_lane_test(Assembler *as, BasicType type, u32 bytes, int left, u8 relation, Operand right)
{
    static const u8 of_integers[] = {[REL_LT] = 1, 0, 2, 6, 4, 5};
    static const u8 of_floats[] = {
        [REL_LT] = 0x11, 0, 0x12, 0x1E, 0x0C, 0x1D, 7, 3, 0x19, 8, 0x1A, 0x16, 4, 0x15};
    u32 opcode = type == TYPE_FLOAT        ? 0x0FC2
                 : type == TYPE_DOUBLE     ? 0x660FC2
                 : relation & REL_UNSIGNED ? 0x660F3A1E
                                           : 0x660F3A1F;
    emit_vex(as, evex_flags(type, bytes), opcode, K2, left, right);
    emit_u8(as, type_is_floating(type) ? of_floats[relation & REL_OUTCOMES]
                                       : of_integers[relation & REL_ORDERED]);
}

/* vrange orders zeros as Java does, but passes over a NaN. Those lanes get the sum, and each step leaves the
 * other's operands alone. */
static void emit_floating_extreme(Assembler *as, IrOp op, BasicType type, u32 bytes, int result, int left,
                                  Operand right)
{
    enum { SIGNED_MINIMUM = 4, SIGNED_MAXIMUM = 5 };
    VexFlags flags = evex_flags(type, bytes) | EVEX_MASKED_BY_K2;
    emit_lane_test(as, type, bytes, left, REL_ORDERED, right);
    emit_vex(as, flags, VRANGE, result, left, right);
    emit_u8(as, op == IR_MIN ? SIGNED_MINIMUM : SIGNED_MAXIMUM);
    emit_vex(as, 0, 0x0F44, K2, NO_SOURCE, reg(K2)); /* knotw */
    emit_vex(as, flags, opcodes[IR_ADD][lane_column(type)], result, left, right);
}

static void emit_lanewise(Assembler *as, IrOp op, BasicType type, u32 bytes, int number, int source,
                          Operand operand)
{
    u32 opcode = opcodes[op][lane_column(type)];
    VexFlags flags = length_flags(bytes) | (opcode & ONLY_AVX512 ? EVEX : 0);
    if ((opcode & ~ONLY_AVX512) == VRANGE)
        emit_floating_extreme(as, op, type, bytes, number, source, operand);
    else
        emit_vex(as, flags | (flags & EVEX && type_facts[type].shift == 3 ? VEX_W : 0), opcode & ~ONLY_AVX512,
                 number, source, operand);
}

static void generate_selection(Emitter *emitter)
{
    const Node *node = emitter->node, *left = node->inputs[0];
    emit_lane_test(emitter->as, left->type, bytes_of(left), input_register(emitter, 0), node->relation,
                   reg(input_register(emitter, 1)));
    emit_vex(emitter->as, evex_flags(node->type, bytes_of(node)) | EVEX_MASKED_BY_K2,
             opcodes[IR_SELECT][lane_column(node->type)] & ~ONLY_AVX512, result_register(emitter),
             input_register(emitter, 3), reg(input_register(emitter, 2)));
}

void generate_mask(Emitter *emitter, Register lanes)
{
    emit_move_immediate(emitter->as, RAX, UINT64_MAX);
    emit_vex(emitter->as, VEX_W, 0x0F38F5, RAX, lanes, reg(RAX));    /* bzhi */
    emit_vex(emitter->as, VEX_W, 0xF20F92, K1, NO_SOURCE, reg(RAX)); /* kmovq */
}

/* vmovdqu8, 16, 32 or 64 */
void generate_masked_move(Emitter *emitter, u32 bytes, u32 shift, bool loads, int number, Operand address)
{
    VexFlags flags =
        length_flags(bytes) | EVEX | EVEX_MASKED | (loads ? EVEX_ZEROING : 0) | (shift & 1 ? VEX_W : 0);
    emit_vex(emitter->as, flags, (shift < 2 ? 0xF20F00 : 0xF30F00) | (loads ? 0x6F : 0x7F), number, NO_SOURCE,
             address);
}

void generate_vector_access(Emitter *emitter, Operand address)
{
    const Node *node = emitter->node;
    bool loads = node->op == IR_LOAD;
    int number = loads ? result_register(emitter) : input_register(emitter, 2);
    u32 bytes = bytes_of(node);
    /* Only a load that is to be widened is shorter than a register. */
    u32 opcode = bytes >= 16 ? 0x0F10 | !loads : bytes == 8 ? 0xF20F10 : bytes == 4 ? 0xF30F10 : 0;
    if (node->masked) {
        generate_masked_move(emitter, bytes, type_facts[node->type].shift, loads, number, address);
    } else if (opcode) {
        emit_vex(emitter->as, length_flags(bytes), opcode, number, NO_SOURCE,
                 address); /* vmovups, vmovsd, vmovss */
    } else {
        emit_load(emitter->as, TYPE_CHAR, RAX, address);
        emit_vex(emitter->as, 0, 0x660F6E, number, NO_SOURCE, reg(RAX)); /* vmovd */
    }
}

static void generate_broadcast(Emitter *emitter)
{
    static const u32 broadcasts[] = {0x660F3878, 0x660F3879, 0x660F3858, 0x660F3859};
    const Node *node = emitter->node;
    VexFlags flags = vector_flags(node);
    u32 shift = type_facts[node->type].shift;
    Xmm result = result_register(emitter), source = input_register(emitter, 0);
    if (!kind_is_floating(node->inputs[0]->kind))
        move_input(emitter, FIRST_FLOATING_REGISTER + (source = result), 0);
    emit_vex(emitter->as, flags | (flags & EVEX && shift == 3 ? VEX_W : 0), broadcasts[shift], result,
             NO_SOURCE, reg(source));
}

static void generate_vector_conversion(Emitter *emitter)
{
    enum { SIGN_EXTEND = 0x660F3820, ZERO_EXTEND = 0x660F3830, TRUNCATE = 0xF30F3830, FIRST_NUMBER = 2 };
    /* From, then to: int, long, float, double. */
    static const u32 conversions[4][4] = {{0, 0, 0x0F5B, 0xF30FE6},
                                          {0, 0, 0x0F5B | ONLY_AVX512, 0xF30FE6 | ONLY_AVX512},
                                          {0xF30F5B, 0x660F7A | ONLY_AVX512, 0, 0x0F5A},
                                          {0x660FE6, 0x660F7A | ONLY_AVX512, 0x660F5A, 0}};
    const Node *node = emitter->node, *input = node->inputs[0];
    BasicType to = node->type, from = input->type;
    u32 to_shift = type_facts[to].shift, from_shift = type_facts[from].shift;
    VexFlags flags = length_flags(MAX(bytes_of(node), bytes_of(input)));
    int result = result_register(emitter), source = input_register(emitter, 0);
    if (type_is_floating(to) || type_is_floating(from)) {
        u32 opcode = conversions[lane_column(from) - FIRST_NUMBER][lane_column(to) - FIRST_NUMBER];
        flags |= opcode & ONLY_AVX512 ? EVEX : 0;
        emit_vex(emitter->as, flags | (flags & EVEX && from_shift == 3 ? VEX_W : 0), opcode & ~ONLY_AVX512,
                 result, NO_SOURCE, reg(source));
        return;
    }
    /* The six pairs of sizes are numbered by the smaller, then by the larger. */
    static const u8 first_with[] = {0, 3, 5};
    u32 smaller = MIN(to_shift, from_shift),
        pair = first_with[smaller] + MAX(to_shift, from_shift) - smaller - 1;
    if (to_shift < from_shift)
        emit_vex(emitter->as, flags | EVEX, TRUNCATE + pair, source, NO_SOURCE, reg(result));
    else
        emit_vex(emitter->as, flags,
                 (from == TYPE_BOOLEAN || from == TYPE_CHAR ? ZERO_EXTEND : SIGN_EXTEND) + pair, result,
                 NO_SOURCE, reg(source));
}

/* Folds the upper half onto the lower until one lane is left. Its input is not needed afterwards. */
static void generate_reduction(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Xmm lanes = input_register(emitter, 0);
    for (u32 bytes = bytes_of(node) / 2; bytes >= 1u << type_facts[node->type].shift; bytes /= 2) {
        if (bytes >= 16)
            emit_vex(as, length_flags(2 * bytes), bytes == 32 ? VEXTRACT_HALF : VEXTRACT_128, lanes,
                     NO_SOURCE, reg(SCRATCH_XMM));
        else
            emit_vex(as, 0, 0x660F73, 3, SCRATCH_XMM, reg(lanes)); /* vpsrldq */
        emit_u8(as, bytes >= 16 ? 1 : bytes);
        emit_lanewise(as, (IrOp)node->value, node->type, MAX(bytes, 16), lanes, lanes, reg(SCRATCH_XMM));
    }
    move_result(emitter, FIRST_FLOATING_REGISTER + lanes);
}

void generate_vector(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    switch ((IrOp)node->op) {
    case IR_BROADCAST: generate_broadcast(emitter); break;
    case IR_LANE_NUMBERS: {
        static const i32 numbers[] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
        emit_move_immediate(as, RAX, (uintptr_t)numbers);
        emit_vex(as, vector_flags(node), 0x0F10, result_register(emitter), NO_SOURCE,
                 mem(RAX, 0)); /* vmovups */
        break;
    }
    case IR_CONVERT: generate_vector_conversion(emitter); break;
    case IR_SET_MASK: generate_mask(emitter, input_register(emitter, 0)); break;
    case IR_REDUCE: generate_reduction(emitter); break;
    case IR_END_VECTORS:
        emit_vex_opcode(as, 0, 0x0F77, 0, NO_SOURCE,
                        reg(0)); /* vzeroupper, which spares SSE code a penalty */
        break;
    case IR_SELECT: generate_selection(emitter); break;
    case IR_SHL ... IR_ROTATE_RIGHT: {
        int kind = node->op == IR_SHL ? 6 : node->op == IR_SHR ? 4 : node->op == IR_USHR ? 2 : 0;
        emit_lanewise(as, node->op, node->type, bytes_of(node), kind, result_register(emitter),
                      reg(input_register(emitter, 0)));
        emit_u8(as, (u32)input_immediate(emitter, 1));
        break;
    }
    case IR_ABS:
    case IR_BIT_COUNT:
    case IR_LEADING_ZEROS:
    case IR_SQRT:
        emit_lanewise(as, node->op, node->type, bytes_of(node), result_register(emitter), NO_SOURCE,
                      reg(input_register(emitter, 0)));
        break;
    default:
        emit_lanewise(as, node->op, node->type, bytes_of(node), result_register(emitter),
                      input_register(emitter, 0), second_operand(emitter));
    }
}
