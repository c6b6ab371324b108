#include "jit/opt/outline.h"

enum {
    MAX_ANALYSIS_WORK = 1 << 21, /* of liveness, in words and in handlers looked at */
    /* The builder recurses into each loop, and passes that do not poll cost a block once for each around it.
     */
    MAX_LOOP_NESTING = 64,
    MAX_ROTATED_INSNS = 16,
    ITERATOR_TEST_INSNS = 4,
    MIN_ITERATOR_TRIPS = 12
};

/* Without a profile. */
static const float LOOP_EXIT_CHANCE = 0.1f;

static Insn insn_at(const Code *code, u32 index)
{
    return insn_load(&code->insns[index]);
}

static u32 local_of(Insn insn)
{
    return (u16)insn.operand;
}

static bool is_store(Op op)
{
    return op == OP_STORE || op == OP_STORE_WIDE;
}

/* A monitor's exit traps instead. */
static bool may_throw(Op op)
{
    return (op >= OP_IALOAD && op <= OP_ARRAYLENGTH) || op == OP_IDIV || op == OP_LDIV || op == OP_IREM ||
           op == OP_LREM || (op >= OP_ATHROW && op != OP_MONITOREXIT);
}

/* The targets of an instruction, followed by the next one if it falls through. */
static u32 jump_count(Insn insn)
{
    return insn.op == OP_SWITCH ? ((const Switch *)insn_pointer(insn))->count + 1
                                : (u32)op_is_branch(insn.op) + op_falls_through(insn.op);
}

static u32 jump_target(Insn insn, u32 index, u32 nth)
{
    if (insn.op == OP_SWITCH)
        return ((const Switch *)insn_pointer(insn))->targets[nth];
    return op_is_branch(insn.op) && nth == 0 ? branch_target(insn, index) : index + 1;
}

static void find_liveness(Graph *graph, Outline *outline)
{
    const Code *code = outline->code;
    u32 words = outline->local_words;
    outline->live = ARRAY_IN(graph, u64, (size_t)(code->insn_count + 1) * words);
    for (bool again = true; again;) {
        bool changed = false, loops = false;
        for (u32 index = code->insn_count; index-- > 0;) {
            Insn insn = insn_at(code, index);
            u64 *live = outline->live + (size_t)index * words;
            for (u32 word = 0; word < words; word++) {
                u64 bits = 0, local = local_of(insn) / 64 == word ? (u64)1 << local_of(insn) % 64 : 0;
                for (u32 i = jump_count(insn); i-- > 0;) {
                    u32 target = jump_target(insn, index, i);
                    bits |= outline_live(outline, target)[word];
                    loops |= target <= index;
                }
                if (is_store(insn.op))
                    bits &= ~local;
                else if (insn.op == OP_LOAD || insn.op == OP_INCREMENT)
                    bits |= local;
                for (const Handler *at = code->handlers; at < code->handlers + code->handler_count; at++) {
                    if (handler_covers(at, index) && !is_store(insn.op)) {
                        bits |= outline_live(outline, at->target)[word];
                        loops |= at->target <= index;
                    }
                }
                changed |= bits != live[word];
                live[word] = bits;
            }
        }
        again = changed && loops;
        graph_poll(graph);
    }
}

static Span *new_span(Graph *graph, Outline *outline, u32 start)
{
    Span *span = NEW_IN(graph, Span);
    span->block.id = outline->span_count++;
    span->start = span->end = start;
    return span;
}

static Span *new_empty_span(Graph *graph, Outline *outline, Span *next)
{
    Span *span = new_span(graph, outline, next->start);
    span->jump_count = 1;
    block_end(graph, &span->block, NULL, 1);
    block_link(graph, &span->block, 0, &next->block, 1);
    return span;
}

static void start_span_at(Graph *graph, Outline *outline, u32 index)
{
    if (index < outline->code->insn_count && !outline->span_at[index])
        outline->span_at[index] = new_span(graph, outline, index);
}

static void find_spans(Graph *graph, Outline *outline)
{
    const Code *code = outline->code;
    outline->span_at = ARRAY_IN(graph, Span *, code->insn_count + 1);
    start_span_at(graph, outline, 0);
    for (u32 index = 0; index < code->insn_count; index++) {
        Insn insn = insn_at(code, index);
        if (insn.op == OP_LOOP)
            start_span_at(graph, outline, index);
        if (op_falls_through(insn.op) && !op_is_branch(insn.op))
            continue;
        start_span_at(graph, outline, index + 1);
        for (u32 i = jump_count(insn); i-- > 0;)
            start_span_at(graph, outline, jump_target(insn, index, i));
    }
    for (u32 i = 0; i < code->handler_count; i++) {
        start_span_at(graph, outline, code->handlers[i].start);
        start_span_at(graph, outline, code->handlers[i].end);
        start_span_at(graph, outline, code->handlers[i].target);
    }
}

/* How often the profile has seen each jump of the instruction; NULL if it has no counts. */
static const u32 *jump_counts(const Outline *outline, Insn insn, u32 index)
{
    if (!outline->profile || jump_count(insn) < 2)
        return NULL;
    return insn.op == OP_SWITCH ? switch_profile(outline->profile, index)
                                : &branch_profile(outline->profile, index)->taken;
}

static void link_span(Graph *graph, Outline *outline, Span *span, bool throws)
{
    const Code *code = outline->code;
    u32 last = span->end - 1, handler_count = 0;
    Insn insn = insn_at(code, last);
    for (u32 i = 0; throws && i < code->handler_count; i++)
        handler_count += handler_covers(&code->handlers[i], last);
    span->jump_count = last + 1 < code->insn_count || !op_falls_through(insn.op) ? jump_count(insn) : 0;
    block_end(graph, &span->block, NULL, span->jump_count + handler_count);

    const u32 *counts = jump_counts(outline, insn, last);
    float total = 0;
    for (u32 i = 0; i < span->jump_count; i++) {
        float weight = counts ? (float)load_relaxed(&counts[i]) : 1;
        block_link(graph, &span->block, i, &outline->span_at[jump_target(insn, last, i)]->block, weight);
        total += weight;
    }
    for (u32 i = 0; i < span->jump_count && total > 0; i++)
        span->block.successors[i].chance /= total;
    for (u32 i = 0, next = span->jump_count; throws && i < code->handler_count; i++)
        if (handler_covers(&code->handlers[i], last))
            block_link(graph, &span->block, next++, &outline->span_at[code->handlers[i].target]->block, 0);
}

static void link_spans(Graph *graph, Outline *outline)
{
    const Code *code = outline->code;
    for (u32 index = 0; index < code->insn_count;) {
        Span *span = outline->span_at[index];
        bool throws = false;
        do
            throws |= may_throw(insn_at(code, index).op);
        while (++index < code->insn_count && !outline->span_at[index]);
        span->end = index;
        link_span(graph, outline, span, throws);
    }
}

static bool leaves_loop(const Block *block, const Loop *loop, u32 successor)
{
    return !loop_contains(loop, block->successors[successor].block);
}

/* Whether the span ends in a branch between the loop and what is outside. */
static bool is_loop_test(const Span *span, const Loop *loop)
{
    return span->jump_count == 2 && leaves_loop(&span->block, loop, 0) != leaves_loop(&span->block, loop, 1);
}

static bool is_worth_rotating(const Outline *outline, const Loop *loop)
{
    const Block *header = loop->header;
    const Span *test = span_of(loop->header);
    if (!is_loop_test(test, loop) || test->end - test->start > MAX_ROTATED_INSNS)
        return false;
    for (u32 i = test->jump_count; i < header->successor_count; i++)
        if (!leaves_loop(header, loop, i))
            return false;
    for (u32 i = 0; i < header->predecessor_count; i++)
        if (loop_contains(loop, header->predecessors[i]) &&
            is_loop_test(span_of(header->predecessors[i]), loop))
            return false;
    Op branch = insn_at(outline->code, test->end - 1).op;
    if (branch >= OP_IF_ICMPEQ && branch <= OP_IF_ICMPLE)
        return true;
    /* An iterator's test may well turn out to count. */
    if (branch == OP_IFEQ && test->end - test->start <= ITERATOR_TEST_INSNS &&
        loop->trips >= MIN_ITERATOR_TRIPS)
        return true;
    for (u32 index = test->start; index < test->end; index++)
        if (insn_at(outline->code, index).op >= OP_INVOKE_STATIC)
            return false;
    return branch != OP_SWITCH;
}

static void redirect(Graph *graph, Block *from, u32 successor, Block *to)
{
    Successor edge = from->successors[successor];
    block_remove_predecessor(edge.block, block_predecessor_index(edge.block, from));
    block_link(graph, from, successor, to, edge.chance);
}

/* New spans take the index of the header, so that enclosing loops contain them. */
static void rotate(Graph *graph, Outline *outline, const Loop *loop)
{
    Block *header = loop->header;
    u32 stay = leaves_loop(header, loop, 0);
    Span *body = new_empty_span(graph, outline, span_of(header->successors[stay].block));
    redirect(graph, header, stay, &body->block);

    Span *latch = new_span(graph, outline, span_of(header)->start);
    latch->end = span_of(header)->end;
    latch->jump_count = 2;
    body->block.index = latch->block.index = header->index;
    block_end(graph, &latch->block, NULL, header->successor_count);
    for (u32 i = 0; i < header->successor_count; i++)
        block_link(graph, &latch->block, i, header->successors[i].block, header->successors[i].chance);
    for (u32 i = header->predecessor_count; i-- > 0;) {
        Block *from = header->predecessors[i];
        for (u32 j = 0; loop_contains(loop, from); j++) {
            if (from->successors[j].block == header) {
                redirect(graph, from, j, &latch->block);
                break;
            }
        }
    }
}

static void guess_loop_chances(const Outline *outline)
{
    for (u32 i = 0; i < outline->order.count; i++) {
        Block *block = outline->order.blocks[i];
        for (u32 j = 0; block->loop && j < 2 && is_loop_test(span_of(block), block->loop); j++)
            block->successors[j].chance =
                leaves_loop(block, block->loop, j) ? LOOP_EXIT_CHANCE : 1 - LOOP_EXIT_CHANCE;
    }
}

static void find_assigned(Graph *graph, const Outline *outline, const Loop *loop)
{
    u64 *assigned = span_of(loop->header)->assigned = ARRAY_IN(graph, u64, outline->local_words);
    for (u32 i = loop->header->index; i < loop->end; i++) {
        const Span *span = span_of(outline->order.blocks[i]);
        for (u32 index = span->start; index < span->end; index++) {
            Insn insn = insn_at(outline->code, index);
            if (is_store(insn.op) || insn.op == OP_INCREMENT)
                bitset_add(assigned, local_of(insn));
        }
    }
}

static bool nests_too_deeply(const BlockOrder *order)
{
    for (u32 i = 0; i < order->loop_count; i++) {
        u32 depth = 0;
        for (const Loop *loop = order->loops[i]; loop; loop = loop->parent)
            if (++depth > MAX_LOOP_NESTING)
                return true;
    }
    return false;
}

/* Gives the flaw, if there is one. */
static const char *order_spans(Graph *graph, Outline *outline)
{
    static const char irreducible[] = "a loop has several entries";
    Block *entry = &new_empty_span(graph, outline, outline->span_at[0])->block;
    if (!order_blocks(graph, entry, outline->span_count, &outline->order))
        return irreducible;
    if (!outline->order.loop_count)
        return NULL;
    if (nests_too_deeply(&outline->order))
        return "its loops nest too deeply";
    if (!outline->profile)
        guess_loop_chances(outline);
    for (u32 i = 0; i < outline->order.loop_count; i++)
        if (is_worth_rotating(outline, outline->order.loops[i]))
            rotate(graph, outline, outline->order.loops[i]);
    return order_blocks(graph, entry, outline->span_count, &outline->order) ? NULL : irreducible;
}

Outline *outline_method(Graph *graph, Code *code)
{
    Outline *outline = NEW_IN(graph, Outline);
    const Profile *profile = load_acquire(&code->profile);
    outline->code = code;
    outline->profile =
        profile && (load_relaxed(&profile->calls) || code == graph->blob.code) ? profile : NULL;
    outline->local_words = (u32)bitset_words(code->local_count);
    if (code->insn_count > UINT16_MAX ||
        (u64)code->insn_count * outline->local_words * (code->handler_count + 1) > MAX_ANALYSIS_WORK) {
        outline->flaw = "too many instructions, locals and handlers";
        return outline;
    }
    find_spans(graph, outline);
    link_spans(graph, outline);
    outline->flaw = order_spans(graph, outline);
    if (outline->flaw)
        return outline;
    for (u32 i = 0; i < outline->order.loop_count; i++)
        find_assigned(graph, outline, outline->order.loops[i]);
    for (u32 i = 0; i < outline->order.count; i++) {
        const Span *span = span_of(outline->order.blocks[i]);
        outline->peak_frequency = MAX(outline->peak_frequency, span->block.frequency);
        outline->reached_size += span->block.frequency > 0 ? span->end - span->start : 0;
    }
    find_liveness(graph, outline);
    return outline;
}

/* Every instruction at which the local is live leads to a use of the same value. */
Kind outline_local_kind(Graph *graph, const Outline *outline, u32 start, u32 local)
{
    const Code *code = outline->code;
    u64 *seen = ARRAY_IN(graph, u64, bitset_words(code->insn_count + 1));
    VECTOR(u32) work = {0};
    Kind kind = KIND_VOID;
    vector_push(&work, start);
    while (work.count && kind == KIND_VOID) {
        u32 index = vector_pop(&work);
        if (bitset_has(seen, index) || !bitset_has(outline_live(outline, index), local))
            continue;
        bitset_add(seen, index);
        Insn insn = insn_at(code, index);
        if ((insn.op == OP_LOAD || insn.op == OP_INCREMENT) && local_of(insn) == local)
            kind = insn.op == OP_LOAD ? kind_of_type(code->origins[index].result) : KIND_INT;
        for (u32 i = jump_count(insn); i-- > 0;)
            vector_push(&work, jump_target(insn, index, i));
        for (u32 i = 0; i < code->handler_count; i++)
            if (handler_covers(&code->handlers[i], index))
                vector_push(&work, code->handlers[i].target);
    }
    vector_free(&work);
    return kind;
}

static void step_kinds(const Code *code, u32 index, u8 *kinds)
{
    Insn insn = insn_at(code, index);
    const Shuffle *shuffle = op_shuffle(insn.op);
    u8 *operands = kinds + insn.top - (shuffle ? shuffle->pops : code->origins[index].pops), popped[4];
    if (!shuffle) {
        operands[0] = kind_of_type(code->origins[index].result);
        operands[1] = KIND_VOID;
        return;
    }
    memcpy(popped, operands, shuffle->pops);
    for (u32 i = 0; i < shuffle->count; i++)
        operands[i] = popped[shuffle->from[i]];
}

const u8 *outline_operand_kinds(Graph *graph, const Outline *outline, const Span *wanted)
{
    static const u8 caught[] = {KIND_REF};
    const Code *code = outline->code;
    const u8 **at_start = ARRAY_IN(graph, const u8 *, outline->span_count);
    for (u32 position = 0; position < wanted->block.index; position++) {
        const Span *span = span_of(outline->order.blocks[position]);
        u8 *kinds = ARRAY_IN(graph, u8, code->stack_slots + 2);
        if (position)
            memcpy(kinds, at_start[span->block.id], insn_at(code, span->start).top);
        for (u32 index = span->start; index < span->end; index++)
            step_kinds(code, index, kinds);
        for (u32 i = 0; i < span->block.successor_count; i++)
            at_start[span->block.successors[i].block->id] = i < span->jump_count ? kinds : caught;
    }
    return at_start[wanted->block.id];
}

Span *outline_handler(const Span *span, const Handler *handler)
{
    for (u32 i = span->jump_count; i < span->block.successor_count; i++)
        if (span_of(span->block.successors[i].block)->start == handler->target)
            return span_of(span->block.successors[i].block);
    return NULL;
}
