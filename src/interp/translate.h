/* translate.h: one bytecode as one instruction. The decoder arranges them. */
#ifndef WEFT_TRANSLATE_H
#define WEFT_TRANSLATE_H
#include "interp/code.h"

typedef struct Translation {
    Insn insn; /* without `top`; a branch's operand is its target's bci, and a switch has none */
    Origin origin;
} Translation;

/* What the decoder expands. */
enum {
    OP_JSR = OP_COUNT, /* operand: the target's bci */
    OP_RET,            /* operand: the local */
    /* A call with more arguments than any method can have, or an Origin can count. It verifies, but resolving
     * it always throws. Operand: as for OP_UNRESOLVED. */
    OP_IMPOSSIBLE_CALL,
};

/* With the stack effect that ops.def gives, or that the type implies. */
Translation translation_of(Op op, u32 operand);
Translation translation_load(BasicType type, u32 local);
Translation translation_store(BasicType type, u32 local);
Translation translation_return(BasicType type);
Translation translation_call(Op op, u32 operand, u32 argument_slots, BasicType result);

/* The bytecode has been verified, or is trusted. */
Translation translate(const Method *method, const Bytecode *bytecode, u32 bci);

/* Booleans, bytes, chars and shorts are ints on the operand stack. */
static inline BasicType stack_type(BasicType type)
{
    return type != TYPE_VOID && type_facts[type].shift < 2 ? TYPE_INT : type;
}
#endif
