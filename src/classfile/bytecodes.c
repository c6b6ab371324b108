#include "classfile/bytecodes.h"

static const u8 fixed_lengths[256] = {
#define BYTECODE(name, length) length,
#include "classfile/bytecodes.def"
#undef BYTECODE
};

/* clang-format off */
/* The four kinds of an arithmetic instruction, and the five of a load or store. */
#define UNARY(name) \
    [BC_I##name] = {"I", 'I'}, [BC_L##name] = {"J", 'J'}, [BC_F##name] = {"F", 'F'}, [BC_D##name] = {"D", 'D'}
#define BINARY(name) \
    [BC_I##name] = {"II", 'I'}, [BC_L##name] = {"JJ", 'J'}, [BC_F##name] = {"FF", 'F'}, [BC_D##name] = {"DD", 'D'}
#define BITWISE(name) [BC_I##name] = {"II", 'I'}, [BC_L##name] = {"JJ", 'J'}
#define SHIFT(name) [BC_I##name] = {"II", 'I'}, [BC_L##name] = {"IJ", 'J'}
#define MOVES(kind, letter, text)                                                                   \
    [BC_##kind##LOAD] = {"", letter}, [BC_##kind##LOAD_0 ... BC_##kind##LOAD_3] = {"", letter},     \
    [BC_##kind##STORE] = {text, 0}, [BC_##kind##STORE_0 ... BC_##kind##STORE_3] = {text, 0},              \
    [BC_##kind##ALOAD] = {"IL", letter}, [BC_##kind##ASTORE] = {text "IL", 0}, [BC_##kind##RETURN] = {text, 0}

const StackEffect bytecode_effects[BYTECODE_COUNT] = {
    [BC_ACONST_NULL] = {"", 'L'},
    [BC_ICONST_M1 ... BC_ICONST_5] = {"", 'I'},
    [BC_LCONST_0 ... BC_LCONST_1] = {"", 'J'},
    [BC_FCONST_0 ... BC_FCONST_2] = {"", 'F'},
    [BC_DCONST_0 ... BC_DCONST_1] = {"", 'D'},
    [BC_BIPUSH ... BC_LDC_W] = {"", 'I'},
    [BC_LDC2_W] = {"", 'J'},
    MOVES(I, 'I', "I"), MOVES(L, 'J', "J"), MOVES(F, 'F', "F"), MOVES(D, 'D', "D"), MOVES(A, 'L', "L"),
    [BC_BALOAD ... BC_SALOAD] = {"IL", 'I'},
    [BC_BASTORE ... BC_SASTORE] = {"IIL", 0},
    BINARY(ADD), BINARY(SUB), BINARY(MUL), BINARY(DIV), BINARY(REM), UNARY(NEG),
    SHIFT(SHL), SHIFT(SHR), SHIFT(USHR), BITWISE(AND), BITWISE(OR), BITWISE(XOR),
    [BC_I2L] = {"I", 'J'}, [BC_I2F] = {"I", 'F'}, [BC_I2D] = {"I", 'D'},
    [BC_L2I] = {"J", 'I'}, [BC_L2F] = {"J", 'F'}, [BC_L2D] = {"J", 'D'},
    [BC_F2I] = {"F", 'I'}, [BC_F2L] = {"F", 'J'}, [BC_F2D] = {"F", 'D'},
    [BC_D2I] = {"D", 'I'}, [BC_D2L] = {"D", 'J'}, [BC_D2F] = {"D", 'F'},
    [BC_I2B ... BC_I2S] = {"I", 'I'},
    [BC_LCMP] = {"JJ", 'I'},
    [BC_FCMPL ... BC_FCMPG] = {"FF", 'I'},
    [BC_DCMPL ... BC_DCMPG] = {"DD", 'I'},
    [BC_IFEQ ... BC_IFLE] = {"I", 0},
    [BC_IF_ICMPEQ ... BC_IF_ICMPLE] = {"II", 0},
    [BC_IF_ACMPEQ ... BC_IF_ACMPNE] = {"LL", 0},
    [BC_IFNULL ... BC_IFNONNULL] = {"L", 0},
    [BC_JSR] = {"", 'L'}, [BC_JSR_W] = {"", 'L'},
    [BC_TABLESWITCH ... BC_LOOKUPSWITCH] = {"I", 0},
    [BC_GETFIELD ... BC_INVOKESPECIAL] = {"L", 0},
    [BC_INVOKEINTERFACE] = {"L", 0},
    [BC_NEW] = {"", 'L'}, [BC_MULTIANEWARRAY] = {"", 'L'},
    [BC_NEWARRAY ... BC_ANEWARRAY] = {"I", 'L'},
    [BC_ARRAYLENGTH] = {"L", 'I'}, [BC_INSTANCEOF] = {"L", 'I'},
    [BC_CHECKCAST] = {"L", 'L'},
    [BC_ATHROW] = {"L", 0},
    [BC_MONITORENTER ... BC_MONITOREXIT] = {"L", 0},
};
/* clang-format on */

const Shuffle *bytecode_shuffle(Opcode opcode)
{
    static const Shuffle shuffles[] = {
        [0] = {1, 1, 0, {0}},
        [BC_POP2 - BC_POP] = {2, 2, 0, {0}},
        [BC_DUP - BC_POP] = {1, 1, 2, {0, 0}},
        [BC_DUP_X1 - BC_POP] = {2, 1, 3, {1, 0, 1}},
        [BC_DUP_X2 - BC_POP] = {3, 1, 4, {2, 0, 1, 2}},
        [BC_DUP2 - BC_POP] = {2, 2, 4, {0, 1, 0, 1}},
        [BC_DUP2_X1 - BC_POP] = {3, 2, 5, {1, 2, 0, 1, 2}},
        [BC_DUP2_X2 - BC_POP] = {4, 2, 6, {2, 3, 0, 1, 2, 3}},
        [BC_SWAP - BC_POP] = {2, 1, 2, {1, 0}},
    };
    return &shuffles[opcode - BC_POP];
}

const char *bytecode_name(Opcode opcode)
{
    static const char names[BYTECODE_COUNT][16] = {
#define BYTECODE(name, length) #name,
#include "classfile/bytecodes.def"
#undef BYTECODE
    };
    return opcode < BYTECODE_COUNT ? names[opcode] : "<illegal>";
}

static const u8 *switch_operands(const Bytecode *bytecode, u32 bci)
{
    return bytecode->start + ALIGN_UP(bci + 1, 4);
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

SwitchBytes switch_bytes(const Bytecode *bytecode, u32 bci)
{
    return (SwitchBytes){switch_operands(bytecode, bci), (u32)switch_case_count(bytecode, bci),
                         bytecode->start[bci] == BC_TABLESWITCH};
}

i32 switch_bytes_key(const SwitchBytes *cases, u32 index)
{
    return (i32)(cases->table ? read_u32(cases->operands + 4) + index
                              : read_u32(cases->operands + 8 + 8 * (size_t)index));
}

i32 switch_bytes_offset(const SwitchBytes *cases, u32 index)
{
    size_t at = index == cases->count ? 0 : 12 + (size_t)index * (cases->table ? 4 : 8);
    return (i32)read_u32(cases->operands + at);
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
