#include "jit/x64/vex.h"

void emit_vex_opcode(Assembler *as, VexFlags flags, u32 opcode, int number, int source, Operand operand)
{
    u32 escape = opcode >> 8 & 0xFF, map = escape == 0x38 ? 2 : escape == 0x3A ? 3 : 1;
    u32 prefix = opcode >> (map == 1 ? 16 : 24);
    u32 tail = (~source & 15) << 3 | (flags & VEX_256 ? 4 : 0) |
               (prefix == 0x66   ? 1
                : prefix == 0xF3 ? 2
                : prefix         ? 3
                                 : 0);
    bool high_index = !operand.is_register && operand.index >= R8, high_base = operand.base >= R8;
    if (map == 1 && !high_index && !high_base && !(flags & VEX_W)) {
        emit_u8(as, 0xC5);
        emit_u8(as, (number < R8) << 7 | tail);
    } else {
        emit_u8(as, 0xC4);
        emit_u8(as, (number < R8) << 7 | !high_index << 6 | !high_base << 5 | map);
        emit_u8(as, (flags & VEX_W ? 0x80 : 0) | tail);
    }
    emit_u8(as, opcode & 0xFF);
}
