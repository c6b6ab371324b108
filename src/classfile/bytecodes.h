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
#endif
