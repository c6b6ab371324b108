#include "jit/x64/vex.h"

#include "jit/opt/target.h"

void emit_vex_opcode(Assembler *as, VexFlags flags, u32 opcode, int number, int source, Operand operand)
{
    u32 escape = opcode >> 8 & 0xFF, map = escape == 0x38 ? 2 : escape == 0x3A ? 3 : 1;
    u32 prefix = opcode >> (map == 1 ? 16 : 24);
    u32 tail = (~source & 15) << 3 | (prefix == 0x66 ? 1 : prefix == 0xF3 ? 2 : prefix ? 3 : 0);
    bool high_index = !operand.is_register && operand.index >= R8, high_base = operand.base >= R8;
    u32 registers = !(number & 8) << 7 | !high_index << 6 | !high_base << 5;
    u32 wide = flags & VEX_W ? 0x80 : 0, length = flags & VEX_256                  ? 1
                                                  : (flags & EVEX_512) == EVEX_512 ? 2
                                                                                   : 0;
    if (flags & EVEX) {
        VM_ASSERT(target_vector_bytes() == 64, "AVX-512 opcode %#x, which this processor may lack", opcode);
        emit_u8(as, 0x62);
        emit_u8(as, registers | (~number & 16) | map);
        emit_u8(as, wide | tail | 4);
        emit_u8(as, (flags & EVEX_ZEROING ? 0x80 : 0) | length << 5 | 8 | (flags / EVEX_MASKED & 3));
    } else if (map == 1 && !high_index && !high_base && !wide) {
        emit_u8(as, 0xC5);
        emit_u8(as, (registers & 0x80) | tail | length << 2);
    } else {
        emit_u8(as, 0xC4);
        emit_u8(as, registers | map);
        emit_u8(as, wide | tail | length << 2);
    }
    emit_u8(as, opcode & 0xFF);
}

/* AVX-512 would scale a displacement of one byte, so it gets one of four, written over a stand-in. */
void emit_vex(Assembler *as, VexFlags flags, u32 opcode, int number, int source, Operand operand)
{
    i32 offset = operand.offset;
    bool widens = flags & EVEX && !operand.is_register && offset;
    operand.offset = widens ? INT32_MAX : offset;
    emit_vex_opcode(as, flags, opcode, number, source, operand);
    emit_modrm(as, number, operand);
    if (widens)
        memcpy(as->bytes + as->size - sizeof(offset), &offset, sizeof(offset));
}
