/* baseline_stack.c: where the baseline compiler has left each operand.
 *
 * Slot n has argument register n modulo their number, so there is nothing to allocate, and the arguments of
 * most calls are already in place. */
#include "jit/x64/baseline.h"

static u32 register_number(u32 slot)
{
    return LIKELY(slot < ARGUMENT_REGISTER_COUNT) ? slot : slot % ARGUMENT_REGISTER_COUNT;
}

static Register register_of(u32 slot)
{
    return argument_registers[register_number(slot)];
}

Operand baseline_local(const Baseline *baseline, u32 local)
{
    return mem(RSP, (i64)(sizeof(FrameHeader) + local * sizeof(Slot)));
}

Operand baseline_slot(const Baseline *baseline, u32 slot)
{
    return baseline_local(baseline, baseline->code->local_count + slot);
}

/* Not for constants. */
static Operand place_of(const Baseline *baseline, u32 slot)
{
    const StackValue *value = &baseline->stack[slot];
    return value->where == IN_ITS_REGISTER ? reg(register_of(slot))
           : value->where == AS_LOCAL      ? baseline_local(baseline, (u32)value->bits)
                                           : baseline_slot(baseline, slot);
}

void baseline_load(Baseline *baseline, Register to, u32 slot)
{
    const StackValue *value = &baseline->stack[slot];
    if (value->where == AS_CONSTANT)
        emit_move_immediate(&baseline->as, to, value->bits);
    else if (value->where != IN_ITS_REGISTER || register_of(slot) != to)
        emit_move(&baseline->as, W64, to, place_of(baseline, slot));
}

bool baseline_immediate(const Baseline *baseline, u32 slot, Width width, i32 *value)
{
    const StackValue *operand = &baseline->stack[slot];
    *value = (i32)operand->bits;
    return operand->where == AS_CONSTANT && (width != W64 || (i64)operand->bits == *value);
}

/* Goes through rcx, so that an address or a method in another scratch register survives. */
void baseline_store(Baseline *baseline, Operand to, u32 slot)
{
    i32 immediate;
    if (baseline_immediate(baseline, slot, W64, &immediate)) {
        emit_store_immediate(&baseline->as, W64, to, immediate);
        return;
    }
    Register from = baseline->stack[slot].where == IN_ITS_REGISTER ? register_of(slot) : RCX;
    baseline_load(baseline, from, slot);
    emit_store(&baseline->as, W64, to, from);
}

static void write_slot(Baseline *baseline, u32 slot)
{
    if (baseline->stack[slot].where != IN_ITS_SLOT)
        baseline_store(baseline, baseline_slot(baseline, slot), slot);
    baseline->stack[slot].where = IN_ITS_SLOT;
}

void baseline_flush(Baseline *baseline, u32 top)
{
    for (u32 slot = 0; slot < top; slot++)
        write_slot(baseline, slot);
}

static Register claim_register(Baseline *baseline, u32 slot)
{
    for (u32 other = register_number(slot); other < baseline->top; other += ARGUMENT_REGISTER_COUNT)
        if (other != slot && baseline->stack[other].where == IN_ITS_REGISTER)
            write_slot(baseline, other);
    return register_of(slot);
}

Register baseline_register(Baseline *baseline, u32 slot)
{
    if (baseline->stack[slot].where != IN_ITS_REGISTER) {
        baseline_load(baseline, claim_register(baseline, slot), slot);
        baseline->stack[slot].where = IN_ITS_REGISTER;
    }
    return register_of(slot);
}

Operand baseline_operand(Baseline *baseline, u32 slot)
{
    if (baseline->stack[slot].where == AS_CONSTANT)
        baseline_register(baseline, slot);
    return place_of(baseline, slot);
}

Register baseline_result(Baseline *baseline, u32 slot)
{
    Register result = claim_register(baseline, slot);
    baseline->stack[slot] = (StackValue){.where = IN_ITS_REGISTER};
    return result;
}

void baseline_detach_local(Baseline *baseline, u32 local)
{
    for (u32 slot = 0; slot < baseline->top; slot++)
        if (baseline->stack[slot].where == AS_LOCAL && baseline->stack[slot].bits == local)
            baseline_register(baseline, slot);
}

void baseline_shuffle(Baseline *baseline, const Shuffle *shuffle)
{
    static const Register scratch[] = {RAX, RDX, R10, R11};
    u32 first = baseline->top - shuffle->pops;
    StackValue popped[COUNT_OF(scratch)] = {0};
    for (u32 slot = 0; slot < shuffle->pops; slot++) {
        popped[slot] = baseline->stack[first + slot];
        if (popped[slot].where <= IN_ITS_REGISTER)
            baseline_load(baseline, scratch[slot], first + slot);
    }
    for (u32 slot = 0; slot < shuffle->count; slot++) {
        u32 from = shuffle->from[slot];
        if (from == slot)
            continue;
        if (popped[from].where <= IN_ITS_REGISTER) {
            emit_move(&baseline->as, W64, baseline_result(baseline, first + slot), reg(scratch[from]));
            baseline->stack[first + slot].not_null = popped[from].not_null;
        } else {
            baseline->stack[first + slot] = popped[from];
        }
    }
}
