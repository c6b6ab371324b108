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

/* Of two bytes, right after the opcode. */
static inline bool bytecode_has_pool_index(Opcode opcode)
{
    return opcode == BC_LDC_W || opcode == BC_LDC2_W || (opcode >= BC_GETSTATIC && opcode <= BC_NEW) ||
           opcode == BC_ANEWARRAY || opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF ||
           opcode == BC_MULTIANEWARRAY;
}

/* The cases of a whole tableswitch or lookupswitch. Case `count` is the default. */
typedef struct SwitchBytes {
    const u8 *operands; /* after the padding */
    u32 count;
    bool table;
} SwitchBytes;

SwitchBytes switch_bytes(const Bytecode *bytecode, u32 bci);
i32 switch_bytes_key(const SwitchBytes *cases, u32 index);
/* From the instruction to the case's target. */
i32 switch_bytes_offset(const SwitchBytes *cases, u32 index);

/* An entry of the exception table. The first three are bcis, and `end` is not covered. */
typedef struct HandlerBytes {
    u16 start, end, target, class_index;
} HandlerBytes;

static inline HandlerBytes handler_bytes(const Bytecode *bytecode, u32 index)
{
    const u8 *entry = bytecode->handlers + 8 * (size_t)index;
    return (HandlerBytes){read_u16(entry), read_u16(entry + 2), read_u16(entry + 4), read_u16(entry + 6)};
}

/* What an instruction takes from the operand stack, top first, and leaves there, as the letters I, J, F, D
 * and L. Without what depends on its operands: a field, a call's arguments and result, multianewarray's
 * lengths. A constant from the pool is given as I or J. */
typedef struct StackEffect {
    char pops[4], push;
} StackEffect;

extern const StackEffect bytecode_effects[BYTECODE_COUNT];

/* The instructions from pop to swap: the `pops` slots on top of the stack become `count` slots, each a copy
 * of the popped slot that `from` gives, counting from the deepest. The `upper` ones on top, and the rest
 * under them, must each hold whole values. */
typedef struct Shuffle {
    u8 pops, upper, count;
    u8 from[6];
} Shuffle;

const Shuffle *bytecode_shuffle(Opcode opcode);

/* In capitals. */
const char *bytecode_name(Opcode opcode);
#endif
