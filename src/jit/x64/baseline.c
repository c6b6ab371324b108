/* baseline.c: the baseline compiler's pass: entries, control flow, counting and detours. */
#include "jit/x64/baseline.h"

#include "base/bitset.h"
#include "base/options.h"
#include "interp/flow.h"
#include "jit/backend.h"

/* An unresolved instruction is `jmp [target]; call resolve; jmp start`, and the target is at first that
 * call. These are the distances from its return address to the target's address, and to what follows. */
enum { LATE_TARGET_OFFSET = -9, LATE_NEXT_OFFSET = 2 };
/* A switch with fewer cases compares them one by one. */
enum { MIN_TABLE_CASES = 4 };

void baseline_site(Baseline *baseline, Pause pause)
{
    blob_add_site(&baseline->builder,
                  (Site){.return_offset = baseline->as.size, .scope = baseline->index, .pause = pause});
}

Detour *baseline_detour(Baseline *baseline, LowPointer gate, Pause pause)
{
    Detour *detour = ARENA_NEW(&baseline->arena, Detour);
    detour->gate = gate;
    detour->insn = baseline->index;
    detour->pause = pause;
    detour->next = baseline->detours;
    return baseline->detours = detour;
}

static void emit_detours(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    for (Detour *detour = baseline->detours; detour; detour = detour->next) {
        emit_bind(as, &detour->start);
        for (u32 index = 0; index < COUNT_OF(detour->arguments); index++) {
            const struct Argument *argument = &detour->arguments[index];
            if (argument->kind == OPERAND_ARGUMENT)
                emit_move(as, W32, R10 + index, argument->operand);
            else if (argument->kind == CONSTANT_ARGUMENT)
                emit_move_immediate(as, R10 + index, argument->constant);
        }
        emit_call_address(as, detour->gate);
        baseline->index = detour->insn;
        if (!detour->leaf)
            baseline_site(baseline, detour->pause);
        if (detour->on_zero) {
            emit_test(as, W32, reg(RAX), RAX);
            emit_jump(as, CC_EQUAL, &detour->on_zero->start);
        }
        if (detour->pause != PAUSE_THROWING)
            emit_jump(as, CC_ALWAYS, &detour->back);
    }
}

Register baseline_object(Baseline *baseline, u32 slot)
{
    Register object = baseline_register(baseline, slot);
    if (!baseline->stack[slot].not_null) {
        emit_test(&baseline->as, W32, reg(object), object);
        emit_jump(&baseline->as, CC_EQUAL,
                  &baseline_detour(baseline, runtime_gates.call[RUNTIME_THROW_NULL_POINTER], PAUSE_THROWING)
                       ->start);
    }
    return object;
}

void baseline_count(Baseline *baseline, const u32 *counter)
{
    emit_op(&baseline->as, W32, 0xFF, 0, mem_absolute(counter)); /* inc */
}

void baseline_profile_type(Baseline *baseline)
{
    if (baseline->profile) {
        emit_move_immediate(&baseline->as, R11,
                            low_pointer(type_profile(baseline->profile, baseline->index)));
        emit_call_address(&baseline->as, runtime_gates.profile_type);
    }
}

/* What the instruction would leave on the stack is then taken to be in its slots. */
static void assume_written(Baseline *baseline, u32 top)
{
    for (u32 slot = 0; slot < top; slot++)
        baseline->stack[slot] = (StackValue){0};
}

void baseline_exit(Baseline *baseline)
{
    baseline_flush(baseline, baseline->top);
    emit_call_address(&baseline->as, runtime_gates.call[RUNTIME_EXIT_TO_INTERPRETER]);
    baseline_site(baseline, PAUSE_BEFORE);
    assume_written(baseline, baseline->code->stack_slots);
}

static void compile_unresolved(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    Label start = {0}, next = {0};
    baseline_flush(baseline, baseline->top);
    Opcode opcode = unresolved_opcode(baseline->insn);
    if (opcode == BC_CHECKCAST || opcode == BC_INSTANCEOF) {
        emit_alu_immediate(as, ALU_CMP, W32, baseline_slot(baseline, baseline->top - 1), 0);
        emit_jump_short(as, CC_EQUAL, &next);
    }
    emit_bind(as, &start);
    u64 *target = realm_allocate(baseline->code->method->holder->realm, sizeof(u64));
    emit_jump_indirect(as, mem_absolute(target));
    *target = as->size;
    vector_push(&baseline->late_targets, target);
    emit_call_address(as, runtime_gates.call[RUNTIME_RESOLVE]);
    baseline_site(baseline, PAUSE_BEFORE);
    emit_jump_short(as, CC_ALWAYS, &start);
    emit_bind(as, &next);
    assume_written(baseline, MIN(baseline->top + 2, baseline->code->stack_slots));
}

/* The poll, and the count towards the optimiser. */
static void compile_checks(Baseline *baseline, RuntimeCall poll, i32 cost, u32 loop)
{
    Assembler *as = &baseline->as;
    Detour *armed = baseline_detour(baseline, runtime_gates.call[poll], PAUSE_BEFORE);
    emit_poll(as, &armed->start);
    emit_bind(as, &armed->back);
    if (!baseline->profile)
        return;
    Detour *hot = baseline_detour(baseline, runtime_gates.call_with_pair[RUNTIME_TIER_UP], PAUSE_BEFORE);
    hot->arguments[0] = constant_argument(loop);
    emit_alu_immediate(as, ALU_SUB, W32, mem_absolute(&baseline->profile->budget), cost);
    emit_jump(as, CC_SIGN, &hot->start);
    emit_bind(as, &hot->back);
}

static void compile_prologue(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    emit_frame_entry(as, baseline->code->frame_slots);
    for (u32 argument = 0; argument < baseline->code->method->argument_slots; argument++) {
        Register from = argument < ARGUMENT_REGISTER_COUNT ? argument_registers[argument] : RAX;
        if (from == RAX)
            emit_move(as, W64, RAX, thread_argument(argument));
        emit_store(as, W64, baseline_local(baseline, argument), from);
    }
    if (baseline->profile)
        baseline_count(baseline, &baseline->profile->calls);
    compile_checks(baseline, RUNTIME_ENTER, CALL_COST, NO_LOOP);
}

static void compile_return(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    BasicType type = baseline->insn.aux;
    if (type != TYPE_VOID)
        baseline_load(baseline, RAX, baseline->top - type_facts[type].slots);
    if (type == TYPE_BOOLEAN)
        emit_alu_immediate(as, ALU_AND, W32, reg(RAX), 1);
    else if (type != stack_type(type))
        emit_load(as, type, RAX, reg(RAX));
    emit_frame_exit(as, baseline->code->frame_slots);
    emit_return(as);
}

static void compile_branch(Baseline *baseline)
{
    static const Condition conditions[] = {CC_EQUAL,         CC_NOT_EQUAL, CC_LESS,
                                           CC_GREATER_EQUAL, CC_GREATER,   CC_LESS_EQUAL};
    Assembler *as = &baseline->as;
    Op op = baseline->insn.op;
    u32 left = baseline->top - baseline->insn.aux;
    Label *target = &baseline->labels[branch_target(baseline->insn, baseline->index)];
    baseline_flush(baseline, left);
    if (op == OP_GOTO) {
        emit_jump(as, CC_ALWAYS, target);
        return;
    }

    i32 immediate = 0;
    if (baseline->insn.aux == 1 || baseline_immediate(baseline, left + 1, W32, &immediate)) {
        emit_alu_immediate(as, ALU_CMP, W32, baseline_operand(baseline, left), immediate);
    } else {
        Register first = baseline_register(baseline, left);
        emit_alu(as, ALU_CMP, W32, first, baseline_operand(baseline, left + 1));
    }
    Condition condition =
        conditions[op >= OP_IFNULL ? op - OP_IFNULL : (op - OP_IFEQ) % COUNT_OF(conditions)];
    if (!baseline->profile) {
        emit_jump(as, condition, target);
        return;
    }
    const BranchProfile *counts = branch_profile(baseline->profile, baseline->index);
    Label not_taken = {0};
    emit_jump_short(as, negate(condition), &not_taken);
    baseline_count(baseline, &counts->taken);
    emit_jump(as, CC_ALWAYS, target);
    emit_bind(as, &not_taken);
    baseline_count(baseline, &counts->not_taken);
}

/* Leaves the number of the case in rax, and goes to `found`. The key is in rdx. */
static void search_cases(Assembler *as, const Switch *table, u32 low, u32 high, Label *found)
{
    while (high - low >= MIN_TABLE_CASES) {
        u32 middle = (low + high) / 2;
        Label upper = {0};
        emit_alu_immediate(as, ALU_CMP, W32, reg(RDX), table->keys[middle]);
        emit_jump(as, CC_GREATER_EQUAL, &upper);
        search_cases(as, table, low, middle, found);
        emit_bind(as, &upper);
        low = middle;
    }
    for (; low < high; low++) {
        emit_move_immediate(as, RAX, low);
        emit_alu_immediate(as, ALU_CMP, W32, reg(RDX), table->keys[low]);
        emit_jump(as, CC_EQUAL, found);
    }
    emit_move_immediate(as, RAX, table->count);
    emit_jump(as, CC_ALWAYS, found);
}

static void compile_switch(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    const Switch *table = insn_pointer(baseline->insn);
    baseline_flush(baseline, baseline->top - 1);
    baseline_load(baseline, RDX, baseline->top - 1);
    if (table->dense) {
        emit_alu_immediate(as, ALU_SUB, W32, reg(RDX), table->keys[0]);
        emit_move_immediate(as, RAX, table->count);
        emit_alu(as, ALU_CMP, W32, RDX, reg(RAX));
        emit_op(as, W32, 0x0F40 + CC_BELOW, RAX, reg(RDX)); /* cmov */
    } else {
        Label found = {0};
        search_cases(as, table, 0, table->count, &found);
        emit_bind(as, &found);
    }
    if (baseline->profile) {
        Operand counter =
            mem_indexed(NO_REGISTER, RAX, 2, low_pointer(switch_profile(baseline->profile, baseline->index)));
        emit_alu_immediate(as, ALU_ADD, W32, counter, 1);
    }
    Label **targets = ARENA_ARRAY(&baseline->arena, Label *, table->count + 1);
    for (u32 index = 0; index <= table->count; index++)
        targets[index] = &baseline->labels[table->targets[index]];
    emit_table_jump(as, RAX, targets, table->count + 1);
}

static void compile_store(Baseline *baseline, u32 slot)
{
    baseline_detach_local(baseline, baseline->insn.operand);
    baseline_store(baseline, baseline_local(baseline, baseline->insn.operand), slot);
}

/* The whole slot is written, since loads of it are as wide. */
static void compile_increment(Baseline *baseline)
{
    u32 local = baseline->insn.operand & UINT16_MAX;
    baseline_detach_local(baseline, local);
    emit_move(&baseline->as, W32, RAX, baseline_local(baseline, local));
    emit_alu_immediate(&baseline->as, ALU_ADD, W32, reg(RAX), (i32)baseline->insn.operand >> 16);
    emit_store(&baseline->as, W64, baseline_local(baseline, local), RAX);
}

/* Leaves the class's initialiser, or anyone once it has finished, to go on with the plain instruction. */
static void compile_provisional(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    const Provisional *provisional = insn_pointer(baseline->insn);
    baseline_flush(baseline, baseline->insn.top);
    Detour *other = baseline_detour(baseline, runtime_gates.call[RUNTIME_EXIT_TO_INTERPRETER], PAUSE_BEFORE);
    emit_alu_immediate(as, ALU_CMP, W8, mem_absolute(&provisional->cls->state), CLASS_INITIALIZED);
    emit_jump_short(as, CC_EQUAL, &other->back);
    emit_move(as, W32, RAX, mem_absolute(&provisional->cls->mirror));
    emit_move(as, W32, RAX, object_field(RAX, offsets.Class_vm_initialization));
    emit_alu(as, ALU_CMP, W32, RAX, THREAD_FIELD(current));
    emit_jump(as, CC_NOT_EQUAL, &other->start);
    emit_bind(as, &other->back);
    baseline->insn = provisional->resolved;
}

static void compile_insn(Baseline *baseline)
{
    if (baseline->insn.op == OP_PROVISIONAL)
        compile_provisional(baseline);
    Insn insn = baseline->insn;
    u32 top = baseline->top = insn.top;
    StackValue *pushed = &baseline->stack[top];
    switch ((int)insn.op) {
    case OP_NOP: break;
    case OP_CONST: *pushed = (StackValue){AS_CONSTANT, false, insn.operand}; break;
    case OP_CONST_WIDE: *pushed = (StackValue){AS_CONSTANT, false, *(const u64 *)insn_pointer(insn)}; break;
    case OP_LOAD:
        *pushed = (StackValue){AS_LOCAL, baseline->this_is_kept && insn.operand == 0, insn.operand};
        break;
    case OP_CONST_OBJECT:
        emit_move(&baseline->as, W32, baseline_result(baseline, top), mem_absolute(insn_pointer(insn)));
        pushed->not_null = true;
        break;
    case OP_STORE: compile_store(baseline, top - 1); break;
    case OP_STORE_WIDE: compile_store(baseline, top - 2); break;
    case OP_INCREMENT: compile_increment(baseline); break;
    case OP_DUP ... OP_SWAP: baseline_shuffle(baseline, op_shuffle(insn.op)); break;
    case OP_IFEQ ... OP_GOTO: compile_branch(baseline); break;
    case OP_SWITCH: compile_switch(baseline); break;
    case OP_LOOP: compile_checks(baseline, RUNTIME_POLL, 1, baseline->index); break;
    case OP_RETURN:
    case OP_RETURN_VALUE: compile_return(baseline); break;
    case OP_ATHROW:
        emit_move(&baseline->as, W32, RAX, reg(baseline_object(baseline, top - 1)));
        emit_call_address(&baseline->as, runtime_gates.throw);
        baseline_site(baseline, PAUSE_THROWING);
        break;
    case OP_UNRESOLVED: compile_unresolved(baseline); break;
    default:
        if (!baseline_arithmetic(baseline) && !baseline_heap_access(baseline) && !baseline_call(baseline) &&
            !baseline_probe(baseline))
            baseline_exit(baseline);
    }
    Origin origin = baseline->code->origins[baseline->index];
    baseline->top = depth_after(insn.op, origin, top);
    if (type_facts[origin.result].slots == 2)
        baseline->stack[baseline->top - 1] = (StackValue){0};
}

/* `targets` are reached other than by falling through; `entries` also from outside the code. */
static void find_targets(Baseline *baseline, u64 *targets, u64 *entries)
{
    const Code *code = baseline->code;
    baseline->this_is_kept = !(code->method->access & ACC_STATIC);
    bitset_add(entries, 0);
    for (u32 index = 0; index < code->handler_count; index++)
        bitset_add(entries, code->handlers[index].target);
    for (u32 index = 0; index < code->insn_count; index++) {
        Insn insn = insn_load(&code->insns[index]);
        if (op_is_branch(insn.op)) {
            bitset_add(targets, branch_target(insn, index));
        } else if (insn.op == OP_SWITCH) {
            const Switch *table = insn_pointer(insn);
            for (u32 target = 0; target <= table->count; target++)
                bitset_add(targets, table->targets[target]);
        } else if (insn.op == OP_LOOP) {
            bitset_add(entries, index);
        } else if (insn.op == OP_STORE && insn.operand == 0) {
            baseline->this_is_kept = false;
        }
    }
}

static void compile_body(Baseline *baseline)
{
    const Code *code = baseline->code;
    u64 *targets = ARENA_ARRAY(&baseline->arena, u64, bitset_words(code->insn_count));
    u64 *entries = ARENA_ARRAY(&baseline->arena, u64, bitset_words(code->insn_count));
    baseline->labels = ARENA_ARRAY(&baseline->arena, Label, code->insn_count);
    find_targets(baseline, targets, entries);
    for (u32 index = 0; index < code->insn_count; index++) {
        baseline->index = index;
        baseline->insn = insn_load(&code->insns[index]);
        if (bitset_has(targets, index) || bitset_has(entries, index)) {
            baseline_flush(baseline, baseline->top);
            assume_written(baseline, baseline->insn.top);
            emit_bind(&baseline->as, &baseline->labels[index]);
        }
        if (bitset_has(entries, index))
            vector_push(&baseline->builder.entries, (BlobEntry){index, baseline->as.size});
        Op op = baseline->insn.op;
        compile_insn(baseline);
        if (!op_falls_through(op))
            baseline->top = 0;
    }
}

static Baseline begin_baseline(Code *code, Profile *profile)
{
    Baseline baseline = {
        .builder = {.kind = BLOB_BASELINE, .code = code, .loop = NO_LOOP, .frame_slots = code->frame_slots},
        .code = code,
        /* A native method stays in this tier for good, and threads would fight over its counters. */
        .profile = options.MaxTier > 1 && code->code_attribute ? profile : NULL,
    };
    baseline.stack = ARENA_ARRAY(&baseline.arena, StackValue, code->stack_slots);
    return baseline;
}

static Blob *end_baseline(Baseline *baseline)
{
    emit_detours(baseline);
    Blob *blob = blob_new(&baseline->builder, &baseline->as);
    VECTOR_FOR_EACH (target, &baseline->late_targets)
        **target += blob ? low_pointer(blob->start) : 0;
    vector_free(&baseline->late_targets);
    blob_builder_free(&baseline->builder);
    assembler_free(&baseline->as);
    arena_free(&baseline->arena);
    return blob;
}

Blob *baseline_compile(Code *code, Profile *profile)
{
    if (code->frame_slots > MAX_COMPILED_FRAME_SLOTS)
        return NULL;
    Baseline baseline = begin_baseline(code, profile);
    compile_prologue(&baseline);
    compile_body(&baseline);
    return end_baseline(&baseline);
}

Blob *baseline_compile_late(Code *code, u32 insn, const u8 *return_address)
{
    Baseline baseline = begin_baseline(code, code->profile);
    baseline.builder.loop = baseline.index = insn;
    baseline.insn = insn_load(&code->insns[insn]);
    compile_insn(&baseline);
    baseline_flush(&baseline, baseline.top);
    emit_jump_address(&baseline.as, CC_ALWAYS, low_pointer(return_address + LATE_NEXT_OFFSET));
    Blob *blob = end_baseline(&baseline);
    if (blob) {
        LowPointer target;
        memcpy(&target, return_address + LATE_TARGET_OFFSET, sizeof(target));
        store_release((u64 *)low_address(target), low_pointer(blob->start));
    }
    return blob;
}
