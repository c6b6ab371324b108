/* builder.h: from decoded instructions to the graph, inlining as it goes. Private to the build*.c files and
 * intrinsics.c.
 *
 * A method's spans are read in order. Each has a list of the edges that wait for it; a back edge is just an
 * edge that arrives after its header has been read. So reading a loop's spans once more peels it, and
 * starting in the middle of a nest, for a loop entry, peels the rest of each enclosing iteration. */
#ifndef WEFT_BUILDER_H
#define WEFT_BUILDER_H
#include "base/map.h"
#include "jit/opt/memory.h"
#include "jit/opt/outline.h"
#include "jit/opt/reduce.h"
#include "jit/runtime.h"

/* The monitors that an activation is known to hold, newest first. */
typedef struct HeldLock {
    struct HeldLock *outer;
    Node *object;
    bool nested; /* in another entry of the same monitor, so it is not really made */
} HeldLock;

/* A block that is not yet ended, with the values that it carries. */
typedef struct Edge {
    struct Edge *next;
    Block *block;
    HeldLock *locks;
    Node *slots[];
} Edge;

typedef struct Activation {
    struct Activation *caller;
    State *caller_state;
    const Outline *outline;
    Code *code;
    u32 depth, frame_slots; /* with its callers */
    u16 inlining;           /* as CodePlace.inlining */

    Span *span;
    u32 insn;
    /* Locals, then operands. The second slot of a long or double is NULL. An instruction leaves them alone
     * until it can no longer trap. */
    Node **slots;
    HeldLock *locks;
    State *before; /* the state at this instruction, once it has been needed */

    Edge **waiting; /* by span id */
    Edge *returns;
    Node *unborn; /* see build_data.c; linked by `next` */
} Activation;

typedef struct Builder {
    Graph *graph;
    Activation *frame;
    struct Analysed *analysed;
    u32 insns_read;
    float peak_frequency; /* of the compiled method's own blocks */
    /* From MethodHandleImpl.profileBoolean. */
    Node *profiled_value;
    float profiled_chance;
} Builder;

/* build.c */

const Outline *builder_outline(Builder *builder, Code *code);
/* Reads the method in place of a call. Returns the result, if there is one. */
Node *build_inlined(Builder *builder, const Outline *outline, Node **arguments);

static inline bool is_reachable(const Builder *builder)
{
    return !builder->graph->block->unreachable;
}

/* The operands of the current instruction, deepest first. */
static inline Node **builder_operands(const Builder *builder)
{
    const Activation *frame = builder->frame;
    return frame->slots + frame->code->local_count + insn_load(&frame->code->insns[frame->insn]).top -
           frame->code->origins[frame->insn].pops;
}

/* The current instruction is to run again. */
State *state_before(Builder *builder);
State *state_of(Builder *builder, const Activation *frame, u32 insn, Pause pause);

/* At the start of a block that is taken with that chance, before the instruction. */
void build_checkpoint(Builder *builder, u32 insn, float chance);

/* Goes on where the test holds; returns the block in which it does not. Either may be unreachable. */
Block *build_fork(Builder *builder, Test test, float chance);
/* Ends the current block as one of several that build_join will merge; `value` may be NULL. */
void join_add(Builder *builder, Edge **edges, Node *value);
Node *build_join(Builder *builder, Edge *edges);
/* Ends the current block with a jump to a span of any activation. */
Edge *build_jump(Builder *builder, Activation *frame, Span *target, u32 operand_count);

/* build_branch.c */

void build_branch(Builder *builder, Insn insn);
void build_switch(Builder *builder, Insn insn);

/* build_check.c */

bool may_guess(const Builder *builder, TrapReason reason);
void build_trap(Builder *builder, TrapReason reason, State *state);
/* Traps unless the test holds. */
void build_guard(Builder *builder, Test test, TrapReason reason);
void build_null_check(Builder *builder, Node *object);
void build_index_check(Builder *builder, Node *array, Node *index);
void build_divisor_check(Builder *builder, Node *divisor);
/* Traps if it may, and otherwise has the runtime throw, with up to two arguments. */
void build_check(Builder *builder, Test test, TrapReason reason, RuntimeCall thrower, Node *first,
                 Node *second);
/* Adds a call, with a landing pad if it has been seen to throw. */
Node *build_call_site(Builder *builder, Node *call, Pause pause);
Node *build_runtime_call(Builder *builder, RuntimeCall call, Kind kind, u32 count, Node *const *arguments);
/* The exception is not null. */
void build_throw(Builder *builder, Node *exception);

/* build_data.c */

/* Any instruction that does not jump. Returns its result, or NULL. */
Node *build_instruction(Builder *builder, Insn insn);
Node *build_new(Builder *builder, Class *cls);
/* Before the call of a constructor: allocates the receiver, if that was put off. */
void build_receiver(Builder *builder);
/* The length is not negative. */
Node *build_new_array(Builder *builder, Class *cls, Node *length);
/* `arguments` are by slot. */
Node *build_leaf_call(Builder *builder, BuiltinFunction *function, Kind kind, u32 slots,
                      Node *const *arguments);
Node *build_pure_call(Builder *builder, BuiltinFunction *function, Kind kind, u32 slots,
                      Node *const *arguments);

/* build_call.c */

Node *build_invoke(Builder *builder, Insn insn);
/* Without looking for an intrinsic, or inlining. */
Node *build_method_call(Builder *builder, Method *method, Node **arguments);

/* intrinsics.c: false if the method must be called or inlined after all. */
bool build_intrinsic(Builder *builder, Method *method, Node **arguments, Node **result);
#endif
