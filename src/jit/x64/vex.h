/* vex.h: the encoding of AVX, AVX-512 and BMI instructions. Only `number` may be a register above 15. */
#ifndef WEFT_X64_VEX_H
#define WEFT_X64_VEX_H
#include "jit/x64/assembler.h"

/* Combined with an opcode that is written as for emit_op, such as 0xF20F58 or 0x660F3A0B. */
typedef enum VexFlags {
    VEX_W = 1,
    VEX_256 = 2,
    EVEX = 4,
    EVEX_512 = EVEX | 8,
    EVEX_MASKED = 16, /* by k1 */
    EVEX_MASKED_BY_K2 = 32,
    EVEX_ZEROING = 64,
} VexFlags;

enum { NO_SOURCE = 0 };

/* All but the ModRM byte. `source` is the operand that the prefix names. */
void emit_vex_opcode(Assembler *as, VexFlags flags, u32 opcode, int number, int source, Operand operand);
void emit_vex(Assembler *as, VexFlags flags, u32 opcode, int number, int source, Operand operand);
#endif
