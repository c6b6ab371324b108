/* reduce.h: adding nodes to the graph, optimised as they come.
 *
 * There is one cursor, at the end of Graph.block. Whatever is added there is folded, looked up among the
 * equal nodes and memory contents that dominate it, and perhaps moved out of its loops. The builder adds
 * what it parses, so it sees constants and types when it decides to inline; simplify.c adds a finished graph
 * all over again.
 *
 * What a test has shown is a fact about a node, kept with the block in which it was learned, and true in all
 * that this block dominates. Rejected: a copy of the value for each fact, which hides equal values. The price
 * is that nothing ties a load to the checks that made it safe, so to move it up is to prove it safe anew. */
#ifndef WEFT_REDUCE_H
#define WEFT_REDUCE_H
#include "jit/opt/ir.h"

/* Forgets the nodes that have been numbered, which a pass may have removed or moved. */
void reduce_begin(Graph *graph);
/* Moves the cursor. */
void graph_move_to(Graph *graph, Block *block);
/* The same, for a block whose predecessors are done, but for a latch: learns what they have in common. */
void graph_enter(Graph *graph, Block *block);
/* Moves it to a new block that is unreachable. */
void graph_enter_nowhere(Graph *graph);

static inline bool dominates_cursor(const Graph *graph, const Block *block)
{
    return block->depth <= graph->block->depth && graph->dominators.items[block->depth] == block;
}

/* Returns the node that stands for this one. A guard that must fail ends the block, and leaves the cursor in
 * an unreachable one. */
Node *reduce(Graph *graph, Node *node);
/* Adds a list of nodes that were in the graph before, as far as they can be reached. */
void reduce_again(Graph *graph, Node *first);
/* Ends the block with an exit that has no successors, likewise. */
void reduce_dead_end(Graph *graph, Node *exit);

Node *add_unary(Graph *graph, IrOp op, Kind kind, Node *input);
/* Has the kind of `left`. */
Node *add_binary(Graph *graph, IrOp op, Node *left, Node *right);
Node *add_by_constant(Graph *graph, IrOp op, Node *left, i64 right);
Node *add_convert(Graph *graph, Kind kind, Node *input);
/* As a store and a load of that type would. */
Node *add_narrow(Graph *graph, BasicType type, Node *input);
Node *add_test(Graph *graph, Test test);
Node *add_select(Graph *graph, Test test, Node *if_true, Node *if_false);
Node *add_metadata(Graph *graph, BasicType type, Node *base, size_t offset);
void add_guard(Graph *graph, Test test, TrapReason reason, State *state);

/* The state in which the loop is entered; NULL if a check for `reason` may not be made there. */
State *loop_guess_state(Graph *graph, Loop *loop, TrapReason reason);

/* Whether a load in the loop could be made at the cursor, which is in the preheader; may add a guard to that
 * end. `stamp` is what is known of the load's base where it is. */
bool make_load_safe(Graph *graph, Loop *loop, Node *load, Stamp stamp);

/* facts.c */

typedef enum Answer { ANSWER_UNKNOWN, ANSWER_YES, ANSWER_NO } Answer;

Stamp stamp_with_facts(const Graph *graph, const Node *node);

/* At the cursor. */
static inline Stamp stamp_at(const Graph *graph, const Node *node)
{
    return node->facts ? stamp_with_facts(graph, node) : node->stamp;
}

/* Simplifies the test, and says whether it holds at the cursor. */
Answer test_decide(Graph *graph, Test *test);
bool test_holds(Graph *graph, Test test);
/* From the cursor on. */
void learn_test(Graph *graph, Test test);
void learn_stamp(Graph *graph, Node *node, Stamp stamp);

/* Whether adding the constant of an IR_ADD cannot overflow. */
bool adds_exactly(const Graph *graph, const Node *sum);
/* For two references that are both available at the cursor. */
bool are_distinct_objects(const Node *first, const Node *second);

static inline Test test_nonnull(const Graph *graph, Node *object)
{
    return (Test){object, REL_NE, graph->null};
}

/* fold.c: a simpler node with the same value, or NULL. May rewrite `node` itself. */
Node *fold(Graph *graph, Node *node);
/* divide.c: for integer division and remainder by a constant that is not zero. */
Node *fold_division(Graph *graph, IrOp op, Node *dividend, i64 divisor);
/* infer.c: the stamp of a node at the cursor, from those of its inputs. */
Stamp infer_stamp(Graph *graph, const Node *node);
#endif
