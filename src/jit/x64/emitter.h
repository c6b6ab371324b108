/* emitter.h: generating the optimiser's code. Private to select.c and the generate*.c files.
 *
 * An int or a reference in a general register is always zero-extended. The flags are dead between nodes. */
#ifndef WEFT_X64_EMITTER_H
#define WEFT_X64_EMITTER_H
#include "jit/opt/target.h"
#include "jit/x64/sequences.h"
#include "jit/x64/vex.h"

enum {
    SCRATCH_XMM = 15,
    /* As the base of an Operand: its offset is the index of a literal. Only for emit_avx. */
    LITERAL_BASE = -2,
};

typedef struct Emitter Emitter;

/* Code that seldom runs, generated after all the blocks. */
typedef struct Stub {
    struct Stub *next;
    const Node *node;
    void (*generate)(Emitter *, struct Stub *);
    Label entry, resume;
    bool is_called; /* so that a return address lies below the frame */
} Stub;

struct Emitter {
    Graph *graph;
    Assembler *as;
    const Allocation *allocation;
    Label entry;
    Label *labels; /* by block */
    Stub *stubs, **stubs_end;
    struct Literal *literals;
    u32 literal_count;
    struct CallSite *sites, **sites_end;

    const Block *next_block;
    const Node *node;
    const Placement *placement;
    CodePlace place; /* the last that was described */
};

static inline Width kind_width(Kind kind)
{
    return kind_slots(kind) == 2 ? W64 : W32;
}

/* The opcode of a scalar operation on floats or doubles, from its last byte. */
static inline u32 scalar_opcode(Kind kind, u32 last_byte)
{
    return (kind == KIND_DOUBLE ? 0xF20F00 : 0xF30F00) | last_byte;
}

/* Whether a test of a type needs no register but rax. */
static inline bool type_test_is_inline(const Node *node)
{
    const Class *cls = is_constant(node->inputs[1]) ? constant_pointer(node->inputs[1]) : NULL;
    return cls && cls->depth != NOT_IN_DISPLAY;
}

/* The operands of the current node. Registers are numbered within their class. */

static inline int input_register(const Emitter *emitter, u32 input)
{
    VM_ASSERT(emitter->placement->inputs[input] != HOME, "input %u of %u is in no register", input,
              emitter->node->id);
    return emitter->placement->inputs[input] % FIRST_FLOATING_REGISTER;
}

static inline int result_register(const Emitter *emitter)
{
    return emitter->placement->output % FIRST_FLOATING_REGISTER;
}

static inline bool input_is_immediate(const Emitter *emitter, u32 input)
{
    return emitter->placement->inputs[input] == HOME && is_constant(emitter->node->inputs[input]);
}

static inline i32 input_immediate(const Emitter *emitter, u32 input)
{
    return (i32)emitter->node->inputs[input]->value;
}

/* generate_moves.c */

/* A register, a slot or a literal. */
Operand input_operand(Emitter *emitter, u32 input);
Operand literal_operand(Emitter *emitter, u64 bits);
void generate_literals(Emitter *emitter);
/* emit_vex, for an operand that may be a literal. */
void emit_avx(Emitter *emitter, VexFlags flags, u32 opcode, int number, int source, Operand operand);
/* To a register, numbered as the allocator does, of either class. */
void move_input(Emitter *emitter, int to, u32 input);
void move_result(Emitter *emitter, int from);
/* As a Slot. Uses rax. */
void store_input(Emitter *emitter, Operand to, u32 input);
void generate_move(Emitter *emitter, const Move *move);
/* No move sees what another writes. If one writes rax, none writes a slot. */
void generate_parallel_moves(Emitter *emitter, const Move *moves);

/* generate.c */

Stub *add_stub(Emitter *emitter, void (*generate)(Emitter *, Stub *));
/* The last instruction was a call, for the current node. */
void add_site(Emitter *emitter);
/* The next instruction stands in for a check of null. */
void add_fault_site(Emitter *emitter);
/* Calls a gate, with a Site for the current node. */
void call_gate(Emitter *emitter, LowPointer gate);

/* generate_arithmetic.c */

void generate_arithmetic(Emitter *emitter);
/* Sets the flags, and returns the condition under which the node's test holds. */
Condition generate_test(Emitter *emitter);

/* generate_vector.c */

VexFlags vector_flags(const Node *vector);
void generate_vector(Emitter *emitter);
/* Uses rax. */
void generate_mask(Emitter *emitter, Register lanes);
void generate_masked_move(Emitter *emitter, u32 bytes, u32 shift, bool loads, int number, Operand address);
void generate_vector_access(Emitter *emitter, Operand address);

/* generate_memory.c */

/* The second operand of arithmetic or a test, which may be a load that was folded in. May use rax. */
Operand second_operand(Emitter *emitter);
void generate_access(Emitter *emitter);
void generate_allocation(Emitter *emitter);
void generate_box(Emitter *emitter);
void generate_monitor(Emitter *emitter);

/* generate_foreign.c */

void generate_foreign_call(Emitter *emitter);

/* generate_probe.c */

void generate_probe(Emitter *emitter);
#endif
