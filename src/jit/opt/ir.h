/* ir.h: the optimiser's intermediate representation: a control-flow graph of nodes in SSA form.
 *
 * It is made to be walked, not searched. Nodes have no lists of their users: a pass that finds a better node
 * leaves a forwarding pointer, and the next walk in block order follows it. Everything is in one arena.
 *
 * I1  A node's inputs, and the values in its state, dominate it.
 * I2  A block with several predecessors is reached only by IR_GOTO, so every edge has a place for moves.
 * I3  Loops are reducible, and a header has two predecessors: its preheader, then its latch.
 * I4  Stores, and accesses that are not plain, are never reordered.
 * I5  No raw address that is derived from an object is live across a SITE.
 *
 * Rejected: a sea of nodes, which must be scheduled again and again to learn what block order gives free. */
#ifndef WEFT_IR_H
#define WEFT_IR_H
#include "jit/opt/stamp.h"
#include "jit/optimizer.h"
#include "link/unsafe_access.h"

#include <setjmp.h>

typedef struct Node Node;
typedef struct Block Block;

typedef enum Trait {
    REMOVABLE = 1, /* dropped if its value is not used */
    NUMBERED = 2,  /* an equal node that dominates it has the same value */
    TOTAL = 4,     /* may be computed wherever its inputs are available */
    COMMUTES = 8,
    TESTS = 16, /* its first two inputs and `relation` are a Test */
    ACCESS = 32,
    SITE = 64, /* may collect, and may be deoptimised in its `state` */
    WRITES_ALL = 128,
    UNPLACED = 256,
    CALLS = 512, /* loses most registers */
    PARTIAL = REMOVABLE | NUMBERED,
    PURE = PARTIAL | TOTAL,
} Trait;

typedef enum IrOp {
#define IR(name, traits) IR_##name,
#include "jit/opt/ir.def"
#undef IR
    IR_OP_COUNT
} IrOp;

extern const u16 ir_traits[IR_OP_COUNT];

/* A comparison has one of four outcomes, and a relation is the set of those for which it holds. */
typedef enum Relation {
    REL_LT = 1,
    REL_EQ = 2,
    REL_GT = 4,
    REL_UNORDERED = 8,
    REL_LE = REL_LT | REL_EQ,
    REL_GE = REL_GT | REL_EQ,
    REL_NE = REL_LT | REL_GT,
    REL_ORDERED = REL_LT | REL_EQ | REL_GT,
    REL_OUTCOMES = REL_ORDERED | REL_UNORDERED,

    REL_UNSIGNED = 16,
    REL_BELOW = REL_UNSIGNED | REL_LT,

    /* Of an object and a Class. */
    REL_TYPE = 32,
    REL_IS_NULL = REL_LT,
    REL_IS_INSTANCE = REL_EQ,
    REL_IS_OTHER = REL_GT,
    REL_INSTANCE_OF = REL_TYPE | REL_IS_INSTANCE,
    REL_CASTABLE = REL_INSTANCE_OF | REL_IS_NULL,

    REL_BITS = 64, /* compares left & right with zero; only after instruction selection */
} Relation;

typedef struct Test {
    Node *left;
    u8 relation;
    Node *right;
} Test;

typedef enum Rounding { ROUND_TO_EVEN, ROUND_DOWN, ROUND_UP } Rounding;

/* A monitor that was entered, unless its object has become virtual. */
enum { HELD_LOCK = ELIDED_LOCK - 1 };

/* What deoptimisation needs: a chain of the virtual objects, if any, and then the activations, innermost
 * first. States are shared, and never changed but to follow replacements. */
typedef struct State {
    struct State *outer;
    Node *object; /* the IR_VIRTUAL whose fields these are; NULL for an activation */
    Code *code;
    u32 insn;
    Pause pause;
    u32 count;
    u32 visited; /* see graph_begin_visit */
    Node **values;
    const u16 *targets; /* as Binding.target; or HELD_LOCK */
} State;

/* The fields or elements of a virtual object. A box has its cache and then its value. */
typedef struct Layout {
    Class *cls;
    i32 length; /* as VirtualObject.length */
    u32 count;
    u16 *offsets;
    u8 *types;
} Layout;

/* `targets` index the block's successors, and end with the default. */
typedef struct Cases {
    u32 count;
    i32 *keys; /* ascending */
    u32 *targets;
} Cases;

/* One copy of a method's code in the graph: the compiled method itself, or a call that was inlined. */
typedef struct Inlining {
    Code *code;
    u16 caller, call_insn;
    u32 scope; /* in the blob, once some code has come from it */
} Inlining;

/* Where a node comes from, for profilers. All zeros is unknown, and counts with the node before. */
typedef struct CodePlace {
    u16 inlining; /* in Graph.inlinings, from 1 */
    u16 insn;
} CodePlace;

struct Node {
    u8 op;          /* IrOp */
    u8 kind;        /* Kind */
    u8 type;        /* BasicType */
    u8 relation;    /* Relation */
    u8 reason;      /* TrapReason */
    u8 null_reason; /* with `checks_null` */
    u8 order;       /* UnsafeOrder */
    u8 alias;       /* see memory.h */
    u8 shift;
    u8 lanes;
    u8 stable_dimensions;   /* IR_OBJECT: levels of elements that are @Stable */
    bool unchecked : 1;     /* a read that only its place in the program makes safe */
    bool nullable_base : 1; /* a type test that may meet null; an access, then at a raw address */
    bool needs_barrier : 1;
    bool masked : 1;
    bool only_rises : 1;  /* a counter whose step is known to be positive, and not to overflow */
    bool is_copy : 1;     /* an allocation that was added late, so that its id is out of order */
    bool checks_null : 1; /* its access faults in place of a guard */
    bool used_after_loop : 1;
    u16 input_count;
    u32 id;
    u32 uses;    /* valid after remove_dead_code */
    u32 scratch; /* for one pass */
    CodePlace place;
    Node **inputs;
    Node *next;
    Block *block;
    Node *replacement;
    State *state;
    union {
        i64 value;
        Handle *handle;
        Class *cls;
        Method *method;
        BuiltinFunction *function;
        const struct ForeignSignature *signature;
        const Cases *cases;
        const Layout *layout;
    };
    union {
        u32 made_at;        /* the instruction of an IR_VIRTUAL that is still to be constructed */
        const Field *field; /* of an access, if it is known */
        Node *memory;       /* a load that instruction selection has made an operand of this node */
    };
    Stamp stamp;        /* holds wherever the node is used */
    struct Fact *facts; /* hold in parts of the graph */
    union {
        Node *same_bucket; /* in the table of numbered nodes */
        Node *copy;        /* while a loop is being copied */
    };
};

typedef struct Successor {
    Block *block;
    float chance;
} Successor;

typedef struct Loop {
    struct Loop *parent;
    Block *header;
    u32 end;     /* its blocks are those from its header's index up to this */
    float trips; /* iterations for each entry */
    bool innermost;
    u64 writes; /* a bit for each alias */
    State *entry_state;
} Loop;

struct Block {
    u32 id;
    u32 index; /* in its BlockOrder */
    u32 predecessor_count, predecessor_capacity, successor_count;
    float frequency; /* runs for each entry of the graph */
    Block **predecessors;
    Successor *successors;
    Loop *loop; /* the innermost one that it is in */

    Node *phis, *first, *last, *exit;

    Block *dominator;
    u32 depth;           /* in the dominator tree */
    bool unreachable;    /* what is added to it is thrown away */
    bool splittable;     /* while building: a merge whose phis nothing refers to yet */
    struct Known *known; /* the contents of memory after its last node */
};

/* Reverse postorder, with each loop in one piece and likely successors first. */
typedef struct BlockOrder {
    Block **blocks;
    Loop **loops; /* inner ones first */
    u32 count, loop_count;
} BlockOrder;

enum { VALUE_BUCKETS = 1024, CONSTANT_BUCKETS = 128 };

/* One compilation. */
typedef struct Graph {
    Thread *self;
    Arena arena;
    BlobBuilder blob; /* also says what is being compiled */
    MachineCode machine_code;
    u32 unload_epoch;
    jmp_buf abandon;
    const char *failure;

    Block *entry;
    BlockOrder order;
    u32 node_count, block_count, visit;
    bool has_checkpoints;
    bool allocates; /* some object might not escape */
    bool dump;

    Node *zero, *null, *thread;
    Node *constants[CONSTANT_BUCKETS];
    VECTOR(Node *) objects;
    VECTOR(Inlining) inlinings;
    CodePlace place; /* of the nodes that are made now */

    /* See reduce.h. */
    Block *block;
    VECTOR(Block *) dominators; /* by depth, down to `block` at least */
    bool hoisting;
    bool unrolling; /* constants are moved outwards, so that the copies of an iteration share the rest */
    Node *values[VALUE_BUCKETS];
} Graph;

_Noreturn void graph_abandon(Graph *graph, Outcome outcome, const char *why);
/* For passes that run ACTIVE. */
void graph_poll(Graph *graph);

/* A number that no State.visited has yet. */
static inline u32 graph_begin_visit(Graph *graph)
{
    return ++graph->visit;
}

#define NEW_IN(graph, Type) ARENA_NEW(&(graph)->arena, Type)
#define ARRAY_IN(graph, Type, count) ARENA_ARRAY(&(graph)->arena, Type, count)

#define FOR_EACH_BLOCK(block, graph)                                                       \
    for (Block **at_ = (graph)->order.blocks, **end_ = at_ + (graph)->order.count, *block; \
         at_ < end_ && (block = *at_); at_++)
#define FOR_EACH_PHI(phi, block) for (Node *phi = (block)->phis; phi; phi = phi->next)
#define FOR_EACH_NODE(node, block) for (Node *node = (block)->first; node; node = node->next)
/* The nodes and then the exit. */
#define FOR_EACH_STEP(node, block)                                                                          \
    for (Node *node = (block)->first ? (block)->first : (block)->exit; node; node = node->next ? node->next \
                                                                                    : node == (block)->exit \
                                                                                        ? NULL              \
                                                                                        : (block)->exit)

/* Nodes. None of these adds its node to a block. */

Node *node_new(Graph *graph, IrOp op, Kind kind, u32 input_count);
Node *node_with_inputs(Graph *graph, IrOp op, Kind kind, u32 input_count, Node *const *inputs);
#define NODE(graph, op, kind, ...) \
    node_with_inputs(graph, op, kind, COUNT_OF(((Node *[]){__VA_ARGS__})), (Node *[]){__VA_ARGS__})
Node *node_testing(Graph *graph, IrOp op, Kind kind, Test test);
Node *node_clone(Graph *graph, const Node *original);

/* Equal constants are one node. An int is sign-extended, and a float zero-extended. */
Node *constant_of(Graph *graph, Kind kind, i64 bits);
Node *class_constant(Graph *graph, const Class *cls);
Node *method_constant(Graph *graph, const Method *method);
/* The thread must be ACTIVE. */
Node *object_constant(Graph *graph, Object *object);

static inline Node *int_constant(Graph *graph, i64 value)
{
    return constant_of(graph, KIND_INT, value);
}

static inline Node *long_constant(Graph *graph, i64 value)
{
    return constant_of(graph, KIND_LONG, value);
}

static inline bool node_has(const Node *node, Trait trait)
{
    return ir_traits[node->op] & trait;
}

/* Shifts and rotations: the second input is an int, whatever the kind of the first. */
static inline bool op_takes_distance(IrOp op)
{
    return op >= IR_SHL && op <= IR_ROTATE_RIGHT;
}

static inline bool is_constant(const Node *node)
{
    return node->op == IR_CONSTANT;
}

static inline bool is_constant_of(const Node *node, i64 value)
{
    return node->op == IR_CONSTANT && node->value == value;
}

/* Whether the node is `op` with a constant as its second input. */
static inline bool is_op_by_constant(const Node *node, IrOp op)
{
    return node->op == op && is_constant(node->inputs[1]);
}

static inline void *constant_pointer(const Node *node)
{
    return low_address((LowPointer)node->value);
}

static inline Node *resolved(Node *node)
{
    while (UNLIKELY(node->replacement))
        node = node->replacement;
    return node;
}

static inline void node_resolve_inputs(Node *node)
{
    for (u32 i = 0; i < node->input_count; i++)
        node->inputs[i] = resolved(node->inputs[i]);
}

static inline Test node_test(const Node *node)
{
    return (Test){node->inputs[0], node->relation, node->inputs[1]};
}

static inline void node_set_test(Node *node, Test test)
{
    node->inputs[0] = test.left;
    node->relation = test.relation;
    node->inputs[1] = test.right;
}

static inline Test test_negated(Test test)
{
    test.relation ^= kind_is_floating(test.left->kind) ? REL_OUTCOMES : REL_ORDERED;
    return test;
}

static inline u8 relation_mirrored(u8 relation)
{
    return (relation & ~REL_NE) | (relation & REL_LT) << 2 | (relation & REL_GT) >> 2;
}

static inline Test test_mirrored(Test test)
{
    return (Test){test.right, relation_mirrored(test.relation), test.left};
}

/* The one value that a phi merges, apart from itself; NULL if there are several. */
Node *phi_only_input(Node *phi);

/* States. */

static inline const State *state_activation(const State *state)
{
    while (state->object)
        state = state->outer;
    return state;
}

/* The state with each value replaced by what `map` gives. Shares what does not change. */
State *state_map(Graph *graph, State *state, Node *(*map)(Node *, void *), void *context);
/* Whether code may still guess, at that instruction, that what `reason` names does not happen. */
bool may_guess_at(const Graph *graph, const Code *code, u32 insn, TrapReason reason);

/* Blocks. */

Block *block_new(Graph *graph);
void block_append(Block *block, Node *node);
Node *block_add_phi(Graph *graph, Block *block, Kind kind, u32 input_count);
/* The caller then links each successor. `exit` is NULL in a graph of bytecode. */
void block_end(Graph *graph, Block *block, Node *exit, u32 successor_count);
/* Makes `from` the last predecessor of `to`. */
void block_link(Graph *graph, Block *from, u32 successor, Block *to, float chance);
void block_goto(Graph *graph, Block *from, Block *to);
u32 block_predecessor_index(const Block *block, const Block *predecessor);
void block_remove_predecessor(Block *block, u32 index);
/* Moves the exit and the successors of one block to another. */
void block_take_exit(Block *to, Block *from);

/* Empties the list of nodes, for a pass that appends those that it keeps. */
static inline Node *block_take_nodes(Block *block)
{
    Node *first = block->first;
    block->first = block->last = NULL;
    return first;
}

static inline bool block_is_header(const Block *block)
{
    return block->loop && block->loop->header == block;
}

static inline bool loop_contains(const Loop *loop, const Block *block)
{
    return block->index >= loop->header->index && block->index < loop->end;
}

static inline Block *loop_preheader(const Loop *loop)
{
    return loop->header->predecessors[0];
}

static inline Block *loop_latch(const Loop *loop)
{
    return loop->header->predecessors[1];
}

/* For a node that is available somewhere in the loop. */
static inline bool is_invariant(const Loop *loop, const Node *node)
{
    return !node->block || node->block->index < loop->header->index;
}

/* order.c */

/* Orders the blocks that `entry` reaches, whose ids are below `id_limit`, cuts off the others, and finds
 * loops and frequencies. False if a loop is irreducible. */
bool order_blocks(Graph *graph, Block *entry, u32 id_limit, BlockOrder *order);
/* The same for the IR, after a pass has changed its edges. Also finds dominators. */
void graph_reorder(Graph *graph);
/* From its predecessors; of a loop's header, only the first counts. */
void block_find_dominator(Block *block);
bool block_dominates(const Block *dominator, const Block *block);
#endif
