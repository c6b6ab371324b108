/* assembler.h: x86-64 instruction encoding. Operands are in Intel order: the destination comes first. */
#ifndef WEFT_X64_ASSEMBLER_H
#define WEFT_X64_ASSEMBLER_H
#include "jit/blob.h"

typedef enum Register {
    NO_REGISTER = -1,
    RAX,
    RCX,
    RDX,
    RBX,
    RSP,
    RBP,
    RSI,
    RDI,
    R8,
    R9,
    R10,
    R11,
    R12,
    R13,
    R14,
    R15,
} Register;

/* The number of an xmm register. As an Operand it is written reg(n). */
typedef int Xmm;

typedef enum Width { W8, W16, W32, W64 } Width;

typedef enum Condition {
    CC_OVERFLOW,
    CC_NO_OVERFLOW,
    CC_BELOW,
    CC_ABOVE_EQUAL,
    CC_EQUAL,
    CC_NOT_EQUAL,
    CC_BELOW_EQUAL,
    CC_ABOVE,
    CC_SIGN,
    CC_NO_SIGN,
    CC_PARITY,
    CC_NO_PARITY,
    CC_LESS,
    CC_GREATER_EQUAL,
    CC_LESS_EQUAL,
    CC_GREATER,
    CC_ALWAYS,
} Condition;

static inline Condition negate(Condition condition)
{
    return (Condition)(condition ^ 1);
}

/* A register, or the memory at base + (index << shift) + offset. */
typedef struct Operand {
    i32 offset;
    i8 base, index;
    u8 shift;
    bool is_register;
} Operand;

static inline Operand reg(int number)
{
    return (Operand){0, (i8)number, NO_REGISTER, 0, true};
}

static inline Operand mem_indexed(Register base, Register index, u32 shift, i64 offset)
{
    return (Operand){(i32)offset, (i8)base, (i8)index, (u8)shift, false};
}

static inline Operand mem(Register base, i64 offset)
{
    return mem_indexed(base, NO_REGISTER, 0, offset);
}

/* In the low space. */
static inline Operand mem_absolute(const void *address)
{
    return mem(NO_REGISTER, low_pointer(address));
}

/* All zeros is a label that is neither bound nor used. It may be moved in memory at any time. */
typedef struct Label {
    u32 position;    /* its offset + 1, once bound */
    u32 far_chain;   /* the end of the last 32-bit displacement that waits for it */
    u32 short_chain; /* likewise for 8 bits */
} Label;

typedef MachineCode Assembler;

void assembler_free(Assembler *as);
void emit_u8(Assembler *as, u32 byte);
void emit_u32(Assembler *as, u32 word);
/* Pads with long no-ops. */
void emit_nops(Assembler *as, u32 count);
void emit_align(Assembler *as, u32 alignment);

/* Any instruction with a ModRM byte. `opcode` is its bytes as the manual writes them, mandatory prefix
 * first, as in 0xF20F58 or 0x660F3A0B; `number` is a register or an opcode extension. W16 adds the size
 * prefix, W64 REX.W, and W8 a REX prefix if either register needs it to name its low byte. */
void emit_op(Assembler *as, Width width, u32 opcode, int number, Operand operand);
/* Its ModRM byte and what follows, for other prefixes than those. */
void emit_modrm(Assembler *as, int number, Operand operand);

typedef enum Alu { ALU_ADD, ALU_OR, ALU_ADC, ALU_SBB, ALU_AND, ALU_SUB, ALU_XOR, ALU_CMP } Alu;
typedef enum ShiftKind { SHIFT_ROL, SHIFT_ROR, SHIFT_SHL = 4, SHIFT_SHR, SHIFT_SAR = 7 } ShiftKind;
typedef enum Unary { UNARY_NOT = 2, UNARY_NEG, UNARY_MUL, UNARY_IMUL, UNARY_DIV, UNARY_IDIV } Unary;

/* W32 or W64. None of the moves changes the flags. */
void emit_move(Assembler *as, Width width, Register to, Operand from);
void emit_move_immediate(Assembler *as, Register to, u64 value);
/* Extends a value of that type to a Slot. */
void emit_load(Assembler *as, BasicType type, Register to, Operand from);
void emit_store(Assembler *as, Width width, Operand to, Register from);
void emit_store_immediate(Assembler *as, Width width, Operand to, i32 value);
void emit_lea(Assembler *as, Width width, Register to, Operand address);
void emit_move_to_xmm(Assembler *as, Width width, Xmm to, Operand from);
void emit_move_from_xmm(Assembler *as, Width width, Operand to, Xmm from);

void emit_alu(Assembler *as, Alu alu, Width width, Register to, Operand from);
void emit_alu_immediate(Assembler *as, Alu alu, Width width, Operand to, i32 value);
void emit_test(Assembler *as, Width width, Operand left, Register right);
void emit_test_immediate(Assembler *as, Width width, Operand left, i32 value);
void emit_shift(Assembler *as, ShiftKind kind, Width width, Operand to); /* by cl */
void emit_shift_immediate(Assembler *as, ShiftKind kind, Width width, Operand to, u32 count);
void emit_unary(Assembler *as, Unary unary, Width width, Operand operand);
void emit_set(Assembler *as, Condition condition, Register to); /* its low byte */
void emit_push(Assembler *as, Register from);
void emit_pop(Assembler *as, Register to);
/* Orders earlier stores before later loads. Changes the flags. */
void emit_fence(Assembler *as);

void emit_bind(Assembler *as, Label *label);
void emit_jump(Assembler *as, Condition condition, Label *label);
/* For a label that will be bound within 127 bytes. */
void emit_jump_short(Assembler *as, Condition condition, Label *label);
/* The 32-bit distance from its own end to a label: an operand relative to rip, or a jump table's entry. */
void emit_label_distance(Assembler *as, Label *label);
void emit_jump_address(Assembler *as, Condition condition, LowPointer address);
void emit_jump_indirect(Assembler *as, Operand target);
void emit_call_label(Assembler *as, Label *label);
void emit_call_address(Assembler *as, LowPointer address);
void emit_call_indirect(Assembler *as, Operand target);
void emit_return(Assembler *as);

static inline Width type_width(BasicType type)
{
    return (Width)type_facts[type].shift;
}
#endif
