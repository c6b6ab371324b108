#include "jit/x64/assembler.h"

enum { LONGEST_INSTRUCTION = 16 };

static NOINLINE void grow(Assembler *as)
{
    as->capacity = MAX(2 * as->capacity, 2048);
    as->bytes = reallocate(as->bytes, as->capacity);
}

/* Where the next instruction goes; `finish` takes its end. */
static inline u8 *begin(Assembler *as)
{
    if (UNLIKELY(as->size + LONGEST_INSTRUCTION > as->capacity))
        grow(as);
    return as->bytes + as->size;
}

static inline void finish(Assembler *as, const u8 *end)
{
    as->size = (u32)(end - as->bytes);
}

static inline u8 *put_u32(u8 *at, u32 word)
{
    memcpy(at, &word, sizeof(word));
    return at + sizeof(word);
}

static bool fits_i8(i64 value)
{
    return value == (i8)value;
}

void assembler_free(Assembler *as)
{
    free(as->bytes);
    vector_free(&as->calls);
}

void emit_u8(Assembler *as, u32 byte)
{
    *begin(as) = (u8)byte;
    as->size++;
}

void emit_u32(Assembler *as, u32 word)
{
    finish(as, put_u32(begin(as), word));
}

void emit_nops(Assembler *as, u32 count)
{
    static const u8 nops[][8] = {
        {0x90},
        {0x66, 0x90},
        {0x0F, 0x1F, 0x00},
        {0x0F, 0x1F, 0x40, 0x00},
        {0x0F, 0x1F, 0x44, 0x00, 0x00},
        {0x66, 0x0F, 0x1F, 0x44, 0x00, 0x00},
        {0x0F, 0x1F, 0x80, 0x00, 0x00, 0x00, 0x00},
        {0x0F, 0x1F, 0x84, 0x00, 0x00, 0x00, 0x00, 0x00},
    };
    for (u32 length; count; count -= length) {
        length = MIN(count, COUNT_OF(nops));
        memcpy(begin(as), nops[length - 1], sizeof(nops[0]));
        as->size += length;
    }
}

void emit_align(Assembler *as, u32 alignment)
{
    emit_nops(as, -as->size % alignment);
}

static ALWAYS_INLINE u8 *put_modrm(u8 *at, int number, Operand operand)
{
    int field = (number & 7) << 3;
    if (operand.is_register) {
        *at++ = (u8)(0xC0 | field | (operand.base & 7));
        return at;
    }
    /* An index of rsp means none, and a base of rbp without a displacement means none. */
    int scaled = operand.shift << 6 | (operand.index == NO_REGISTER ? RSP : operand.index & 7) << 3;
    if (operand.base == NO_REGISTER) {
        *at++ = (u8)(field | RSP);
        *at++ = (u8)(scaled | RBP);
        return put_u32(at, (u32)operand.offset);
    }
    int base = operand.base & 7;
    int mode = operand.offset == 0 && base != RBP ? 0 : fits_i8(operand.offset) ? 0x40 : 0x80;
    if (operand.index != NO_REGISTER || base == RSP) {
        *at++ = (u8)(mode | field | RSP);
        *at++ = (u8)(scaled | base);
    } else {
        *at++ = (u8)(mode | field | base);
    }
    put_u32(at, (u32)operand.offset);
    return at + (mode == 0x80 ? 4 : mode == 0x40);
}

void emit_modrm(Assembler *as, int number, Operand operand)
{
    finish(as, put_modrm(begin(as), number, operand));
}

void emit_op(Assembler *as, Width width, u32 opcode, int number, Operand operand)
{
    u8 *at = begin(as);
    int shift = opcode > 0xFF ? (31 - __builtin_clz(opcode)) & ~7 : 0;
    if (width == W16)
        *at++ = 0x66;
    if (shift && opcode >> shift != 0x0F) {
        *at++ = (u8)(opcode >> shift);
        shift -= 8;
    }
    int rex = (width == W64) << 3 | (number >= R8) << 2 | (operand.index >= R8) << 1 | (operand.base >= R8);
    if (rex || (width == W8 && (number >= RSP || (operand.is_register && operand.base >= RSP))))
        *at++ = (u8)(0x40 | rex);
    for (; shift >= 0; shift -= 8)
        *at++ = (u8)(opcode >> shift);
    finish(as, put_modrm(at, number, operand));
}

/* Most opcodes come in pairs: the even one is for bytes. */
static void emit_sized(Assembler *as, Width width, u32 byte_opcode, int number, Operand operand)
{
    emit_op(as, width, byte_opcode + (width != W8), number, operand);
}

static void emit_immediate(Assembler *as, Width width, i32 value)
{
    put_u32(begin(as), (u32)value);
    as->size += width == W8 ? 1 : width == W16 ? 2 : 4;
}

static void emit_with_register(Assembler *as, Width width, u32 opcode, Register number)
{
    if (width == W64 || number >= R8)
        emit_u8(as, 0x40 | (width == W64) << 3 | (number >= R8));
    emit_u8(as, opcode + (number & 7));
}

void emit_move(Assembler *as, Width width, Register to, Operand from)
{
    emit_op(as, width, 0x8B, to, from);
}

void emit_move_immediate(Assembler *as, Register to, u64 value)
{
    if (value > UINT32_MAX && (i64)value == (i32)value) {
        emit_store_immediate(as, W64, reg(to), (i32)value);
        return;
    }
    emit_with_register(as, value > UINT32_MAX ? W64 : W32, 0xB8, to);
    emit_u32(as, (u32)value);
    if (value > UINT32_MAX)
        emit_u32(as, (u32)(value >> 32));
}

void emit_load(Assembler *as, BasicType type, Register to, Operand from)
{
    Width source = from.is_register ? W8 : W32;
    switch (type) {
    case TYPE_BOOLEAN: emit_op(as, source, 0x0FB6, to, from); break;
    case TYPE_BYTE: emit_op(as, source, 0x0FBE, to, from); break;
    case TYPE_CHAR: emit_op(as, W32, 0x0FB7, to, from); break;
    case TYPE_SHORT: emit_op(as, W32, 0x0FBF, to, from); break;
    default: emit_move(as, type_width(type), to, from);
    }
}

void emit_store(Assembler *as, Width width, Operand to, Register from)
{
    emit_sized(as, width, 0x88, from, to);
}

void emit_store_immediate(Assembler *as, Width width, Operand to, i32 value)
{
    emit_sized(as, width, 0xC6, 0, to);
    emit_immediate(as, width, value);
}

void emit_lea(Assembler *as, Width width, Register to, Operand address)
{
    emit_op(as, width, 0x8D, to, address);
}

void emit_move_to_xmm(Assembler *as, Width width, Xmm to, Operand from)
{
    emit_op(as, width, 0x660F6E, to, from);
}

void emit_move_from_xmm(Assembler *as, Width width, Operand to, Xmm from)
{
    emit_op(as, width, 0x660F7E, from, to);
}

void emit_alu(Assembler *as, Alu alu, Width width, Register to, Operand from)
{
    emit_sized(as, width, alu << 3 | 2, to, from);
}

void emit_alu_immediate(Assembler *as, Alu alu, Width width, Operand to, i32 value)
{
    bool extended = width != W8 && fits_i8(value);
    emit_sized(as, width, extended ? 0x82 : 0x80, (int)alu, to);
    emit_immediate(as, extended ? W8 : width, value);
}

void emit_test(Assembler *as, Width width, Operand left, Register right)
{
    emit_sized(as, width, 0x84, right, left);
}

void emit_test_immediate(Assembler *as, Width width, Operand left, i32 value)
{
    emit_sized(as, width, 0xF6, 0, left);
    emit_immediate(as, width, value);
}

void emit_shift(Assembler *as, ShiftKind kind, Width width, Operand to)
{
    emit_sized(as, width, 0xD2, (int)kind, to);
}

void emit_shift_immediate(Assembler *as, ShiftKind kind, Width width, Operand to, u32 count)
{
    emit_sized(as, width, 0xC0, (int)kind, to);
    emit_u8(as, count);
}

void emit_unary(Assembler *as, Unary unary, Width width, Operand operand)
{
    emit_sized(as, width, 0xF6, (int)unary, operand);
}

void emit_set(Assembler *as, Condition condition, Register to)
{
    emit_op(as, W8, 0x0F90 + condition, 0, reg(to));
}

void emit_push(Assembler *as, Register from)
{
    emit_with_register(as, W32, 0x50, from);
}

void emit_pop(Assembler *as, Register to)
{
    emit_with_register(as, W32, 0x58, to);
}

/* A locked instruction is cheaper than mfence. Its operand is below the frame, so it delays no real load. */
void emit_fence(Assembler *as)
{
    emit_u8(as, 0xF0);
    emit_alu_immediate(as, ALU_OR, W32, mem(RSP, -64), 0);
}

/* Displacements that wait for a label form a chain: each holds the way to the one before. */
void emit_bind(Assembler *as, Label *label)
{
    VM_ASSERT(!label->position, "a label is bound twice");
    label->position = as->size + 1;
    for (u32 end = label->far_chain, previous; end; end = previous) {
        memcpy(&previous, as->bytes + end - 4, 4);
        put_u32(as->bytes + end - 4, as->size - end);
    }
    for (u32 end = label->short_chain, back; end; end = back ? end - back : 0) {
        VM_CHECK(fits_i8(as->size - end), "a short jump is too far from its label");
        back = as->bytes[end - 1];
        as->bytes[end - 1] = (u8)(as->size - end);
    }
}

void emit_label_distance(Assembler *as, Label *label)
{
    emit_u32(as, label->position ? label->position - 1 - (as->size + 4) : label->far_chain);
    if (!label->position)
        label->far_chain = as->size;
}

static void emit_far_jump_opcode(Assembler *as, Condition condition)
{
    if (condition != CC_ALWAYS)
        emit_u8(as, 0x0F);
    emit_u8(as, condition == CC_ALWAYS ? 0xE9 : 0x80 + condition);
}

void emit_jump(Assembler *as, Condition condition, Label *label)
{
    if (label->position && fits_i8((i64)label->position - 1 - (as->size + 2))) {
        emit_jump_short(as, condition, label);
    } else {
        emit_far_jump_opcode(as, condition);
        emit_label_distance(as, label);
    }
}

void emit_jump_short(Assembler *as, Condition condition, Label *label)
{
    u32 end = as->size + 2;
    emit_u8(as, condition == CC_ALWAYS ? 0xEB : 0x70 + condition);
    if (label->position) {
        emit_u8(as, label->position - 1 - end);
    } else {
        emit_u8(as, label->short_chain ? end - label->short_chain : 0);
        label->short_chain = end;
    }
}

static void emit_address_distance(Assembler *as, LowPointer address)
{
    vector_push(&as->calls, as->size);
    emit_u32(as, address);
}

void emit_jump_address(Assembler *as, Condition condition, LowPointer address)
{
    emit_far_jump_opcode(as, condition);
    emit_address_distance(as, address);
}

void emit_jump_indirect(Assembler *as, Operand target)
{
    emit_op(as, W32, 0xFF, 4, target);
}

void emit_call_label(Assembler *as, Label *label)
{
    emit_u8(as, 0xE8);
    emit_label_distance(as, label);
}

void emit_call_address(Assembler *as, LowPointer address)
{
    emit_u8(as, 0xE8);
    emit_address_distance(as, address);
}

void emit_call_indirect(Assembler *as, Operand target)
{
    emit_op(as, W32, 0xFF, 2, target);
}

void emit_return(Assembler *as)
{
    emit_u8(as, 0xC3);
}
