/* flow.h: which bytecodes of a method can run, and how deep the operand stack is at each.
 *
 * Every call of a subroutine gets a context: its own copy of the bytecodes that it reaches. So `ret`
 * becomes a goto, and no engine knows of subroutines. A method without them has one context. */
#ifndef WEFT_FLOW_H
#define WEFT_FLOW_H
#include "interp/translate.h"

typedef struct Place {
    u32 depth; /* + 1; 0 if the context does not reach this bytecode */
    u32 index; /* the decoder's: the first instruction at or after it */
    bool loop;
} Place;

/* A slot that holds the return address of a context. Lists are newest first, and share their tails. */
typedef struct Held {
    const struct Held *next;
    u32 slot;
    struct Context *context;
} Held;

/* Where the return addresses are. The verifier has seen to it that a ret finds the same one on every path, so
 * the first path to arrive decides. */
typedef struct Addresses {
    const Held *stack, *locals;
} Addresses;

typedef struct Context {
    struct Context *caller;
    struct Context *next; /* in order of creation, so callers come first */
    u32 call_bci, entry_bci;
    Place *places;        /* by bci, and one for the end */
    Addresses *addresses; /* by bci; NULL outside subroutines */
    u32 *pending, pending_count;
} Context;

typedef struct Flow {
    Arena arena;
    const Method *method;
    Bytecode bytecode;
    Translation *translations; /* by bci, where some context reaches */
    Context *contexts;
    size_t place_count;
} Flow;

/* `method` and `bytecode` are set, and the rest is zero. False if the copies would be absurdly many. */
bool flow_analyze(Flow *flow);

/* Where an edge leads. */
typedef struct Target {
    Context *context;
    u32 bci;
} Target;

Target flow_target(Context *from, u32 bci);
/* For the jsr or ret at `bci`. */
Target flow_subroutine_target(Flow *flow, Context *from, u32 bci);

/* Slots on the stack after an instruction that began with `top`. */
static inline u32 depth_after(Op op, Origin origin, u32 top)
{
    const Shuffle *shuffle = op_shuffle(op);
    return top - origin.pops + (shuffle ? shuffle->count : type_facts[origin.result].slots);
}
#endif
