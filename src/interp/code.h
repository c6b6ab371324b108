/* code.h: a method's bytecode, decoded at its first call into the form that all three engines execute.
 *
 * Decoding settles whatever the engines would otherwise each have to know. Instructions have one size and
 * carry their stack depth, so there is no stack pointer to keep. Subroutines are expanded, unreachable code
 * is dropped, a synchronized method locks and unlocks with explicit instructions and a handler, and a
 * native method is a body that calls C. */
#ifndef WEFT_CODE_H
#define WEFT_CODE_H
#include "link/native.h"
#include "link/resolve.h"

typedef enum Op {
#define OP(name, operands, result) OP_##name,
#define SAME OP
#include "interp/ops.def"
#undef SAME
#undef OP
    OP_COUNT
} Op;

typedef struct OpFacts {
    const char *name, *operands, *result;
} OpFacts;

extern const OpFacts op_facts[OP_COUNT];

/* Read and written whole, since OP_UNRESOLVED is replaced while other threads run it. */
typedef union Insn {
    struct {
        u8 op; /* Op */
        u8 aux;
        u16 top; /* slots on the operand stack before it runs */
        u32 operand;
    };
    u64 bits;
} Insn;

/* What resolving does not change about an instruction. */
typedef struct Origin {
    u16 bci;
    u8 pops;   /* slots */
    u8 result; /* BasicType on the stack: int, long, float, double, object or void */
} Origin;

typedef struct Provisional {
    Insn unresolved, resolved;
    Class *cls;
} Provisional;

typedef struct Switch {
    u32 count;
    bool dense;    /* the keys are consecutive */
    i32 *keys;     /* ascending */
    u32 targets[]; /* instruction indices: one for each key, then the default */
} Switch;

typedef struct Handler {
    u32 start, end, target; /* instruction indices; `end` is not covered */
    u16 class_index;        /* in the pool; 0 catches everything */
} Handler;

/* In the low space, with its method's class. */
typedef struct Code {
    Method *method;
    ClassFile *file;
    const Builtin *builtin; /* or NULL */
    u32 code_attribute;     /* 0 if it did not come from bytecode */
    u32 insn_count, handler_count;
    u32 local_count, stack_slots;
    u32 frame_slots;  /* of an interpreted or baseline frame, without the return address */
    bool is_reviewed; /* once the optimiser has found that: see link/reviewed.h */
    bool was_put_off; /* its baseline code, for want of metadata */
    Origin *origins;
    Handler *handlers; /* the first that matches catches */

    /* Counts down to baseline code: CALL_COST for a call, 1 for a loop iteration. Updated racily. */
    i32 budget;
    LowPointer twin;          /* see agent/watch.h */
    struct RefMaps *ref_maps; /* made on demand */
    struct Profile *profile;  /* the compilers'; NULL until there is baseline code */

    Insn insns[];
} Code;

enum { CALL_COST = 8 };

i32 code_initial_budget(void);

/* Leaf, for any thread. The method's class must be linked. */
Code *code_decode(Method *method);

static inline Code *method_code(Method *method)
{
    Code *code = load_acquire(&method->code);
    return LIKELY(code) ? code : code_decode(method);
}

static inline Insn insn_load(const Insn *insn)
{
    return (Insn){.bits = load_acquire(&insn->bits)};
}

/* Leaf, for any thread. The instruction, resolved now if that has no effect that a program could see. */
Insn code_peek(Code *code, u32 index);

/* Leaf. The monitors that the method holds before that instruction, if its locking is structured. */
u32 code_monitor_depth(const Code *code, u32 index);

static inline void *insn_pointer(Insn insn)
{
    return low_address(insn.operand);
}

/* The operand of an unresolved call of the Java method that the Code's builtin names. */
#define CALL_OF_JAVA_BUILTIN (BC_INVOKESTATIC << 16)

static inline Opcode unresolved_opcode(Insn insn)
{
    return (Opcode)(insn.operand >> 16);
}

static inline bool op_is_branch(Op op) /* conditional, or a goto */
{
    return op >= OP_IFEQ && op <= OP_GOTO;
}

static inline bool op_falls_through(Op op)
{
    return op != OP_GOTO && op != OP_SWITCH && op != OP_RETURN && op != OP_RETURN_VALUE && op != OP_ATHROW &&
           op != OP_THROW_ABSTRACT;
}

static inline u32 branch_target(Insn insn, u32 index)
{
    return index + insn.operand;
}

/* The index in `targets` for a key. */
u32 switch_case(const Switch *table, i32 key);

/* For the dup instructions and swap; NULL for others. */
static inline const Shuffle *op_shuffle(Op op)
{
    _Static_assert(OP_SWAP - OP_DUP == BC_SWAP - BC_DUP, "the shuffles are in the order of their bytecodes");
    return op >= OP_DUP && op <= OP_SWAP ? bytecode_shuffle(BC_DUP + (op - OP_DUP)) : NULL;
}
#endif
