#include "classfile/bytecodes.h"

static const u8 fixed_lengths[256] = {
#define BYTECODE(name, length) length,
#include "classfile/bytecodes.def"
#undef BYTECODE
};

const char *bytecode_name(Opcode opcode)
{
    static const char names[BYTECODE_COUNT][16] = {
#define BYTECODE(name, length) #name,
#include "classfile/bytecodes.def"
#undef BYTECODE
    };
    return opcode < BYTECODE_COUNT ? names[opcode] : "<illegal>";
}

/* Negative if the operands are malformed. */
static i64 switch_case_count(const Bytecode *bytecode, u32 bci)
{
    const u8 *operands = switch_operands(bytecode, bci);
    i64 first = (i32)read_u32(operands + 4);
    if (bytecode->start[bci] == BC_LOOKUPSWITCH)
        return first;
    i64 last = (i32)read_u32(operands + 8);
    return last < first ? -1 : last - first + 1;
}

u32 switch_offset_count(const Bytecode *bytecode, u32 bci)
{
    return 1 + (u32)switch_case_count(bytecode, bci);
}

i32 switch_offset(const Bytecode *bytecode, u32 bci, u32 index)
{
    u32 position = index == 0 ? 0 : bytecode->start[bci] == BC_TABLESWITCH ? 8 + 4 * index : 4 + 8 * index;
    return (i32)read_u32(switch_operands(bytecode, bci) + position);
}

static u64 varying_length(const Bytecode *bytecode, u32 bci)
{
    Opcode opcode = bytecode->start[bci];
    if (opcode == BC_WIDE && bci + 1 < bytecode->length) {
        switch (bytecode->start[bci + 1]) {
        case BC_ILOAD ... BC_ALOAD:
        case BC_ISTORE ... BC_ASTORE:
        case BC_RET: return 4;
        case BC_IINC: return 6;
        }
    } else if (opcode == BC_TABLESWITCH || opcode == BC_LOOKUPSWITCH) {
        bool table = opcode == BC_TABLESWITCH;
        u32 cases = (u32)(switch_operands(bytecode, bci) - bytecode->start) + (table ? 12 : 8);
        i64 count = cases <= bytecode->length ? switch_case_count(bytecode, bci) : -1;
        if (count >= 0)
            return cases - bci + (u64)count * (table ? 4 : 8);
    }
    return 0;
}

u32 bytecode_length(const Bytecode *bytecode, u32 bci)
{
    u64 length = fixed_lengths[bytecode->start[bci]];
    if (UNLIKELY(length == 0))
        length = varying_length(bytecode, bci);
    return bci + length <= bytecode->length ? (u32)length : 0;
}
