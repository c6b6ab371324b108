/* generate.c: the optimiser's machine code: frames, blocks, jumps, calls and traps. */
#include "jit/x64/emitter.h"

#include <sys/syscall.h>

typedef struct CallSite {
    struct CallSite *next;
    const Node *node;
    Site site;
} CallSite;

enum { LOOP_ALIGNMENT = 32, MIN_ALIGNED_TRIPS = 8, MIN_TABLE_CASES = 5, MAX_TABLE_SPARSENESS = 6 };

static void begin_node(Emitter *emitter, const Node *node)
{
    emitter->node = node;
    emitter->placement = &emitter->allocation->placements[node->id];
}

/* Notes where the code since `start` has come from, if there is any. */
static void end_node(Emitter *emitter, u32 start)
{
    CodePlace place = emitter->node->place;
    if (emitter->as->size > start && place.inlining && memcmp(&place, &emitter->place, sizeof place)) {
        describe_place(emitter->graph, place, start);
        emitter->place = place;
    }
}

Stub *add_stub(Emitter *emitter, void (*generate)(Emitter *, Stub *))
{
    Stub *stub = *emitter->stubs_end = NEW_IN(emitter->graph, Stub);
    *stub = (Stub){.node = emitter->node, .generate = generate};
    emitter->stubs_end = &stub->next;
    return stub;
}

static void note_site(Emitter *emitter, Site site)
{
    CallSite *noted = *emitter->sites_end = NEW_IN(emitter->graph, CallSite);
    *noted = (CallSite){NULL, emitter->node, site};
    emitter->sites_end = &noted->next;
}

/* Every call takes at least PATCH_SIZE bytes, as B1 requires. */
void add_site(Emitter *emitter)
{
    note_site(emitter, (Site){emitter->as->size, .trap = emitter->node->reason});
}

void add_fault_site(Emitter *emitter)
{
    note_site(emitter, (Site){emitter->as->size + 1, .trap = emitter->node->null_reason, .faults = true});
}

void call_gate(Emitter *emitter, LowPointer gate)
{
    emit_call_address(emitter->as, gate);
    add_site(emitter);
}

static Label *label_of(const Emitter *emitter, const Block *block)
{
    return &emitter->labels[block->index];
}

static Block *successor(const Emitter *emitter, u32 nth)
{
    return emitter->node->block->successors[nth].block;
}

static void jump_to(Emitter *emitter, const Block *block)
{
    if (block != emitter->next_block)
        emit_jump(emitter->as, CC_ALWAYS, label_of(emitter, block));
}

static void generate_branch(Emitter *emitter)
{
    Condition holds = generate_test(emitter);
    const Successor *ways = emitter->node->block->successors;
    u32 taken = ways[0].block == emitter->next_block ||
                (ways[1].block != emitter->next_block && ways[1].chance > ways[0].chance);
    emit_jump(emitter->as, taken ? negate(holds) : holds, label_of(emitter, ways[taken].block));
    jump_to(emitter, ways[!taken].block);
}

static Label *case_label(const Emitter *emitter, u32 nth)
{
    return label_of(emitter, successor(emitter, emitter->node->cases->targets[nth]));
}

static void generate_table(Emitter *emitter, u32 first, u32 end)
{
    const Cases *cases = emitter->node->cases;
    u32 size = (u32)(cases->keys[end - 1] - cases->keys[first]) + 1;
    Label **targets = ARRAY_IN(emitter->graph, Label *, size);
    for (u32 i = 0; i < size; i++)
        targets[i] = case_label(emitter, cases->count);
    for (u32 i = first; i < end; i++)
        targets[cases->keys[i] - cases->keys[first]] = case_label(emitter, i);
    emit_lea(emitter->as, W32, RAX, mem(input_register(emitter, 0), -cases->keys[first]));
    emit_alu_immediate(emitter->as, ALU_CMP, W32, reg(RAX), (i32)size);
    emit_jump(emitter->as, CC_ABOVE_EQUAL, case_label(emitter, cases->count));
    emit_table_jump(emitter->as, RAX, targets, size);
}

static void test_case(Emitter *emitter, u32 nth)
{
    emit_alu_immediate(emitter->as, ALU_CMP, W32, reg(input_register(emitter, 0)),
                       emitter->node->cases->keys[nth]);
    emit_jump(emitter->as, CC_EQUAL, case_label(emitter, nth));
}

static void generate_cases(Emitter *emitter, u32 first, u32 end)
{
    const Cases *cases = emitter->node->cases;
    if (end - first < MIN_TABLE_CASES) {
        for (u32 i = first; i < end; i++)
            test_case(emitter, i);
        if (end < cases->count || successor(emitter, cases->targets[cases->count]) != emitter->next_block)
            emit_jump(emitter->as, CC_ALWAYS, case_label(emitter, cases->count));
    } else if ((i64)cases->keys[end - 1] - cases->keys[first] < (i64)MAX_TABLE_SPARSENESS * (end - first)) {
        generate_table(emitter, first, end);
    } else {
        u32 middle = (first + end) / 2;
        Label above = {0};
        test_case(emitter, middle);
        emit_jump(emitter->as, CC_GREATER, &above);
        generate_cases(emitter, first, middle);
        emit_bind(emitter->as, &above);
        generate_cases(emitter, middle + 1, end);
    }
}

/* A case that is taken most of the time is tested for first. */
static void generate_switch(Emitter *emitter)
{
    const Cases *cases = emitter->node->cases;
    for (u32 i = 0; i < cases->count && cases->count >= MIN_TABLE_CASES; i++) {
        if (emitter->node->block->successors[cases->targets[i]].chance > 0.5f) {
            test_case(emitter, i);
            break;
        }
    }
    generate_cases(emitter, 0, cases->count);
}

static void leave_frame(Emitter *emitter)
{
    if (emitter->node->input_count)
        move_input(emitter, RAX, 0);
    emit_frame_exit(emitter->as, emitter->graph->blob.frame_slots);
}

static void generate_parameter(Emitter *emitter)
{
    const Node *node = emitter->node;
    u32 slot = (u32)node->value;
    i64 local = (i64)(sizeof(FrameHeader) + (emitter->allocation->slot_count + slot) * sizeof(Slot));
    if (emitter->graph->blob.loop != NO_LOOP)
        emit_move(emitter->as, kind_width(node->kind), result_register(emitter), mem(RSP, local));
    else if (slot >= ARGUMENT_REGISTER_COUNT)
        emit_move(emitter->as, kind_width(node->kind), result_register(emitter), thread_argument(slot));
}

static void generate_call(Emitter *emitter)
{
    const Node *call = emitter->node;
    Move moves[MAX_ARGUMENT_REGISTERS + 1] = {
        {NULL, call->inputs[0], call->inputs[0], emitter->placement->inputs[0], RAX}};
    for (u32 input = 1, slot = 0; input < call->input_count;
         slot += kind_slots(call->inputs[input++]->kind)) {
        if (slot >= ARGUMENT_REGISTER_COUNT) {
            store_input(emitter, thread_argument(slot), input);
            continue;
        }
        const Node *value = call->inputs[input];
        moves[input] =
            (Move){NULL, value, value, emitter->placement->inputs[input], argument_registers[slot]};
        moves[input - 1].next = &moves[input];
    }
    /* A frame that is running has not been revoked, so it may as well call its own code. */
    const BlobBuilder *blob = &emitter->graph->blob;
    bool recurses = blob->loop == NO_LOOP && is_constant_of(call->inputs[0], low_pointer(blob->code->method));
    generate_parallel_moves(emitter, recurses ? moves[0].next : moves);
    if (recurses)
        emit_call_label(emitter->as, &emitter->entry);
    else
        emit_call_method(emitter->as);
    add_site(emitter);
    move_result(emitter, RAX);
}

static void generate_c_call(Emitter *emitter)
{
    const Node *call = emitter->node;
    for (u32 input = 0, slot = 0; input < call->input_count; slot += kind_slots(call->inputs[input++]->kind))
        store_input(emitter, thread_argument(slot), input);
    if (call->op == IR_CALL_RUNTIME) {
        call_gate(emitter, runtime_gates.call[call->value]);
    } else {
        emit_move(emitter->as, W64, RDI, reg(THREAD_REGISTER));
        emit_lea(emitter->as, W64, RSI, thread_argument(0));
        emit_call_leaf(emitter->as, (const void *)call->function);
    }
    move_result(emitter, RAX);
}

static void generate_slow_lookup(Emitter *emitter, Stub *stub)
{
    Assembler *as = emitter->as;
    LowPointer method = low_pointer(emitter->node->method);
    emit_move_immediate(as, R11, method);
    emit_call_address(as, runtime_gates.lookup_method);
    emit_test(as, W32, reg(RAX), RAX);
    emit_jump(as, CC_NOT_EQUAL, &stub->resume);
    store_input(emitter, thread_argument(0), 0);
    emit_store_immediate(as, W64, thread_argument(1), (i32)method);
    call_gate(emitter, runtime_gates.call_saving[RUNTIME_SELECT]);
    emit_jump(as, CC_ALWAYS, &stub->resume);
}

static void generate_lookup(Emitter *emitter)
{
    Stub *stub = add_stub(emitter, generate_slow_lookup);
    move_input(emitter, R10, 0);
    emit_interface_lookup(emitter->as, emitter->node->method, &stub->entry);
    emit_bind(emitter->as, &stub->resume);
    move_result(emitter, RAX);
}

static void generate_slow_poll(Emitter *emitter, Stub *stub)
{
    call_gate(emitter,
              runtime_gates.call_saving[emitter->node->op == IR_ENTER ? RUNTIME_ENTER : RUNTIME_POLL]);
    emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
}

static void generate_poll(Emitter *emitter)
{
    Stub *stub = add_stub(emitter, generate_slow_poll);
    emit_poll(emitter->as, &stub->entry);
    emit_bind(emitter->as, &stub->resume);
}

static void generate_trap(Emitter *emitter, Stub *unused)
{
    call_gate(emitter, runtime_gates.trap);
}

static void generate_guard(Emitter *emitter)
{
    Condition holds = generate_test(emitter);
    emit_jump(emitter->as, negate(holds), &add_stub(emitter, generate_trap)->entry);
}

/* On a crowded carrier, what the loop waits for probably needs this processor. */
static void generate_spin_wait(Assembler *as)
{
    static const Register clobbered[] = {RAX, RCX, R11};
    Label done = {0};
    emit_u8(as, 0xF3); /* pause */
    emit_u8(as, 0x90);
    emit_alu_immediate(as, ALU_CMP, W8, THREAD_FIELD(life.is_crowded), 0);
    emit_jump_short(as, CC_EQUAL, &done);
    for (size_t i = 0; i < COUNT_OF(clobbered); i++)
        emit_store(as, W64, THREAD_FIELD(arguments[i]), clobbered[i]);
    emit_move_immediate(as, RAX, SYS_sched_yield);
    emit_u8(as, 0x0F); /* syscall */
    emit_u8(as, 0x05);
    for (size_t i = 0; i < COUNT_OF(clobbered); i++)
        emit_move(as, W64, clobbered[i], THREAD_FIELD(arguments[i]));
    emit_bind(as, &done);
}

static void generate_exit(Emitter *emitter)
{
    Assembler *as = emitter->as;
    switch ((IrOp)emitter->node->op) {
    case IR_GOTO:
        generate_parallel_moves(emitter, emitter->placement->moves);
        jump_to(emitter, successor(emitter, 0));
        break;
    case IR_CATCH: jump_to(emitter, successor(emitter, 0)); break;
    case IR_BRANCH: generate_branch(emitter); break;
    case IR_SWITCH: generate_switch(emitter); break;
    case IR_RETURN:
        leave_frame(emitter);
        emit_return(as);
        break;
    case IR_TRAP: generate_trap(emitter, NULL); break;
    case IR_THROW:
        move_input(emitter, RAX, 0);
        call_gate(emitter, runtime_gates.throw);
        break;
    case IR_UNWIND:
        leave_frame(emitter);
        emit_jump_address(as, CC_ALWAYS, runtime_gates.throw);
        break;
    default: emit_u8(as, 0xCC); /* int3 */
    }
}

static void generate_operation(Emitter *emitter)
{
    switch ((IrOp)emitter->node->op) {
    case IR_PARAMETER: generate_parameter(emitter); break;
    case IR_CAUGHT: move_result(emitter, RAX); break;
    case IR_FIND_METHOD: generate_lookup(emitter); break;
    case IR_LOAD ... IR_FENCE: generate_access(emitter); break;
    case IR_NEW:
    case IR_NEW_ARRAY: generate_allocation(emitter); break;
    case IR_BOX: generate_box(emitter); break;
    case IR_MONITOR_ENTER:
    case IR_MONITOR_EXIT: generate_monitor(emitter); break;
    case IR_PHI:
    case IR_ESCAPE: break;
    case IR_EXTEND_CONTEXT:
    case IR_PROBE: generate_probe(emitter); break;
    case IR_SPIN_WAIT: generate_spin_wait(emitter->as); break;
    case IR_ENTER:
    case IR_POLL: generate_poll(emitter); break;
    case IR_GUARD: generate_guard(emitter); break;
    case IR_CALL: generate_call(emitter); break;
    case IR_CALL_FOREIGN:
    case IR_CALL_CRITICAL: generate_foreign_call(emitter); break;
    case IR_CALL_RUNTIME ... IR_CALL_PURE: generate_c_call(emitter); break;
    case IR_GOTO ... IR_UNREACHABLE: generate_exit(emitter); break;
    case IR_ADDRESS:
        emit_lea(emitter->as, W64, result_register(emitter), object_field(input_register(emitter, 0), 0));
        break;
    default:
        if (emitter->node->lanes || emitter->node->op == IR_SET_MASK || emitter->node->op == IR_END_VECTORS)
            generate_vector(emitter);
        else
            generate_arithmetic(emitter);
    }
}

static void generate_node(Emitter *emitter, const Node *node)
{
    u32 start = emitter->as->size;
    begin_node(emitter, node);
    for (const Move *move = emitter->placement->moves; move && node->op != IR_GOTO; move = move->next)
        generate_move(emitter, move);
    generate_operation(emitter);
    if (node->kind != KIND_VOID && lifetime_of(emitter->allocation, node)->stored_at_definition)
        generate_move(emitter, &(Move){NULL, node, node, emitter->placement->output, HOME});
    end_node(emitter, start);
}

static void generate_stub(Emitter *emitter, Stub *stub)
{
    u32 start = emitter->as->size;
    begin_node(emitter, stub->node);
    emit_bind(emitter->as, &stub->entry);
    stub->generate(emitter, stub);
    if (!stub->is_called) {
        end_node(emitter, start);
        return;
    }
    blob_add_place(&emitter->graph->blob, start, 0, 0);
    describe_place(emitter->graph, emitter->place, emitter->as->size);
}

static void enter_frame(Emitter *emitter)
{
    const BlobBuilder *blob = &emitter->graph->blob;
    emitter->place = (CodePlace){1, blob->loop == NO_LOOP ? 0 : (u16)blob->loop};
    describe_place(emitter->graph, emitter->place, 0);
    emit_bind(emitter->as, &emitter->entry);
    if (blob->loop == NO_LOOP)
        emit_frame_entry(emitter->as, blob->frame_slots);
    else
        emit_alu_immediate(emitter->as, ALU_SUB, W64, reg(RSP),
                           (i32)(emitter->allocation->slot_count * sizeof(Slot)));
}

static bool starts_hot_loop(const Block *block, const Block *previous)
{
    const Loop *loop = block->loop;
    return loop && loop->innermost && loop->trips >= MIN_ALIGNED_TRIPS && loop->header->frequency >= 1 &&
           previous->loop != loop && (block == loop->header || block == loop_latch(loop));
}

void target_generate(Graph *graph, const Allocation *allocation)
{
    Emitter emitter = {graph, &graph->machine_code, allocation,
                       .labels = ARRAY_IN(graph, Label, graph->order.count)};
    emitter.stubs_end = &emitter.stubs;
    emitter.sites_end = &emitter.sites;
    graph->blob.frame_slots =
        allocation->slot_count +
        (graph->blob.loop == NO_LOOP ? options.PreserveFramePointer : graph->blob.code->frame_slots);
    if (graph->blob.frame_slots > MAX_COMPILED_FRAME_SLOTS ||
        graph->blob.code->frame_slots > MAX_COMPILED_FRAME_SLOTS)
        graph_abandon(graph, OUTCOME_REFUSED, "its frame is too large");

    enter_frame(&emitter);
    for (Block **first = lay_out_blocks(graph, allocation), **block = first; *block; block++) {
        if (block > first && starts_hot_loop(block[0], block[-1]))
            emit_align(emitter.as, LOOP_ALIGNMENT);
        emit_bind(emitter.as, label_of(&emitter, *block));
        emitter.next_block = block[1];
        for (u32 position = allocation->block_starts[(*block)->index]; position <= (*block)->exit->id;
             position++)
            generate_node(&emitter, allocation->nodes[position]);
    }
    for (Stub *stub = emitter.stubs; stub; stub = stub->next) {
        generate_stub(&emitter, stub);
    }
    emit_nops(emitter.as, PATCH_SIZE);
    generate_literals(&emitter);

    for (CallSite *noted = emitter.sites; noted; noted = noted->next) {
        const Block *block = noted->node->block;
        if (block->exit->op == IR_CATCH && noted->node == block->last)
            noted->site.landing = label_of(&emitter, block->successors[1].block)->position - 1;
        describe_site(graph, allocation, noted->node, noted->site);
    }
}
