/* induction.h: recognising counted loops. */
#ifndef WEFT_INDUCTION_H
#define WEFT_INDUCTION_H
#include "jit/opt/ir.h"

/*     counter = start;
 *     do { ...; counter = next = counter + stride; } while (next < limit);
 *
 * with > for a negative stride. The limit may change, and the addition may overflow. */
typedef struct Induction {
    Node *counter, *start, *next, *limit;
    i64 stride;
    bool inclusive; /* the loop also goes on when `next` equals the limit */
    Node *step;     /* NULL, or what is added instead of the stride, which is then 1 */
    Block *test;    /* whose branch decides that */
} Induction;

/* Counters that are longs are reasoned about only within this distance of zero, far from overflow. */
#define MAX_LONG_COUNTER ((i64)1 << 40)

bool find_induction(const Loop *loop, Induction *induction);

/* The same for a loop that steps by one until `next` equals the limit; it counts only if it starts within
 * that. */
bool find_induction_to_equal(const Loop *loop, Induction *induction);
/* The same for an int that rises by an invariant; it counts only if that is positive. */
bool find_induction_by_step(const Loop *loop, Induction *induction);
/* Makes the loop's branch that of `induction`, with another limit. */
void induction_set_limit(const Loop *loop, const Induction *induction, Node *limit);

/* Narrows the counter's stamp by what is known at the cursor, which is in the preheader. Returns whether the
 * counter is within the limit from the start. */
bool bound_counter(Graph *graph, const Loop *loop, const Induction *induction);

/* The test that keeps the loop going, for any value and limit. */
static inline Test induction_test(const Induction *induction, Node *value, Node *limit)
{
    return (Test){value, (induction->stride > 0 ? REL_LT : REL_GT) | (induction->inclusive ? REL_EQ : 0),
                  limit};
}

/* The constant by which each iteration changes a phi of a header; 0 if there is none. */
i64 phi_stride(const Node *phi);
#endif
