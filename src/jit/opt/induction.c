#include "jit/opt/induction.h"

#include "jit/opt/reduce.h"

enum { MAX_STRIDE = 1 << 16 };

i64 phi_stride(const Node *phi)
{
    const Node *next = resolved(phi->inputs[1]);
    if (!kind_is_integer(phi->kind) || !is_op_by_constant(next, IR_ADD) || resolved(next->inputs[0]) != phi)
        return 0;
    i64 stride = next->inputs[1]->value;
    return stride >= -MAX_STRIDE && stride <= MAX_STRIDE ? stride : 0;
}

typedef enum LoopForm { BY_STRIDE, TO_EQUAL, BY_STEP } LoopForm;

static bool match_step(const Loop *loop, Test test, Induction *induction)
{
    Node *next = resolved(test.left);
    for (u32 i = 0;
         i < 2 && next->op == IR_ADD && next->kind == KIND_INT && (test.relation & ~REL_EQ) == REL_LT; i++) {
        Node *counter = resolved(next->inputs[i]), *step = resolved(next->inputs[!i]);
        if (counter->op != IR_PHI || counter->block != loop->header || resolved(counter->inputs[1]) != next ||
            !step->block || !is_invariant(loop, step))
            continue;
        *induction = (Induction){counter, resolved(counter->inputs[0]), next, resolved(test.right),
                                 1,       test.relation & REL_EQ,       step, induction->test};
        return true;
    }
    return false;
}

static bool match_test(const Loop *loop, Test test, LoopForm form, Induction *induction)
{
    if (form == BY_STEP)
        return match_step(loop, test, induction);
    Node *next = resolved(test.left);
    Node *counter = next->op == IR_ADD ? resolved(next->inputs[0]) : next;
    if (counter->op != IR_PHI || counter->block != loop->header || resolved(counter->inputs[1]) != next)
        return false;
    i64 stride = phi_stride(counter);
    if (form == TO_EQUAL ? llabs(stride) != 1 || test.relation != REL_NE
                         : !stride || (test.relation & ~REL_EQ) != (stride > 0 ? REL_LT : REL_GT))
        return false;
    *induction = (Induction){counter, resolved(counter->inputs[0]), next, resolved(test.right),
                             stride,  test.relation & REL_EQ,       NULL, induction->test};
    return true;
}

static bool match_loop(const Loop *loop, LoopForm form, Induction *induction)
{
    if (loop->header->predecessor_count != 2 || loop_latch(loop)->predecessor_count != 1 ||
        loop_latch(loop)->first)
        return false;
    Block *block = induction->test = loop_latch(loop)->predecessors[0];
    if (block->exit->op != IR_BRANCH)
        return false;
    u32 stay = block->successors[1].block == loop_latch(loop);
    if (loop_contains(loop, block->successors[!stay].block))
        return false;
    Test test = stay ? test_negated(node_test(block->exit)) : node_test(block->exit);
    return match_test(loop, test, form, induction) || match_test(loop, test_mirrored(test), form, induction);
}

bool find_induction(const Loop *loop, Induction *induction)
{
    return match_loop(loop, BY_STRIDE, induction);
}

bool find_induction_to_equal(const Loop *loop, Induction *induction)
{
    return match_loop(loop, TO_EQUAL, induction);
}

bool find_induction_by_step(const Loop *loop, Induction *induction)
{
    return match_loop(loop, BY_STEP, induction);
}

void induction_set_limit(const Loop *loop, const Induction *induction, Node *limit)
{
    Test goes_on = induction_test(induction, induction->next, limit);
    bool stays_if_true = induction->test->successors[0].block == loop_latch(loop);
    node_set_test(induction->test->exit, stays_if_true ? goes_on : test_negated(goes_on));
}

bool bound_counter(Graph *graph, const Loop *loop, const Induction *induction)
{
    Node *counter = induction->counter;
    bool is_fixed = is_invariant(loop, induction->limit);
    Stamp start = stamp_at(graph, induction->start), any = stamp_any(counter->kind);
    Stamp limit = is_fixed ? stamp_at(graph, induction->limit) : induction->limit->stamp;
    Stamp bounds = any;
    if (induction->stride > 0) {
        bounds.high = MAX(start.high, limit.high - (!induction->inclusive && limit.high > any.low));
        bounds.low = bounds.high <= any.high - induction->stride ? start.low : any.low;
    } else {
        bounds.low = MIN(start.low, limit.low + (!induction->inclusive && limit.low < any.high));
        bounds.high = bounds.low >= any.low - induction->stride ? start.high : any.high;
    }
    counter->stamp = stamp_intersection(counter->kind, counter->stamp, bounds);
    return is_fixed && test_holds(graph, induction_test(induction, induction->start, induction->limit));
}
