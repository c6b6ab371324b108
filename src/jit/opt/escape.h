/* escape.h: what escape.c and partial_escape.c share. */
#ifndef WEFT_ESCAPE_H
#define WEFT_ESCAPE_H
#include "jit/opt/ir.h"

enum { MAX_FIELDS = 32, MAX_ELEMENTS = 16, MAX_OBJECTS = 64 };

typedef u64 ObjectSet;

typedef struct Candidate {
    Node *node;
    const Layout *layout;
    bool escapes;
    u32 stored;             /* a bit for each field that is ever stored */
    struct Region *regions; /* partial_escape.c's */
    u32 last_store;         /* the index of a block */
} Candidate;

/* Node.scratch is a candidate's index + 1. */
typedef struct Analysis {
    Graph *graph;
    Candidate *candidates;
    u32 count;
    ObjectSet *live_in; /* by block */
    Node ****contents;  /* by block, candidate and field, at the block's end */
} Analysis;

static inline Candidate *candidate_of(const Analysis *analysis, const Node *node)
{
    return node->scratch ? &analysis->candidates[node->scratch - 1] : NULL;
}

static inline ObjectSet set_of(const Node *node)
{
    return node->scratch ? (ObjectSet)1 << (node->scratch - 1) : 0;
}

#define FOR_EACH_MEMBER(index, set)                                                            \
    for (ObjectSet rest_ = (set), index; rest_ && (index = (u32)__builtin_ctzll(rest_), true); \
         rest_ &= rest_ - 1)

/* Numbers the allocations that are small enough, and perhaps the phis of them. */
void find_candidates(Analysis *analysis, bool with_phis);
/* Whether an object can stay virtual although it is that input of the node. */
bool is_harmless_use(Candidate *candidate, const Node *user, u32 input);
/* Keeps up to MAX_OBJECTS of the candidates that are not marked as escaping, and numbers them anew. */
void drop_escaping(Analysis *analysis);
void find_object_liveness(Analysis *analysis);
#endif
