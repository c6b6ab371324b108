/* bytecodes.h: the instruction set of class files. */
#ifndef WEFT_BYTECODES_H
#define WEFT_BYTECODES_H
#include "classfile/class_file.h"

typedef enum Opcode {
#define BYTECODE(name, length) BC_##name,
#include "classfile/bytecodes.def"
#undef BYTECODE
    BYTECODE_COUNT
} Opcode;

/* The length of the instruction at `bci`; 0 if it is illegal or runs past the end. */
u32 bytecode_length(const Bytecode *bytecode, u32 bci);

/* The operands of a tableswitch or lookupswitch, which start with its default offset. */
static inline const u8 *switch_operands(const Bytecode *bytecode, u32 bci)
{
    return bytecode->start + ALIGN_UP(bci + 1, 4);
}

/* For a whole tableswitch or lookupswitch. Offset 0 is the default, and those of the cases follow. */
u32 switch_offset_count(const Bytecode *bytecode, u32 bci);
i32 switch_offset(const Bytecode *bytecode, u32 bci, u32 index);

/* What an instruction takes from the operand stack, top first, and leaves there, as the letters I, J, F, D
 * and L. Without what depends on its operands: a field, a call's arguments and result, multianewarray's
 * lengths. A constant from the pool is given as I or J. */
typedef struct StackEffect {
    char pops[4], push;
} StackEffect;

extern const StackEffect bytecode_effects[BYTECODE_COUNT];

/* The instructions from pop to swap take two groups of slots, which must each hold whole values, and push
 * the slots that the digits of `result` name. Slot 0 is the deepest taken. */
typedef struct ShuffleRule {
    u8 top, under;
    const char *result;
} ShuffleRule;

ShuffleRule bytecode_shuffle(Opcode opcode);

/* In capitals. */
const char *bytecode_name(Opcode opcode);
#endif
