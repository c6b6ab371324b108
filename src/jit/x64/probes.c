#include "jit/x64/probes.h"

#include "jit/code_space.h"

static LowPointer shared_read_gate, attempt_gates[PROBE_OTHER];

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

void emit_shared_read_test(Assembler *as, const Probe *probe, Label *done)
{
    if (probe->kind != PROBE_READ_FIELD && probe->kind != PROBE_READ_ELEMENT)
        return;
    emit_alu_immediate(as, ALU_ADD, W64, reg(R10), (i32)shadow_offset(probe));
    emit_call_address(as, shared_read_gate);
    emit_jump(as, CC_EQUAL, done);
}

/* Note [Shared reads]. Given the shadow's address in r10, sets the zero flag if the read has been noted. */
static void emit_shared_read_gate(Assembler *as)
{
    Label done = {0};
    emit_load(as, TYPE_CHAR, RAX, mem(R10, sizeof(u64) - sizeof(u16)));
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
void emit_extend_context(Assembler *as, const Probe *probe, Register context)
{
    Label found = {0};
    emit_move_immediate(as, RAX, CONTEXT_MULTIPLIER);
    emit_op(as, W64, 0x0FAF, RAX, reg(context)); /* imul */
    emit_move_immediate(as, R10, context_hash(0, probe));
    emit_alu(as, ALU_ADD, W64, RAX, reg(R10));
    emit_move(as, W64, R10, reg(RAX));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(R10), 64 - CONTEXT_CACHE_BITS);
    emit_shift_immediate(as, SHIFT_SHL, W64, reg(RAX), CONTEXT_CACHE_BITS);
    emit_alu(as, ALU_XOR, W64, RAX, mem_indexed(NO_REGISTER, R10, 3, low_pointer(context_cache)));
    emit_alu_immediate(as, ALU_CMP, W64, reg(RAX), 1 << CONTEXT_BITS);
    emit_jump_short(as, CC_BELOW, &found);
    emit_move(as, W32, R10, reg(context));
    emit_move_immediate(as, R11, low_pointer(probe));
    emit_call_address(as, runtime_gates.extend_context);
    emit_bind(as, &found);
}
