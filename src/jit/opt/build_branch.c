/* build_branch.c: branches and switches, pruned by the profile and threaded through merges.
 *
 * A way that is not compiled traps in the state of its target, which needs neither the operands of the test
 * nor what only the other way uses. So the trap history of a target says whether it may be left out. */
#include "jit/opt/builder.h"

enum {
    MIN_SAMPLES = 12, /* before "never" is believed */
    MAX_THREADED_COPIES = 3,
};

/* Of a way that is compiled although it has not been seen. */
static const float UNSEEN_CHANCE = 1e-4f;

static Span *jump_target(const Builder *builder, u32 nth)
{
    return span_of(builder->frame->span->block.successors[nth].block);
}

static void jump(Builder *builder, Span *target)
{
    Activation *frame = builder->frame;
    build_jump(builder, frame, target, insn_load(&frame->code->insns[target->start]).top);
}

static u64 sample_count(const Builder *builder, Insn insn)
{
    const Activation *frame = builder->frame;
    const u32 *counts = insn.op == OP_SWITCH ? switch_profile(frame->outline->profile, frame->insn)
                                             : &branch_profile(frame->outline->profile, frame->insn)->taken;
    u64 total = 0;
    for (u32 i = 0; i < frame->span->jump_count; i++)
        total += load_relaxed(&counts[i]);
    return total;
}

/* A loop that has not been seen to end is running still, and will. */
static bool ends_running_loop(const Builder *builder, const Span *target)
{
    const Loop *loop = builder->frame->span->block.loop;
    return loop && !loop_contains(loop, &target->block) && loop->trips > 1 / (2 * UNSEEN_CHANCE);
}

static bool may_prune(const Builder *builder, Insn insn, const Span *target, float chance)
{
    const Activation *frame = builder->frame;
    if (!may_guess_at(builder->graph, frame->code, target->start, TRAP_UNREACHED))
        return false;
    bool throws =
        target->end > target->start && insn_load(&frame->code->insns[target->end - 1]).op == OP_ATHROW;
    if (!frame->outline->profile)
        return throws;
    u64 samples = chance == 0 ? sample_count(builder, insn) : 0;
    return throws ? samples > 0 : samples >= MIN_SAMPLES && !ends_running_loop(builder, target);
}

static State *state_at(Builder *builder, const Span *target)
{
    return state_of(builder, builder->frame, target->start, PAUSE_BEFORE);
}

/* Traps, and says so, if the profile shows that the instruction has never run. */
static bool trap_if_unseen(Builder *builder, Insn insn)
{
    if (!builder->frame->outline->profile || sample_count(builder, insn) ||
        !may_guess(builder, TRAP_UNREACHED))
        return false;
    build_trap(builder, TRAP_UNREACHED, state_before(builder));
    return true;
}

static Test branch_test(const Builder *builder, Op op)
{
    static const u8 relations[] = {REL_EQ, REL_NE, REL_LT, REL_GE, REL_GT, REL_LE};
    Node **operands = builder_operands(builder);
    if (op <= OP_IFLE)
        return (Test){operands[0], relations[op - OP_IFEQ], builder->graph->zero};
    if (op <= OP_IF_ICMPLE)
        return (Test){operands[0], relations[op - OP_IF_ICMPEQ], operands[1]};
    if (op <= OP_IF_ACMPNE)
        return (Test){operands[0], relations[op - OP_IF_ACMPEQ], operands[1]};
    return (Test){operands[0], relations[op - OP_IFNULL], builder->graph->null};
}

static float compiled_chance(float chance)
{
    return MIN(MAX(chance, UNSEEN_CHANCE), 1 - UNSEEN_CHANCE);
}

static void branch_here(Builder *builder, Insn insn)
{
    Graph *graph = builder->graph;
    const Successor *ways = builder->frame->span->block.successors;
    Test test = branch_test(builder, insn.op);
    bool has_own_profile = test.left == builder->profiled_value && insn.op <= OP_IFNE;
    float chance = ways[0].chance + ways[1].chance > 0 ? ways[0].chance : 0.5f;
    if (has_own_profile)
        chance = insn.op == OP_IFNE ? builder->profiled_chance : 1 - builder->profiled_chance;

    Answer answer = test_decide(graph, &test);
    if (answer != ANSWER_UNKNOWN) {
        jump(builder, jump_target(builder, answer == ANSWER_NO));
        return;
    }
    if (!has_own_profile && trap_if_unseen(builder, insn))
        return;
    for (u32 way = 0; way < 2 && !has_own_profile; way++) {
        Span *target = jump_target(builder, way);
        if (may_prune(builder, insn, target, ways[way].chance)) {
            add_guard(graph, way ? test : test_negated(test), TRAP_UNREACHED, state_at(builder, target));
            jump(builder, jump_target(builder, !way));
            return;
        }
    }
    Block *otherwise = build_fork(builder, test, compiled_chance(chance));
    for (u32 way = 0; way < 2; way++) {
        Span *target = jump_target(builder, way);
        if (way)
            graph_move_to(graph, otherwise);
        if (!block_is_header(&target->block))
            build_checkpoint(builder, target->start, way ? 1 - chance : chance);
        jump(builder, target);
    }
}

/* Successors of an IR_SWITCH, and the spans that they lead to; NULL stands for all that are pruned. */
typedef struct Ways {
    Span **targets;
    float *chances;
    u32 *by_span; /* index + 1 */
    u32 count, pruned;
} Ways;

static u32 way_to(Ways *ways, Span *target, float chance)
{
    u32 *known = target ? &ways->by_span[target->block.id] : &ways->pruned;
    if (!*known) {
        ways->targets[ways->count] = target;
        *known = ++ways->count;
    }
    ways->chances[*known - 1] += chance;
    return *known - 1;
}

/* The keys that the stamp allows, apart from those that go where the default does. */
static Cases *gather_cases(Builder *builder, Insn insn, Stamp key, Ways *ways)
{
    Graph *graph = builder->graph;
    const Switch *table = insn_pointer(insn);
    const Successor *successors = builder->frame->span->block.successors;
    bool prunes = builder->frame->outline->profile && may_guess(builder, TRAP_UNREACHED) &&
                  sample_count(builder, insn) >= (u64)MIN_SAMPLES * table->count;
    float *seen = ARRAY_IN(graph, float, builder->frame->outline->span_count);
    for (u32 i = 0; i <= table->count; i++)
        seen[successors[i].block->id] += successors[i].chance;

    Cases *cases = NEW_IN(graph, Cases);
    *cases = (Cases){0, ARRAY_IN(graph, i32, table->count), ARRAY_IN(graph, u32, table->count + 1)};
    /* The default comes first, so it is way 0. */
    for (u32 i = 0; i <= table->count; i++) {
        u32 nth = i ? i - 1 : table->count;
        if (i && (table->keys[nth] < key.low || table->keys[nth] > key.high))
            continue;
        Span *target = jump_target(builder, nth);
        bool pruned = prunes && seen[target->block.id] == 0 && !ends_running_loop(builder, target);
        u32 way = way_to(ways, pruned ? NULL : target,
                         MAX(successors[nth].chance, UNSEEN_CHANCE / (float)(table->count + 1)));
        if (i && way != 0) {
            cases->keys[cases->count] = table->keys[nth];
            cases->targets[cases->count++] = way;
        }
    }
    return cases;
}

static void take_way(Builder *builder, Span *target)
{
    if (target)
        jump(builder, target);
    else
        build_trap(builder, TRAP_UNREACHED, state_before(builder));
}

static void switch_here(Builder *builder, Insn insn)
{
    Graph *graph = builder->graph;
    const Switch *table = insn_pointer(insn);
    Node *key = builder_operands(builder)[0];
    Stamp stamp = stamp_at(graph, key);
    if (stamp.low == stamp.high) {
        jump(builder, jump_target(builder, switch_case(table, (i32)stamp.low)));
        return;
    }
    if (table->count && trap_if_unseen(builder, insn))
        return;
    Ways ways = {ARRAY_IN(graph, Span *, table->count + 1), ARRAY_IN(graph, float, table->count + 1),
                 ARRAY_IN(graph, u32, builder->frame->outline->span_count), 0, 0};
    Cases *cases = table->count ? gather_cases(builder, insn, stamp, &ways) : NULL;
    if (ways.count <= 1) {
        take_way(builder, ways.count ? ways.targets[0] : jump_target(builder, 0));
        return;
    }

    Block *from = graph->block;
    Node *exit = NODE(graph, IR_SWITCH, KIND_VOID, key);
    exit->cases = cases;
    block_end(graph, from, exit, ways.count);
    float total = 0;
    for (u32 i = 0; i < ways.count; i++)
        total += ways.chances[i];
    for (u32 i = 0; i < ways.count; i++)
        block_link(graph, from, i, block_new(graph), ways.chances[i] / total);
    for (u32 i = 0; i < ways.count; i++) {
        from->successors[i].block->frequency = from->frequency * from->successors[i].chance;
        graph_enter(graph, from->successors[i].block);
        take_way(builder, ways.targets[i]);
    }
}

static bool is_phi_of(const Node *node, const Block *merge)
{
    return node && node->op == IR_PHI && node->block == merge;
}

/* Whether a branch on the value is likely to be decided, or to become a branch on something simpler. */
static bool settles_test(const Node *value)
{
    return node_has(value, UNPLACED) || value->op == IR_TEST || value->op == IR_COMPARE ||
           value->op == IR_NEW || value->op == IR_BOX;
}

/* Whether the cursor is at a merge that has only just chosen the operand, mostly among such values.
 */
static bool is_worth_threading(const Builder *builder)
{
    const Block *merge = builder->graph->block;
    const Node *phi = builder_operands(builder)[0];
    const Activation *frame = builder->frame;
    if (!merge->splittable || merge->first || !is_phi_of(phi, merge))
        return false;
    if (frame->code->origins[frame->insn].pops == 2 && !node_has(builder_operands(builder)[1], UNPLACED))
        return false;
    u32 undecided = 0;
    for (u32 i = 0; i < phi->input_count; i++)
        undecided += !settles_test(phi->inputs[i]);
    return undecided < phi->input_count && undecided <= MAX_THREADED_COPIES;
}

/* Undoes such a merge, and runs the instruction in each of its predecessors. */
static void thread(Builder *builder, Insn insn, void (*run)(Builder *, Insn))
{
    Graph *graph = builder->graph;
    Activation *frame = builder->frame;
    if (!is_worth_threading(builder)) {
        run(builder, insn);
        return;
    }
    const Block *merge = graph->block;
    u32 count = frame->code->local_count + insn.top;
    Node **merged = memcpy(ARRAY_IN(graph, Node *, count), frame->slots, count * sizeof(Node *));
    for (u32 i = 0; i < merge->predecessor_count; i++) {
        for (u32 slot = 0; slot < count; slot++)
            frame->slots[slot] = is_phi_of(merged[slot], merge) ? merged[slot]->inputs[i] : merged[slot];
        frame->before = NULL;
        block_end(graph, merge->predecessors[i], NULL, 0);
        graph_move_to(graph, merge->predecessors[i]);
        thread(builder, insn, run);
    }
}

void build_branch(Builder *builder, Insn insn)
{
    thread(builder, insn, branch_here);
}

void build_switch(Builder *builder, Insn insn)
{
    thread(builder, insn, switch_here);
}
