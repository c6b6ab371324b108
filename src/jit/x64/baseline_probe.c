/* baseline_probe.c: baseline code for the race detector's instructions. */
#include "jit/x64/baseline.h"
#include "jit/x64/probes.h"

static void compile_probe(Baseline *baseline, const Probe *probe)
{
    u32 count = baseline->insn.aux, first = baseline->top - count;
    Label slow = {0}, done = {0};
    if (probe_has_fast_path(probe)) {
        Register operands[MAX_PROBE_OPERANDS] = {0};
        for (u32 index = 0; index < count; index++)
            operands[index] = baseline_register(baseline, first + index);
        emit_probe_test(&baseline->as, probe, operands, &slow);
        emit_jump_short(&baseline->as, CC_ALWAYS, &done);
        emit_bind(&baseline->as, &slow);
        emit_move(&baseline->as, W32, R11, reg(operands[count - 1]));
        emit_probe_retest(&baseline->as, probe, &done);
    }
    for (u32 index = 0; index < count; index++)
        baseline_store(baseline, thread_argument(index), first + index);
    emit_probe_call(&baseline->as, probe, count);
    emit_bind(&baseline->as, &done);
}

bool baseline_probe(Baseline *baseline)
{
    switch (baseline->insn.op) {
    case OP_TAKE_CONTEXT:
        emit_move(&baseline->as, W32, baseline_result(baseline, baseline->top), THREAD_FIELD(race.context));
        break;
    case OP_PASS_CONTEXT: {
        Register context = baseline_register(baseline, baseline->top - 1);
        LowPointer site = baseline->insn.operand;
        if (site)
            emit_extend_context(&baseline->as, site, context);
        emit_store(&baseline->as, W32, THREAD_FIELD(race.context), site ? RAX : context);
        break;
    }
    case OP_PROBE: compile_probe(baseline, insn_pointer(baseline->insn)); break;
    default: return false;
    }
    return true;
}
