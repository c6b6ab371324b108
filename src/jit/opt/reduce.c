#include "jit/opt/reduce.h"

#include "jit/opt/memory.h"

/* A guard is moved out of a loop only if at least this share of the iterations would run it. */
static const float HOISTED_GUARD_SHARE = 0.5f;

void reduce_begin(Graph *graph)
{
    memset(graph->values, 0, sizeof(graph->values));
}

void graph_move_to(Graph *graph, Block *block)
{
    graph->block = block;
    u32 valid = graph->dominators.count;
    if (block->depth < valid && graph->dominators.items[block->depth] == block)
        return;
    while (graph->dominators.count <= block->depth)
        vector_push(&graph->dominators, NULL);
    graph->dominators.count = block->depth + 1;
    for (; block && (block->depth >= valid || graph->dominators.items[block->depth] != block);
         block = block->dominator)
        graph->dominators.items[block->depth] = block;
}

static void learn_case(Graph *graph, const Block *from, const Block *to)
{
    const Cases *cases = from->exit->cases;
    if (from->successors[cases->targets[cases->count]].block == to)
        return;
    Stamp keys = stamp_range(INT32_MAX, INT32_MIN);
    for (u32 i = 0; i < cases->count; i++)
        if (from->successors[cases->targets[i]].block == to)
            keys = stamp_range(MIN(keys.low, cases->keys[i]), cases->keys[i]);
    learn_stamp(graph, from->exit->inputs[0], keys);
}

void graph_enter(Graph *graph, Block *block)
{
    enum { MAX_SEARCHED_CASES = 64 };
    block_find_dominator(block);
    graph_move_to(graph, block);
    memory_enter(graph, block);
    if (block->predecessor_count != 1)
        return;
    const Block *from = block->predecessors[0];
    if (from->exit->op == IR_BRANCH) {
        Test test = node_test(from->exit);
        learn_test(graph, from->successors[0].block == block ? test : test_negated(test));
    } else if (from->exit->op == IR_SWITCH && from->exit->cases->count <= MAX_SEARCHED_CASES) {
        learn_case(graph, from, block);
    }
}

void graph_enter_nowhere(Graph *graph)
{
    Block *nowhere = block_new(graph);
    nowhere->unreachable = true;
    nowhere->dominator = graph->block;
    nowhere->depth = graph->block->depth + 1;
    graph_move_to(graph, nowhere);
}

void reduce_dead_end(Graph *graph, Node *exit)
{
    Block *block = graph->block;
    for (u32 i = 0; i < block->successor_count; i++) {
        Block *successor = block->successors[i].block;
        block_remove_predecessor(successor, block_predecessor_index(successor, block));
    }
    block_end(graph, block, exit, 0);
    graph_enter_nowhere(graph);
}

static Node **value_bucket(Graph *graph, const Node *node)
{
    u32 hash = node->op + (u32)node->value * 64;
    for (u32 i = 0; i < node->input_count; i++)
        hash = hash * 31 + node->inputs[i]->id;
    return &graph->values[(hash * 0x9E3779B1u >> 16) % VALUE_BUCKETS];
}

static bool same_value(const Node *first, const Node *second)
{
    if (first->op != second->op || first->kind != second->kind || first->value != second->value ||
        first->type != second->type || first->relation != second->relation)
        return false;
    for (u32 i = 0; i < first->input_count; i++)
        if (first->inputs[i] != second->inputs[i])
            return false;
    return true;
}

static Node *find_equal(const Graph *graph, Node *candidate, const Node *node)
{
    enum { MAX_PROBES = 64 };
    for (u32 probes = 0; candidate && probes < MAX_PROBES; candidate = candidate->same_bucket, probes++)
        if (same_value(candidate, node) && dominates_cursor(graph, candidate->block))
            return candidate;
    return NULL;
}

static Node *value_on_entry(Node *value, void *header)
{
    return value->op == IR_PHI && value->block == header ? resolved(value->inputs[0]) : value;
}

State *loop_guess_state(Graph *graph, Loop *loop, TrapReason reason)
{
    const Node *poll = loop->header->first;
    if (!poll || poll->op != IR_POLL)
        return NULL;
    const State *activation = state_activation(poll->state);
    if (!may_guess_at(graph, activation->code, activation->insn, reason))
        return NULL;
    if (!loop->entry_state)
        loop->entry_state = state_map(graph, poll->state, value_on_entry, loop->header);
    return loop->entry_state;
}

/* Guesses from the profile fail far more often than checks do. They have a reason of their own, so that such
 * a failure does not keep the checks in the loop. */
static TrapReason hoisted_reason(TrapReason reason)
{
    bool guess = reason == TRAP_UNREACHED || reason == TRAP_TYPE_GUESS || reason == TRAP_VALUE_GUESS;
    return guess ? TRAP_VALUE_GUESS : TRAP_LOOP_GUESS;
}

static bool runs_in_most_iterations(const Block *block, const Loop *loop)
{
    return block->frequency >= HOISTED_GUARD_SHARE * loop->header->frequency;
}

bool make_load_safe(Graph *graph, Loop *loop, Node *load, Stamp stamp)
{
    Node *base = load->inputs[0];
    Stamp outside = stamp_at(graph, base);
    if (load->order != UNSAFE_PLAIN || load->unchecked || !outside.nonnull)
        return false;
    if (!load->field) {
        if (!outside.cls || outside.cls != stamp.cls || !class_is_array(outside.cls))
            return false;
        return test_holds(graph,
                          (Test){load->inputs[1], REL_BELOW, add_unary(graph, IR_LENGTH, KIND_INT, base)});
    }
    Class *holder = load->field->holder;
    if (load->field->access & ACC_STATIC || stamp_is_subtype(outside, holder))
        return true;
    /* If no test in the loop shows the class either, it is one that the verifier knew and that will hold. */
    State *state = loop_guess_state(graph, loop, TRAP_LOOP_GUESS);
    Test test = {base, REL_INSTANCE_OF, class_constant(graph, holder)};
    if (!state || stamp_is_subtype(stamp, holder) || test_decide(graph, &test) == ANSWER_NO)
        return false;
    add_guard(graph, test, TRAP_LOOP_GUESS, state);
    return true;
}

/* The cursor is in the preheader. */
static bool make_safe(Graph *graph, Loop *loop, Node *node, Block *home, Stamp first_input)
{
    switch ((IrOp)node->op) {
    case IR_GUARD: {
        TrapReason reason = hoisted_reason(node->reason);
        State *state = runs_in_most_iterations(home, loop) ? loop_guess_state(graph, loop, reason) : NULL;
        Test test = node_test(node);
        if (!state || test_decide(graph, &test) == ANSWER_NO)
            return false;
        node->state = state;
        node->reason = reason;
        return true;
    }
    case IR_LOAD: return !(loop->writes >> node->alias & 1) && make_load_safe(graph, loop, node, first_input);
    case IR_CLASS_OF:
    case IR_LENGTH: return stamp_at(graph, node->inputs[0]).nonnull;
    case IR_METADATA: {
        const Node *base = node->inputs[0];
        const Class *cls = base->op != IR_CLASS_OF ? NULL : stamp_at(graph, base->inputs[0]).cls;
        return cls && node->value < (i64)offsetof(Class, vtable) &&
               (node->value != offsetof(Class, component) || class_is_array(cls));
    }
    case IR_DIV:
    case IR_REM:
    case IR_UNSIGNED_DIV:
    case IR_UNSIGNED_REM:
        return kind_is_floating(node->kind) ||
               test_holds(graph, (Test){node->inputs[1], REL_NE, constant_of(graph, node->kind, 0)});
    default: return node_has(node, TOTAL);
    }
}

static Node *hoist(Graph *graph, Node *node)
{
    Block *home = graph->block;
    Loop *loop = home->loop;
    if (!loop || !(node_has(node, NUMBERED) || node->op == IR_GUARD || node->op == IR_LOAD))
        return NULL;
    for (u32 i = 0; i < node->input_count; i++)
        if (!is_invariant(loop, node->inputs[i]))
            return NULL;
    Block *preheader = loop_preheader(loop);
    if (home->frequency < preheader->frequency)
        return NULL;

    Stamp first_input = node->input_count ? stamp_at(graph, node->inputs[0]) : node->stamp;
    graph_move_to(graph, preheader);
    Node *hoisted = make_safe(graph, loop, node, home, first_input) ? reduce(graph, node) : NULL;
    graph_move_to(graph, home);
    return hoisted;
}

/* Whether the guard is still needed. */
static bool reduce_guard(Graph *graph, Node *guard)
{
    Test test = node_test(guard);
    Answer answer = test_decide(graph, &test);
    node_set_test(guard, test);
    if (answer == ANSWER_NO) {
        guard->op = IR_TRAP;
        guard->input_count = 0;
        reduce_dead_end(graph, guard);
    }
    return answer == ANSWER_UNKNOWN;
}

Node *reduce(Graph *graph, Node *node)
{
    Node *other, **bucket = NULL;
    if (node_has(node, NUMBERED)) {
        if ((other = fold(graph, node)))
            return other;
        bucket = value_bucket(graph, node);
        if ((other = find_equal(graph, *bucket, node)))
            return other;
    } else if (node->op == IR_GUARD) {
        if (!reduce_guard(graph, node))
            return graph->zero;
    } else if (node_has(node, ACCESS)) {
        if ((other = memory_reduce(graph, node)))
            return other;
    }
    if (graph->hoisting && (other = hoist(graph, node)))
        return other;

    node->stamp = infer_stamp(graph, node);
    if (kind_is_integer(node->kind) && node->stamp.low == node->stamp.high && node_has(node, REMOVABLE))
        return constant_of(graph, node->kind, node->stamp.low);
    block_append(graph->block, node);
    if (bucket) {
        node->same_bucket = *bucket;
        *bucket = node;
    }
    if (node->relation & REL_TYPE)
        node->nullable_base = !stamp_at(graph, node->inputs[0]).nonnull;
    if (node->op == IR_GUARD)
        learn_test(graph, node_test(node));
    else if (!bucket)
        memory_update(graph, node);
    return node;
}

void reduce_again(Graph *graph, Node *first)
{
    for (Node *node = first, *next; node && !graph->block->unreachable; node = next) {
        next = node->next;
        node->facts = NULL;
        graph->place = node->place;
        node_resolve_inputs(node);
        Node *reduced = reduce(graph, node);
        node->replacement = reduced == node || node->kind == KIND_VOID ? NULL : reduced;
    }
}

Node *add_unary(Graph *graph, IrOp op, Kind kind, Node *input)
{
    return reduce(graph, NODE(graph, op, kind, input));
}

Node *add_binary(Graph *graph, IrOp op, Node *left, Node *right)
{
    return reduce(graph, NODE(graph, op, left->kind, left, right));
}

Node *add_by_constant(Graph *graph, IrOp op, Node *left, i64 right)
{
    return add_binary(graph, op, left,
                      constant_of(graph, op_takes_distance(op) ? KIND_INT : left->kind, right));
}

Node *add_convert(Graph *graph, Kind kind, Node *input)
{
    return input->kind == kind ? input : add_unary(graph, IR_CONVERT, kind, input);
}

Node *add_narrow(Graph *graph, BasicType type, Node *input)
{
    if (input->kind != KIND_INT || type == TYPE_INT || stamp_within(input->stamp, stamp_of_type(type)))
        return input;
    if (type == TYPE_BOOLEAN)
        return add_by_constant(graph, IR_AND, input, 1);
    Node *node = NODE(graph, IR_NARROW, KIND_INT, input);
    node->type = type;
    return reduce(graph, node);
}

Node *add_test(Graph *graph, Test test)
{
    return reduce(graph, node_testing(graph, IR_TEST, KIND_INT, test));
}

Node *add_select(Graph *graph, Test test, Node *if_true, Node *if_false)
{
    Node *node = node_testing(graph, IR_SELECT, if_true->kind, test);
    node->inputs[2] = if_true;
    node->inputs[3] = if_false;
    return reduce(graph, node);
}

Node *add_metadata(Graph *graph, BasicType type, Node *base, size_t offset)
{
    Node *node = NODE(graph, IR_METADATA, kind_of_type(type), base);
    node->type = type;
    node->value = (i64)offset;
    return reduce(graph, node);
}

void add_guard(Graph *graph, Test test, TrapReason reason, State *state)
{
    Node *guard = node_testing(graph, IR_GUARD, KIND_VOID, test);
    guard->reason = reason;
    guard->state = state;
    reduce(graph, guard);
}
