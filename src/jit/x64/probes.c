#include "jit/x64/probes.h"

#include "jit/code_space.h"

static LowPointer shared_read_gate, own_cell_gates[2], attempt_gates[PROBE_OTHER];

static i64 shadow_offset(const Probe *probe)
{
    return (i64)probe->offset << SHADOW_SCALE_SHIFT;
}

void emit_probe_test(Assembler *as, const Probe *probe, const Register *operands, Label *slow)
{
    if (!probe_has_fast_path(probe)) {
        emit_jump(as, CC_ALWAYS, slow);
        return;
    }
    if (probe->kind == PROBE_USE_CLASS) {
        Operand used = THREAD_FIELD(race.used_classes);
        used.offset += (i32)(used_class_index(probe->cls) * sizeof(LowPointer));
        emit_alu_immediate(as, ALU_CMP, W32, used, (i32)probe->cls);
        emit_jump(as, CC_NOT_EQUAL, slow);
        return;
    }

    /* Note [Shadow fast path]. */
    bool is_element = probe->kind >= PROBE_READ_ELEMENT, is_small = is_element && probe->shift < 2;
    const Class *holder = low_address(probe->cls);
    if (is_element) {
        emit_lea(as, W64, R11, mem_indexed(NO_REGISTER, operands[1], probe->shift, 0));
        emit_lea(as, W64, R10, mem_indexed(R11, operands[0], REF_SHIFT, 0));
    } else {
        emit_move(as, W32, R10, holder ? mem_absolute(&holder->mirror) : reg(operands[0]));
    }
    if (is_small) {
        emit_alu_immediate(as, ALU_AND, W32, reg(R11), 3);
        emit_alu(as, ALU_SUB, W64, R10, reg(R11));
    }
    emit_shift_immediate(as, SHIFT_SHL, W64, reg(R10), SHADOW_SCALE_SHIFT + (is_element ? 0 : REF_SHIFT));
    emit_alu(as, ALU_ADD, W64, R10, THREAD_FIELD(race.shadow));
    emit_move(as, W64, RAX, mem(R10, shadow_offset(probe) + (probe_writes(probe) ? 0 : (i64)sizeof(u64))));
    if (is_small) {
        emit_op(as, W32, 0x0FA3, R11, reg(RAX)); /* bt */
        emit_jump(as, CC_ABOVE_EQUAL, slow);
    }
    emit_alu(as, ALU_XOR, W64, RAX, THREAD_FIELD(race.epoch));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(RAX), EPOCH_SHIFT);
    emit_jump(as, CC_NOT_EQUAL, slow);
}

void emit_probe_retest(Assembler *as, const Probe *probe, Label *done)
{
    bool is_whole = probe->kind <= PROBE_WRITE_FIELD ? !probe->cls : probe->shift >= 2;
    if (probe->kind > PROBE_WRITE_ELEMENT || (probe_writes(probe) && !is_whole))
        return;
    emit_alu_immediate(as, ALU_ADD, W64, reg(R10), (i32)shadow_offset(probe));
    if (is_whole)
        emit_move_immediate(as, RAX, context_hash(0, probe->site));
    emit_call_address(as, is_whole ? own_cell_gates[probe_writes(probe)] : shared_read_gate);
    emit_jump(as, CC_EQUAL, done);
}

/* Note [Context cache]. Given a hash in rax, leaves the context there and sets the carry flag if it is found.
 */
static void emit_find_context(Assembler *as, Register scratch)
{
    emit_move(as, W64, scratch, reg(RAX));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(scratch), 64 - CONTEXT_CACHE_BITS);
    emit_shift_immediate(as, SHIFT_SHL, W64, reg(RAX), CONTEXT_CACHE_BITS);
    emit_alu(as, ALU_XOR, W64, RAX, mem_indexed(NO_REGISTER, scratch, 3, low_pointer(context_cache)));
    emit_alu_immediate(as, ALU_CMP, W64, reg(RAX), 1 << CONTEXT_BITS);
}

static Operand tag_of(Register cell)
{
    return mem(cell, sizeof(u64) - sizeof(u16));
}

static void emit_note_page(Assembler *as)
{
    Label noted = {0};
    emit_move(as, W64, R11, reg(R10));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(R11), SHADOW_PAGE_SHIFT);
    emit_move_immediate(as, RCX,
                        (uintptr_t)shadow_pages_used - ((uintptr_t)heap_shadow >> SHADOW_PAGE_SHIFT));
    emit_alu_immediate(as, ALU_CMP, W8, mem_indexed(RCX, R11, 0, 0), 0);
    emit_jump_short(as, CC_NOT_EQUAL, &noted);
    emit_store_immediate(as, W8, mem_indexed(RCX, R11, 0, 0), true);
    emit_bind(as, &noted);
}

/* Note [Own cell]. Given the shadow's address in r10, the context in r11 and the site's part of the hash in
 * rax, sets the zero flag if nothing is left to do. */
static void emit_own_cell_gate(Assembler *as, bool writes)
{
    Label store = {0}, fresh = {0}, tagged = {0}, failed = {0}, unchecked = {0};
    emit_test_immediate(as, W32, reg(R11), 1 << MODE_CHECKED_BIT);
    emit_jump(as, CC_EQUAL, &unchecked);
    emit_test_immediate(as, W32, reg(R11), 1 << MODE_LINKING_BIT);
    emit_jump(as, CC_NOT_EQUAL, &unchecked);
    emit_push(as, RCX);
    emit_load(as, TYPE_CHAR, RCX, tag_of(R10));
    emit_alu_immediate(as, ALU_CMP, W32, reg(RCX), LOWEST_TAG);
    emit_jump(as, CC_ABOVE_EQUAL, writes ? &failed : &tagged);

    emit_move_immediate(as, RCX, CONTEXT_MULTIPLIER);
    emit_op(as, W64, 0x0FAF, R11, reg(RCX)); /* imul */
    emit_alu(as, ALU_ADD, W64, RAX, reg(R11));
    emit_move(as, W64, RCX, THREAD_FIELD(race.strand));
    emit_test(as, W64, reg(RCX), RCX);
    emit_jump(as, CC_EQUAL, &failed);
    emit_alu_immediate(as, ALU_CMP, W8, mem(RCX, offsetof(Recorder, optimistic)), false);
    emit_jump(as, CC_NOT_EQUAL, &failed);
    emit_store_immediate(as, W8, mem(RCX, offsetof(Recorder, has_news)), true);
    emit_alu(as, ALU_ADD, W64, RAX, mem(RCX, offsetof(Recorder, lock_salt)));
    emit_find_context(as, R11);
    emit_jump(as, CC_ABOVE_EQUAL, &failed);

    emit_move(as, W64, R11, mem(R10, sizeof(u64)));
    emit_test(as, W64, reg(R11), R11);
    emit_jump_short(as, CC_EQUAL, &fresh);
    emit_alu(as, ALU_XOR, W64, R11, THREAD_FIELD(race.epoch));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(R11), 64 - SLOT_BITS);
    emit_jump_short(as, CC_EQUAL, &store);
    emit_bind(as, &failed);
    emit_pop(as, RCX);
    emit_test(as, W64, reg(RSP), RSP);
    emit_bind(as, &unchecked);
    emit_return(as);

    emit_bind(as, &fresh);
    emit_note_page(as);
    emit_bind(as, &store);
    emit_alu_immediate(as, ALU_AND, W32, reg(RAX), -(1 << MODE_BITS));
    emit_lea(as, W32, RAX,
             mem_indexed(NO_REGISTER, RAX, ACCESS_NODE_SHIFT - MODE_BITS,
                         ALL_BYTES | (writes ? ACCESS_WRITES : 0)));
    emit_alu(as, ALU_OR, W64, RAX, THREAD_FIELD(race.epoch));
    if (writes)
        emit_store(as, W64, mem(R10, 0), RAX);
    emit_store(as, W64, mem(R10, sizeof(u64)), RAX);
    emit_pop(as, RCX);
    emit_alu(as, ALU_XOR, W32, RAX, reg(RAX));
    emit_return(as);

    if (!writes) {
        emit_bind(as, &tagged);
        emit_pop(as, RCX);
        emit_jump_address(as, CC_ALWAYS, shared_read_gate);
    }
}

/* Note [Shared reads]. Given the shadow's address in r10, sets the zero flag if the read has been noted. */
static void emit_shared_read_gate(Assembler *as)
{
    Label done = {0};
    emit_load(as, TYPE_CHAR, RAX, tag_of(R10));
    emit_alu_immediate(as, ALU_CMP, W32, reg(RAX), SHARED_TAG);
    emit_jump_short(as, CC_NOT_EQUAL, &done);
    emit_move(as, W32, RAX, reg(R10));
    emit_shift_immediate(as, SHIFT_SHR, W32, reg(RAX), SHADOW_CELL_SHIFT);
    emit_alu_immediate(as, ALU_AND, W32, reg(RAX), (1 << SHARED_READ_BITS) - 1);
    emit_alu(as, ALU_ADD, W32, RAX, THREAD_FIELD(race.shared_reads));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(R10), SHADOW_CELL_SHIFT + SHARED_READ_BITS);
    emit_alu(as, ALU_XOR, W64, R10, THREAD_FIELD(race.epoch));
    emit_alu(as, ALU_CMP, W64, R10, mem_indexed(NO_REGISTER, RAX, 3, low_pointer(shared_reads)));
    emit_bind(as, &done);
    emit_return(as);
}

/* Returns if the attempt succeeds. */
static void emit_attempt_gate(Assembler *as, ProbeKind kind)
{
    static const Register lost_in_c[] = {RCX, RDX, RSI, RDI, R8, R9, R10, R11};
    for (u32 index = 0; index < COUNT_OF(lost_in_c); index++)
        emit_push(as, lost_in_c[index]);
    emit_move(as, W64, RDI, reg(THREAD_REGISTER));
    emit_move(as, W32, RSI, reg(R10));
    emit_lea(as, W64, RDX, thread_argument(0));
    emit_move_immediate(as, RAX, (uintptr_t)probe_attempts[kind]);
    emit_call_indirect(as, reg(RAX));
    for (u32 index = COUNT_OF(lost_in_c); index--;)
        emit_pop(as, lost_in_c[index]);
    emit_test_immediate(as, W32, reg(RAX), 1);
    emit_jump_address(as, CC_EQUAL, runtime_gates.probe);
    emit_return(as);
}

static LowPointer begin_gate(Assembler *as)
{
    emit_align(as, 16);
    return low_pointer(code_space) + as->size;
}

void generate_probe_gates(Assembler *as)
{
    shared_read_gate = begin_gate(as);
    emit_shared_read_gate(as);
    for (u32 writes = 0; writes < COUNT_OF(own_cell_gates); writes++) {
        own_cell_gates[writes] = begin_gate(as);
        emit_own_cell_gate(as, writes);
    }
    for (ProbeKind kind = 0; kind < PROBE_OTHER; kind++) {
        attempt_gates[kind] = begin_gate(as);
        emit_attempt_gate(as, kind);
    }
}

void emit_probe_call(Assembler *as, const Probe *probe, u32 count)
{
    emit_move_immediate(as, R10, low_pointer(probe));
    emit_move_immediate(as, R11, count);
    emit_call_address(as, probe->kind < PROBE_OTHER ? attempt_gates[probe->kind] : runtime_gates.probe);
}

/* Note [Context cache]. */
void emit_extend_context(Assembler *as, LowPointer site, Register context)
{
    Label found = {0};
    emit_move_immediate(as, RAX, CONTEXT_MULTIPLIER);
    emit_op(as, W64, 0x0FAF, RAX, reg(context)); /* imul */
    emit_move_immediate(as, R10, context_hash(0, site));
    emit_alu(as, ALU_ADD, W64, RAX, reg(R10));
    emit_find_context(as, R10);
    emit_jump_short(as, CC_BELOW, &found);
    emit_move(as, W32, R10, reg(context));
    emit_move_immediate(as, R11, site);
    emit_call_address(as, runtime_gates.extend_context);
    emit_bind(as, &found);
}
