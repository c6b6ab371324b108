/* facts.c: what the tests on the way to the cursor have shown, and deciding further tests from that. */
#include "jit/opt/reduce.h"

/* Either the node's relation to `other`, or a stamp. */
typedef struct Fact {
    struct Fact *next;
    Block *block;
    Node *other;
    union {
        Stamp stamp;
        u8 relation;
    };
} Fact;

/* Only the newest facts about a node are consulted, which keeps the cost linear. */
enum { MAX_FACTS = 24 };

#define FOR_EACH_FACT(fact, graph, node)                                                              \
    for (                                                                                             \
        struct {                                                                                      \
            const Fact *at;                                                                           \
            u32 seen;                                                                                 \
        } walk_ = {(node)->facts, 0};                                                                 \
        walk_.at && walk_.seen < MAX_FACTS && (fact = walk_.at); walk_.at = fact->next, walk_.seen++) \
        if (dominates_cursor(graph, fact->block))

Stamp stamp_with_facts(const Graph *graph, const Node *node)
{
    Stamp stamp = node->stamp;
    const Fact *fact;
    FOR_EACH_FACT (fact, graph, node) {
        if (!fact->other)
            stamp = stamp_intersection(node->kind, stamp, fact->stamp);
    }
    return stamp;
}

static Fact *add_fact(Graph *graph, Node *node)
{
    Fact *fact = NEW_IN(graph, Fact);
    fact->block = graph->block;
    fact->next = node->facts;
    return node->facts = fact;
}

void learn_stamp(Graph *graph, Node *node, Stamp stamp)
{
    if (node_has(node, UNPLACED))
        return;
    Stamp known = stamp_at(graph, node), better = stamp_intersection(node->kind, known, stamp);
    bool same = node->kind == KIND_REF ? known.cls == better.cls && known.exact == better.exact &&
                                             known.nonnull == better.nonnull && known.null == better.null
                                       : known.low == better.low && known.high == better.high;
    if (!same)
        add_fact(graph, node)->stamp = better;
}

/* A relation is kept with the newer of its nodes, which has fewer of them. */
static Test oriented(Test test)
{
    if (test.relation & REL_TYPE || node_has(test.right, UNPLACED) || test.left->id > test.right->id)
        return test;
    return node_has(test.left, UNPLACED) || test.left->id < test.right->id ? test_mirrored(test) : test;
}

static void learn_relation(Graph *graph, Test test)
{
    test = oriented(test);
    if (node_has(test.left, UNPLACED))
        return;
    Fact *fact = add_fact(graph, test.left);
    fact->other = test.right;
    fact->relation = test.relation;
}

/* The left side of a signed relation. */
static void learn_bounds(Graph *graph, Node *node, u8 relation, Stamp other)
{
    Stamp stamp = stamp_at(graph, node);
    bool strict = !(relation & REL_EQ);
    if (!(relation & REL_GT) && other.high != INT64_MIN)
        stamp.high = MIN(stamp.high, other.high - strict);
    if (!(relation & REL_LT) && other.low != INT64_MAX)
        stamp.low = MAX(stamp.low, other.low + strict);
    if (relation == REL_NE && other.low == other.high && stamp.low < stamp.high) {
        stamp.low += stamp.low == other.low;
        stamp.high -= stamp.high == other.low;
    }
    if (stamp.low <= stamp.high)
        learn_stamp(graph, node, stamp);
}

static void learn_integers(Graph *graph, Test test)
{
    Stamp left = stamp_at(graph, test.left), right = stamp_at(graph, test.right);
    if (test.relation & REL_UNSIGNED) {
        if (right.low >= 0 && !(test.relation & REL_GT)) {
            learn_stamp(graph, test.left, stamp_range(0, right.high));
        } else if (left.low < 0 || right.low < 0) {
            learn_relation(graph, test);
            return;
        }
        test.relation &= ~REL_UNSIGNED;
        left = stamp_at(graph, test.left);
    }
    if (test.left->op == IR_CLASS_OF && is_constant(test.right) && test.relation == REL_EQ)
        learn_stamp(graph, test.left->inputs[0], stamp_exact(constant_pointer(test.right)));
    learn_bounds(graph, test.left, test.relation, right);
    learn_bounds(graph, test.right, relation_mirrored(test.relation), left);
    if (!is_constant(test.right) || test.relation == REL_NE)
        learn_relation(graph, test);
}

static void learn_type(Graph *graph, Test test)
{
    Stamp stamp = {0};
    if (!(test.relation & REL_IS_OTHER) && is_constant(test.right))
        stamp = stamp_of_class(constant_pointer(test.right));
    stamp.nonnull = !(test.relation & REL_IS_NULL);
    learn_stamp(graph, test.left, stamp);
    if (!stamp.cls || class_is_interface(stamp.cls))
        learn_relation(graph, test);
}

void learn_test(Graph *graph, Test test)
{
    if (test.relation & REL_TYPE) {
        learn_type(graph, test);
    } else if (kind_is_integer(test.left->kind)) {
        learn_integers(graph, test);
    } else if (test.right == graph->null) {
        learn_stamp(graph, test.left, test.relation & REL_EQ ? graph->null->stamp : (Stamp){.nonnull = true});
    } else {
        if (test.left->kind == KIND_REF && test.relation == REL_EQ)
            learn_stamp(graph, test.left, stamp_at(graph, test.right));
        learn_relation(graph, test);
    }
}

/* The outcomes that recorded relations leave. Without negative numbers, signedness does not matter. */
static u8 recorded_outcomes(const Graph *graph, Test test, bool signless)
{
    Test key = oriented(test);
    u8 possible = REL_OUTCOMES;
    const Fact *fact;
    FOR_EACH_FACT (fact, graph, key.left) {
        if (fact->other != key.right)
            continue;
        u8 outcomes = fact->relation & REL_OUTCOMES;
        if (signless || (fact->relation & ~REL_OUTCOMES) == (key.relation & ~REL_OUTCOMES))
            possible &= outcomes;
        else if (!(outcomes & REL_EQ))
            possible &= REL_NE;
    }
    return key.left == test.left ? possible : relation_mirrored(possible);
}

static u8 range_outcomes(Stamp left, Stamp right)
{
    return (left.low < right.high ? REL_LT : 0) | (left.high > right.low ? REL_GT : 0) |
           (left.low <= right.high && left.high >= right.low ? REL_EQ : 0);
}

bool adds_exactly(const Graph *graph, const Node *sum)
{
    Stamp input = stamp_at(graph, sum->inputs[0]), any = stamp_any(sum->kind);
    i64 amount = sum->inputs[1]->value;
    return amount < 0 ? input.low >= any.low - amount : input.high <= any.high - amount;
}

/* The signed outcomes that the way in which `left` is computed leaves. */
static u8 derived_outcomes(const Graph *graph, Node *left, Node *right, Stamp right_stamp)
{
    if (is_op_by_constant(left, IR_ADD) && adds_exactly(graph, left)) {
        Node *base = left->inputs[0];
        u8 possible = base == right ? REL_EQ : recorded_outcomes(graph, (Test){base, REL_LT, right}, false);
        i64 amount = left->inputs[1]->value;
        if (amount < 0 && !(possible & REL_GT))
            return REL_LT;
        if (amount > 0 && !(possible & REL_LT))
            return REL_GT;
        return amount == 1 && !(possible & REL_GE) ? REL_LE : REL_ORDERED;
    }
    if (right_stamp.low <= 0)
        return REL_ORDERED;
    if (left->op == IR_REM && left->inputs[1] == right)
        return REL_LT;
    for (u32 i = 0; i < 2 && left->op == IR_AND; i++) {
        const Node *mask = left->inputs[i];
        if (mask->op == IR_ADD && mask->inputs[0] == right && is_constant_of(mask->inputs[1], -1))
            return REL_LT;
    }
    return REL_ORDERED;
}

static u8 integer_outcomes(const Graph *graph, Test test)
{
    if (test.left == test.right)
        return REL_EQ;
    Stamp left = stamp_at(graph, test.left), right = stamp_at(graph, test.right);
    bool signless = left.low >= 0 && right.low >= 0;
    u8 possible = range_outcomes(left, right);
    if (!is_constant(test.right))
        possible &= derived_outcomes(graph, test.left, test.right, right);
    if (test.relation & REL_UNSIGNED && !signless) {
        if (left.high < 0 && right.low >= 0)
            possible = REL_GT;
        else if (left.low >= 0 && right.high < 0)
            possible = REL_LT;
        else if (left.high >= 0 || right.high >= 0)
            possible |= possible == REL_EQ ? 0 : REL_NE;
    }
    if (test.left->op == IR_CLASS_OF && is_constant(test.right) && test.right != graph->zero &&
        stamp_at(graph, test.left->inputs[0]).cls &&
        !class_is_subtype(constant_pointer(test.right), stamp_at(graph, test.left->inputs[0]).cls))
        possible &= REL_NE;
    return possible & recorded_outcomes(graph, test, signless);
}

static bool is_allocation(const Node *node)
{
    return (node->op == IR_NEW || node->op == IR_NEW_ARRAY) && !node->is_copy;
}

bool are_distinct_objects(const Node *first, const Node *second)
{
    if (first == second)
        return false;
    /* Ids grow along every path, so whatever has a lower one existed before the allocation. */
    if (is_allocation(first) && (second->id < first->id || second->op == IR_OBJECT))
        return true;
    if (is_allocation(second) && (first->id < second->id || first->op == IR_OBJECT))
        return true;
    return first->op == IR_OBJECT && second->op == IR_OBJECT;
}

static u8 reference_outcomes(const Graph *graph, Test test)
{
    Stamp left = stamp_at(graph, test.left), right = stamp_at(graph, test.right);
    if (test.left == test.right || (left.null && right.null))
        return REL_EQ;
    if (are_distinct_objects(test.left, test.right))
        return REL_NE;
    if ((left.nonnull || right.nonnull) &&
        (left.null || right.null || (right.cls && stamp_excludes(left, right.cls))))
        return REL_NE;
    return REL_ORDERED & recorded_outcomes(graph, test, false);
}

static u8 type_outcomes(const Graph *graph, Test test)
{
    Stamp stamp = stamp_at(graph, test.left);
    if (stamp.null)
        return REL_IS_NULL;
    u8 possible = stamp.nonnull ? REL_IS_INSTANCE | REL_IS_OTHER : REL_ORDERED;
    if (is_constant(test.right) && test.right != graph->zero) {
        Class *cls = constant_pointer(test.right);
        if (stamp_is_subtype(stamp, cls))
            possible &= ~REL_IS_OTHER;
        else if (class_is_primitive(cls) || stamp_excludes(stamp, cls))
            possible &= ~REL_IS_INSTANCE;
    }
    return possible & recorded_outcomes(graph, test, false);
}

static u8 floating_outcomes(const Graph *graph, Test test)
{
    if (test.left == test.right && !is_constant(test.left))
        return (REL_EQ | REL_UNORDERED) & recorded_outcomes(graph, test, false);
    if (!is_constant(test.left) || !is_constant(test.right))
        return recorded_outcomes(graph, test, false);
    bool wide = test.left->kind == KIND_DOUBLE;
    double left = wide ? slot_double((Slot)test.left->value) : slot_float((Slot)test.left->value);
    double right = wide ? slot_double((Slot)test.right->value) : slot_float((Slot)test.right->value);
    return left < right ? REL_LT : left > right ? REL_GT : left == right ? REL_EQ : REL_UNORDERED;
}

static bool signed_relation_holds(u8 relation, i64 left, i64 right)
{
    return relation & (left < right ? REL_LT : left > right ? REL_GT : REL_EQ);
}

static bool is_widened_int(const Node *node)
{
    return node->kind == KIND_LONG &&
           (node->op == IR_CONVERT ? node->inputs[0]->kind == KIND_INT
                                   : is_constant(node) && node->value == (i32)node->value);
}

static Node *narrow_again(Graph *graph, Node *widened)
{
    return is_constant(widened) ? int_constant(graph, widened->value) : widened->inputs[0];
}

/* A test of what a comparison gave is a test of what that compared. */
static Test see_through_result(Test test)
{
    const Node *result = test.left;
    i64 constant = test.right->value;
    if (result->op == IR_COMPARE) {
        u8 relation = result->relation;
        for (int sign = -1; sign <= 1; sign++)
            relation |= signed_relation_holds(test.relation, sign, constant) << (sign + 1);
        if (kind_is_floating(result->inputs[0]->kind) &&
            signed_relation_holds(test.relation, result->value, constant))
            relation |= REL_UNORDERED;
        return (Test){result->inputs[0], relation, result->inputs[1]};
    }
    bool if_true = signed_relation_holds(test.relation, 1, constant);
    if (result->op != IR_TEST || if_true == signed_relation_holds(test.relation, 0, constant))
        return test;
    return if_true ? node_test(result) : test_negated(node_test(result));
}

static Test simplify_test(Graph *graph, Test test)
{
    if (test.relation & REL_TYPE)
        return test;
    if (node_has(test.left, UNPLACED) && !is_constant(test.right))
        test = test_mirrored(test);
    Node *left = test.left, *right = test.right;
    u8 outcomes = test.relation & REL_OUTCOMES;
    if (outcomes == REL_EQ || outcomes == REL_NE)
        test.relation = outcomes;

    if (is_constant(right) && !(test.relation & REL_UNSIGNED) &&
        (left->op == IR_COMPARE || left->op == IR_TEST)) {
        Test inner = see_through_result(test);
        return inner.left == left ? test : simplify_test(graph, inner);
    }
    if (is_widened_int(left) && is_widened_int(right))
        return (Test){narrow_again(graph, left), test.relation, narrow_again(graph, right)};
    if (left->op == IR_MIRROR && (right->op == IR_MIRROR || right->op == IR_OBJECT) &&
        right->stamp.cls == known_classes[KNOWN_Class])
        return simplify_test(
            graph, (Test){left->inputs[0], test.relation, add_unary(graph, IR_MIRRORED, KIND_INT, right)});
    if (left->op == IR_SUB && kind_is_integer(left->kind) && is_constant_of(right, 0) &&
        (test.relation == REL_EQ || test.relation == REL_NE))
        return simplify_test(graph, (Test){left->inputs[0], test.relation, left->inputs[1]});
    return test;
}

Answer test_decide(Graph *graph, Test *test)
{
    *test = simplify_test(graph, *test);
    u8 possible = test->relation & REL_TYPE           ? type_outcomes(graph, *test)
                  : test->left->kind == KIND_REF      ? reference_outcomes(graph, *test)
                  : kind_is_integer(test->left->kind) ? integer_outcomes(graph, *test)
                                                      : floating_outcomes(graph, *test);
    if (!(possible & ~test->relation))
        return ANSWER_YES;
    if (!(possible & test->relation))
        return ANSWER_NO;

    if (test->relation & REL_TYPE && is_constant(test->right) && test->right != graph->zero &&
        stamp_at(graph, test->left).nonnull && class_is_final(constant_pointer(test->right))) {
        *test = (Test){add_unary(graph, IR_CLASS_OF, KIND_INT, test->left),
                       test->relation & REL_IS_INSTANCE ? REL_EQ : REL_NE, test->right};
        return test_decide(graph, test);
    }
    return ANSWER_UNKNOWN;
}

bool test_holds(Graph *graph, Test test)
{
    return test_decide(graph, &test) == ANSWER_YES;
}
