/* skip.c: stepping over an instruction whose memory operand has faulted.
 *
 * That it has such an operand leaves few forms: a string instruction, or an opcode, a ModRM byte, an address
 * and perhaps an immediate. The instruction may be the C compiler's or the C library's as well as our own. */
#include "interp/engine_init.h"
#include "jit/x64/assembler.h"

#include <ucontext.h>

enum {
    REX = 0x40,
    REX_HIGH = 4, /* of ModRM's register */
    REX_WIDE = 8,
    OPERAND_SIZE = 0x66,
    ESCAPE = 0x0F,
    ESCAPE_38 = 0x38,
    ESCAPE_3A = 0x3A,
    VEX2 = 0xC5,
    VEX3 = 0xC4,
    EVEX = 0x62
};
typedef enum OpcodeMap { MAP_PLAIN, MAP_0F, MAP_0F38, MAP_0F3A } OpcodeMap;

#define IS_ONE_OF(byte, ...) \
    (memchr((const u8[]){__VA_ARGS__}, byte, sizeof((const u8[]){__VA_ARGS__})) != NULL)

static bool is_prefix(u8 byte)
{
    return (byte & 0xF0) == REX ||
           IS_ONE_OF(byte, OPERAND_SIZE, 0x67, 0xF0, 0xF2, 0xF3, 0x26, 0x2E, 0x36, 0x3E, 0x64, 0x65);
}

/* With the ModRM byte itself. */
static size_t address_length(const u8 *modrm)
{
    u32 mode = *modrm >> 6;
    bool has_index = (*modrm & 7) == 4;
    bool has_no_base = mode == 0 && (modrm[has_index] & 7) == 5;
    return 1 + has_index + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static size_t immediate_length(OpcodeMap map, u8 opcode, u8 modrm, size_t full)
{
    if (map != MAP_PLAIN)
        return map == MAP_0F3A || (map == MAP_0F && IS_ONE_OF(opcode, 0x70, 0x71, 0x72, 0x73, 0xA4, 0xAC,
                                                              0xBA, 0xC2, 0xC4, 0xC6));
    bool is_test = (modrm >> 3 & 7) < 2;
    if (IS_ONE_OF(opcode, 0x6B, 0x80, 0x83, 0xC0, 0xC1, 0xC6) || (opcode == 0xF6 && is_test))
        return 1;
    return IS_ONE_OF(opcode, 0x69, 0x81, 0xC7) || (opcode == 0xF7 && is_test) ? full : 0;
}

typedef struct Instruction {
    const u8 *next;
    int loaded; /* the general register that it fills from memory, or NO_REGISTER */
} Instruction;

/* mov, movsxd, movzx and movsx */
static bool loads_integer(OpcodeMap map, u8 opcode)
{
    return map == MAP_PLAIN ? IS_ONE_OF(opcode, 0x8B, 0x63)
                            : map == MAP_0F && IS_ONE_OF(opcode, 0xB6, 0xB7, 0xBE, 0xBF);
}

static Instruction read_instruction(const u8 *at)
{
    bool narrow = false;
    u8 rex = 0;
    for (; is_prefix(*at); at++) {
        narrow |= *at == OPERAND_SIZE;
        rex = (*at & 0xF0) == REX ? *at : 0;
    }
    OpcodeMap map = MAP_PLAIN;
    if (*at == ESCAPE) {
        map = at[1] == ESCAPE_38 ? MAP_0F38 : at[1] == ESCAPE_3A ? MAP_0F3A : MAP_0F;
        at += map == MAP_0F ? 1 : 2;
    } else if (IS_ONE_OF(*at, VEX2, VEX3, EVEX)) {
        map = *at == VEX2 ? MAP_0F : at[1] & 7;
        at += *at == VEX2 ? 2 : *at == VEX3 ? 3 : 4;
    }
    u8 opcode = *at++;
    if (map == MAP_PLAIN && opcode >= 0xA4 && opcode <= 0xAF)
        return (Instruction){at, NO_REGISTER}; /* a string instruction */
    narrow &= !(rex & REX_WIDE);
    return (Instruction){at + address_length(at) + immediate_length(map, opcode, *at, narrow ? 2 : 4),
                         loads_integer(map, opcode) && !narrow ? (rex & REX_HIGH ? 8 : 0) | (*at >> 3 & 7)
                                                               : NO_REGISTER};
}

/* What a register happened to hold will not do as the result of a load: optimised code relies on the range
 * of its type, and may use it as an index without a check. */
bool engine_skip_instruction(void *ucontext)
{
    static const u8 places[] = {REG_RAX, REG_RCX, REG_RDX, REG_RBX, REG_RSP, REG_RBP, REG_RSI, REG_RDI,
                                REG_R8,  REG_R9,  REG_R10, REG_R11, REG_R12, REG_R13, REG_R14, REG_R15};
    greg_t *registers = ((ucontext_t *)ucontext)->uc_mcontext.gregs;
    Instruction instruction = read_instruction((const u8 *)registers[REG_RIP]);
    registers[REG_RIP] = (greg_t)instruction.next;
    if (instruction.loaded != NO_REGISTER)
        registers[places[instruction.loaded]] = 0;
    return true;
}
