/* unroll.h: running several iterations of a loop at once. Shared by unroll.c and vectorize.c. */
#ifndef WEFT_UNROLL_H
#define WEFT_UNROLL_H
#include "jit/opt/induction.h"
#include "jit/opt/reduce.h"

/* A counted loop of one block, without a poll. While a copy of it is made, the Node.copy of each of its phis
 * is the value with which the next iteration begins. */
typedef struct Unrolling {
    Graph *graph;
    const Loop *loop;
    Block *body;
    Induction induction;
    u32 factor;        /* iterations in one of the main loop */
    u32 aligned_bytes; /* 0, unless masked vectors do the first and the last iterations */
    u32 lanes;         /* iterations in one vector; 0 if there are no vectors */
} Unrolling;

static inline Node *copy_of(const Unrolling *unrolling, Node *node)
{
    node = resolved(node);
    return node->block == unrolling->body ? node->copy : node;
}

/* Begins a loop at the cursor. Its phis are the caller's to add. */
Block *unroll_open_loop(Graph *graph);
/* Repeats it while the test holds, and leaves the cursor after it. */
void unroll_close_loop(Graph *graph, Block *header, Test test, float trips);

/* vectorize.c */

/* Sets `lanes` and `factor`; false if the loop cannot use vectors. */
bool vector_plan(Unrolling *unrolling);
/* At the cursor: 0 if the arrays overlap so that vectors would change the result, and otherwise -1. */
Node *vector_safety_mask(const Unrolling *unrolling);
/* At the cursor, does as many iterations as bring the first store to a multiple of `aligned_bytes`, but fewer
 * than there are, and none unless `safety` is -1. Returns the counter after them. */
Node *vector_align(const Unrolling *unrolling, Node *safety);
/* Adds a masked loop for the iterations that are left, of which there is at least one. */
void vector_finish(const Unrolling *unrolling);
/* Adds a main loop that runs up to `end`, and leaves the values after it in Node.copy of the phis. */
void vector_build(const Unrolling *unrolling, Node *end, float trips);
#endif
