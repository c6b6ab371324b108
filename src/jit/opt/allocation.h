/* allocation.h: where each value is at each node, as the register allocator has decided. */
#ifndef WEFT_ALLOCATION_H
#define WEFT_ALLOCATION_H
#include "base/bitset.h"
#include "jit/opt/ir.h"

/* Registers are numbered as for IN_REGISTER. A value that is in none is at HOME: in its slot of the frame, or
 * else a constant. */
enum { HOME = -1, FIRST_FLOATING_REGISTER = 16, REGISTER_COUNT = 32 };

typedef u32 RegisterSet;

static inline RegisterSet register_bit(int number)
{
    return number == HOME ? 0 : (RegisterSet)1 << number;
}

#define FOR_EACH_REGISTER(number, set)                                                           \
    for (RegisterSet rest_ = (set), number; rest_ && (number = (u32)__builtin_ctz(rest_), true); \
         rest_ &= rest_ - 1)

typedef struct Registers {
    RegisterSet taken;
    RegisterSet clean;           /* their values are at home too */
    u16 holders[REGISTER_COUNT]; /* by the numbers of the values */
} Registers;

/* `target` is the value that is defined or moved: it differs from `value` only for a phi. */
typedef struct Move {
    struct Move *next;
    const Node *value, *target;
    i8 from, to;
} Move;

typedef struct Placement {
    Move *moves; /* before the node, in order; those of an IR_GOTO happen all at once */
    i8 *inputs;
    i8 output;
    /* For a node with a state. The references are those live across a SITE. */
    u32 reference_count;
    const u16 *references;
    const Registers *registers;
} Placement;

/* A use that wants a register. */
typedef struct Use {
    struct Use *next;
    u32 position;
    float frequency;
} Use;

typedef struct Lifetime {
    Node *node;
    u32 start, end; /* positions that enclose all at which it is live */
    u32 slot;
    bool has_slot;
    bool stored_at_definition;

    /* The allocator's own. */
    i8 where, preferred;
    Node *phi; /* one that it flows into */
    Use *uses; /* those still to come */
    u32 last_used;
    const Block *dies_in;
    u32 dies; /* twice the position; one more if a state needs it after the node has read its inputs */
    float spill_frequency;
} Lifetime;

/* Node.id is now a position, in block order, and Node.scratch the number of a value. */
typedef struct Allocation {
    Node **nodes;          /* by position */
    u32 *block_starts;     /* by block, and then the end */
    Placement *placements; /* by position */
    Lifetime *lifetimes;   /* by number, from 1 */
    u32 value_count, set_words;
    u64 *live_in;    /* by block, without its phis */
    u64 *references; /* the values that are objects */
    u32 slot_count;
} Allocation;

static inline Lifetime *lifetime_of(const Allocation *allocation, const Node *value)
{
    return &allocation->lifetimes[value->scratch];
}

static inline u64 *live_at_start(const Allocation *allocation, const Block *block)
{
    return allocation->live_in + (size_t)block->index * allocation->set_words;
}

static inline u32 frame_slots_of(const Node *value)
{
    return value->kind == KIND_VECTOR
               ? MAX(((u32)value->lanes << type_facts[value->type].shift) / sizeof(Slot), 2)
               : 1;
}

static inline int register_holding(const Registers *registers, u32 value)
{
    FOR_EACH_REGISTER (number, registers->taken)
        if (registers->holders[number] == value)
            return (int)number;
    return HOME;
}

/* liveness.c: numbers nodes and values, and finds uses, hints and what is live. */
void find_lifetimes(Graph *graph, Allocation *allocation);
/* Finds what dies in the block, and the references that are live across its sites. */
void find_deaths(Graph *graph, Allocation *allocation, const Block *block, u64 *scratch_set);

/* regalloc.c */
void allocate_registers(Graph *graph, Allocation *allocation);

/* slots.c: decides where each spilled value is stored, and shares out the frame. */
void assign_slots(Graph *graph, Allocation *allocation);

/* sites.c: completes a Site from the state of a node, and adds it. */
void describe_site(Graph *graph, const Allocation *allocation, const Node *node, Site site);

/* Says where the code from that offset on comes from, in the order of the code. */
void describe_place(Graph *graph, CodePlace place, u32 offset);

/* layout.c: the blocks in the order of their code, ending with NULL. Those that would be a mere jump are left
 * out, and their predecessors' successors changed. */
Block **lay_out_blocks(Graph *graph, const Allocation *allocation);
#endif
