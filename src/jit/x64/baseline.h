/* baseline.h: the baseline compiler's state, shared by its files.
 *
 * It makes one pass over a method's instructions, and keeps the interpreter's frame. Its one optimisation
 * is to put off writing operands to their slots: until it must, it remembers that one is a constant, a copy
 * of a local, or in the slot's register. At branch targets and calls of the runtime all are written.
 *
 * rax, rcx, rdx, r10, r11, xmm0 and xmm1 are scratch. */
#ifndef WEFT_X64_BASELINE_H
#define WEFT_X64_BASELINE_H
#include "jit/x64/sequences.h"

typedef enum Whereabouts { IN_ITS_SLOT, IN_ITS_REGISTER, AS_CONSTANT, AS_LOCAL } Whereabouts;

typedef struct StackValue {
    Whereabouts where;
    bool not_null;
    u64 bits; /* the constant, or the local */
} StackValue;

/* A rare case, compiled after the method's body: it moves the two operands to r10 and r11, calls the gate,
 * and goes back unless it throws. */
typedef struct Detour {
    Label start, back;
    LowPointer gate;
    u32 insn;
    Pause pause;
    bool leaf;
    struct Argument {
        enum { NO_ARGUMENT, OPERAND_ARGUMENT, CONSTANT_ARGUMENT } kind;
        Operand operand;
        u32 constant;
    } arguments[2];
    /* If the gate gives zero, it goes on to this one. */
    struct Detour *on_zero, *next;
} Detour;

typedef struct Baseline {
    Assembler as;
    BlobBuilder builder;
    Arena arena;
    Code *code;
    Profile *profile; /* NULL if nothing is to be counted */
    bool this_is_kept;

    u32 index; /* of the instruction */
    Insn insn;
    u32 top;
    StackValue *stack;
    Label *labels;
    Detour *detours;
    VECTOR(u64 *) late_targets; /* hold offsets until the code has an address */
} Baseline;

/* The operand stack: baseline_stack.c. Slots count up from the bottom of the stack. */
Operand baseline_local(const Baseline *baseline, u32 local);
Operand baseline_slot(const Baseline *baseline, u32 slot);
/* A register that holds the value and may be overwritten. It stays the slot's. */
Register baseline_register(Baseline *baseline, u32 slot);
/* The value as a register or memory. */
Operand baseline_operand(Baseline *baseline, u32 slot);
bool baseline_immediate(const Baseline *baseline, u32 slot, Width width, i32 *value);
void baseline_load(Baseline *baseline, Register to, u32 slot);
void baseline_store(Baseline *baseline, Operand to, u32 slot);
/* The register in which to compute that slot's new value. */
Register baseline_result(Baseline *baseline, u32 slot);
/* Writes the slots below `top`. */
void baseline_flush(Baseline *baseline, u32 top);
/* Before a local changes. */
void baseline_detach_local(Baseline *baseline, u32 local);
void baseline_shuffle(Baseline *baseline, const Shuffle *shuffle);

/* Calls of the runtime: baseline.c. */
void baseline_site(Baseline *baseline, Pause pause);
Detour *baseline_detour(Baseline *baseline, LowPointer gate, Pause pause);
void baseline_count(Baseline *baseline, const u32 *counter);
/* Throws if the value is null. */
Register baseline_object(Baseline *baseline, u32 slot);
/* The class is in r10. */
void baseline_profile_type(Baseline *baseline);
void baseline_exit(Baseline *baseline);

static inline struct Argument operand_argument(Operand operand)
{
    return (struct Argument){.kind = OPERAND_ARGUMENT, .operand = operand};
}

static inline struct Argument constant_argument(u32 constant)
{
    return (struct Argument){.kind = CONSTANT_ARGUMENT, .constant = constant};
}

/* Each compiles the instruction if it is of its kind. */
bool baseline_arithmetic(Baseline *baseline);
bool baseline_heap_access(Baseline *baseline);
bool baseline_call(Baseline *baseline);
bool baseline_probe(Baseline *baseline);
#endif
