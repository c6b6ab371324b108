#include "jit/x64/probes.h"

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
    bool is_element = probe->kind >= PROBE_READ_WORD_ELEMENT;
    const Class *holder = low_address(probe->cls);
    if (is_element) {
        emit_lea(as, W64, RAX, mem_indexed(NO_REGISTER, operands[1], probe->shift, 0));
        emit_lea(as, W64, RAX, mem_indexed(RAX, operands[0], REF_SHIFT, 0));
    } else {
        emit_move(as, W32, RAX, holder ? mem_absolute(&holder->mirror) : reg(operands[0]));
    }
    emit_shift_immediate(as, SHIFT_SHL, W64, reg(RAX), SHADOW_SCALE_SHIFT + (is_element ? 0 : REF_SHIFT));
    emit_alu(as, ALU_ADD, W64, RAX, THREAD_FIELD(race.shadow));
    bool reads = probe->kind == PROBE_READ_FIELD || probe->kind == PROBE_READ_WORD_ELEMENT;
    emit_move(as, W64, RAX,
              mem(RAX, (i64)(((size_t)probe->offset << SHADOW_SCALE_SHIFT) + reads * sizeof(u64))));
    emit_alu(as, ALU_XOR, W64, RAX, THREAD_FIELD(race.epoch));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(RAX), EPOCH_SHIFT);
    emit_jump(as, CC_NOT_EQUAL, slow);
}

void emit_probe_call(Assembler *as, const Probe *probe, u32 count)
{
    emit_move_immediate(as, R10, low_pointer(probe));
    emit_move_immediate(as, R11, count);
    emit_call_address(as, runtime_gates.probe);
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
