/* baseline_call.c: baseline code for calls. Each finds its Method in rax, then passes the arguments. */
#include "interp/continuation.h"
#include "jit/x64/baseline.h"

static u32 first_argument(const Baseline *baseline)
{
    return baseline->top - baseline->insn.aux;
}

static void yield_result(Baseline *baseline, u32 slot)
{
    if (baseline->code->origins[baseline->index].result != TYPE_VOID)
        emit_move(&baseline->as, W64, baseline_result(baseline, slot), reg(RAX));
}

static void call_method(Baseline *baseline, u32 argument_count)
{
    u32 first = first_argument(baseline);
    /* Moving arguments down, lowest first, overwrites none; unless their registers wrap around. */
    baseline_flush(baseline, first + argument_count > ARGUMENT_REGISTER_COUNT ? baseline->top : first);
    for (u32 argument = 0; argument < argument_count; argument++) {
        if (argument < ARGUMENT_REGISTER_COUNT)
            baseline_load(baseline, argument_registers[argument], first + argument);
        else
            baseline_store(baseline, thread_argument(argument), first + argument);
    }
    emit_call_method(&baseline->as);
    baseline_site(baseline, PAUSE_IN_CALL);
    baseline->top = first;
    yield_result(baseline, first);
}

static void call_constant(Baseline *baseline, const Method *method)
{
    emit_move_immediate(&baseline->as, RAX, low_pointer(method));
    call_method(baseline, method->argument_slots);
}

static void load_receiver_class(Baseline *baseline)
{
    emit_move(&baseline->as, W32, R10, object_class(baseline_object(baseline, first_argument(baseline))));
}

static void check_receiver(Baseline *baseline)
{
    if (!baseline->stack[first_argument(baseline)].not_null)
        baseline_object(baseline, first_argument(baseline));
}

/* The receiver's class is in r10. */
static void call_virtual(Baseline *baseline, const Method *method)
{
    emit_move(&baseline->as, W32, RAX,
              mem(R10, (i64)(offsetof(Class, vtable) + method->vtable_index * sizeof(LowPointer))));
    call_method(baseline, method->argument_slots);
}

static void call_interface(Baseline *baseline, const Method *method)
{
    load_receiver_class(baseline);
    baseline_profile_type(baseline);
    baseline_flush(baseline, baseline->top);
    Detour *miss = baseline_detour(baseline, runtime_gates.select, PAUSE_BEFORE);
    miss->arguments[1] = constant_argument(low_pointer(method));
    emit_interface_lookup(&baseline->as, method, &miss->start);
    emit_bind(&baseline->as, &miss->back);
    call_method(baseline, method->argument_slots);
}

static void call_checked(Baseline *baseline, const Call *call)
{
    load_receiver_class(baseline);
    baseline_profile_type(baseline);
    emit_subtype_test(&baseline->as, call->receiver_check);
    Detour *refused = baseline_detour(baseline, runtime_gates.call_with_pair[RUNTIME_THROW_NOT_IMPLEMENTED],
                                      PAUSE_THROWING);
    refused->arguments[1] = constant_argument(low_pointer(call->receiver_check));
    emit_jump(&baseline->as, CC_NOT_EQUAL, &refused->start);
    if (call->kind == CALL_VIRTUAL)
        call_virtual(baseline, call->method);
    else
        call_constant(baseline, call->method);
}

static void call_linked(Baseline *baseline, const Linkage *linkage)
{
    if (linkage->adapter->argument_slots > baseline->insn.aux) {
        emit_move(&baseline->as, W32, baseline_result(baseline, baseline->top),
                  mem_absolute(&linkage->appendix));
        baseline->top++;
        baseline->insn.aux++;
    }
    call_constant(baseline, linkage->adapter);
}

/* From the MemberName in `member` to its Method. */
static void load_member_method(Assembler *as, Register to, Register member)
{
    emit_move(as, W32, to, object_field(member, offsets.MemberName_method));
    emit_move(as, W32, to, object_field(to, offsets.ResolvedMethodName_vm_method));
}

static void call_polymorphic(Baseline *baseline, const Method *method)
{
    Assembler *as = &baseline->as;
    Polymorphic kind = method->polymorphic;
    /* Until these classes are loaded there is nothing to call, and no offset to compile. */
    if (!offsets.LambdaForm_vmentry || !offsets.ResolvedMethodName_vm_method) {
        baseline_exit(baseline);
        return;
    }
    if (kind == POLYMORPHIC_INVOKE_BASIC) {
        emit_move(
            as, W32, RAX,
            object_field(baseline_object(baseline, first_argument(baseline)), offsets.MethodHandle_form));
        emit_move(as, W32, RAX, object_field(RAX, offsets.LambdaForm_vmentry));
        load_member_method(as, RAX, RAX);
        call_method(baseline, method->argument_slots);
        return;
    }

    if (kind != POLYMORPHIC_LINK_TO_STATIC)
        load_receiver_class(baseline);
    baseline_load(baseline, RDX, baseline->top - 1);
    load_member_method(as, kind == POLYMORPHIC_LINK_TO_INTERFACE ? R11 : RAX, RDX);
    if (kind == POLYMORPHIC_LINK_TO_INTERFACE) {
        baseline_flush(baseline, baseline->top);
        emit_call_address(as, runtime_gates.select);
        baseline_site(baseline, PAUSE_BEFORE);
    } else if (kind == POLYMORPHIC_LINK_TO_VIRTUAL) {
        Label direct = {0};
        emit_move(as, W32, RDX, object_field(RDX, offsets.MemberName_vm_index));
        emit_test(as, W32, reg(RDX), RDX);
        emit_jump_short(as, CC_SIGN, &direct);
        emit_move(as, W32, RAX, mem_indexed(R10, RDX, 2, offsetof(Class, vtable)));
        emit_bind(as, &direct);
    }
    call_method(baseline, method->argument_slots - 1);
}

static void call_body(Baseline *baseline)
{
    Assembler *as = &baseline->as;
    const Builtin *builtin = baseline->code->builtin;
    baseline_flush(baseline, baseline->top);
    if (builtin && builtin->kind == BUILTIN_LEAF) {
        emit_move(as, W64, RDI, reg(THREAD_REGISTER));
        emit_lea(as, W64, RSI, baseline_local(baseline, 0));
        emit_call_leaf(as, (const void *)builtin->function);
    } else {
        emit_move_immediate(as, R10, low_pointer(baseline->code));
        emit_call_address(as, runtime_gates.call_with_pair[RUNTIME_CALL_BODY]);
        baseline_site(baseline, PAUSE_IN_CALL);
    }
    yield_result(baseline, baseline->top);
}

bool baseline_call(Baseline *baseline)
{
    const void *operand = insn_pointer(baseline->insn);
    switch (baseline->insn.op) {
    case OP_INVOKE_DIRECT: check_receiver(baseline); FALLTHROUGH;
    case OP_INVOKE_STATIC: call_constant(baseline, operand); break;
    case OP_INVOKE_VIRTUAL:
        load_receiver_class(baseline);
        baseline_profile_type(baseline);
        call_virtual(baseline, operand);
        break;
    case OP_INVOKE_INTERFACE: call_interface(baseline, operand); break;
    case OP_INVOKE_CHECKED: call_checked(baseline, operand); break;
    case OP_INVOKE_HANDLE: check_receiver(baseline); FALLTHROUGH;
    case OP_INVOKE_DYNAMIC: call_linked(baseline, operand); break;
    case OP_INVOKE_POLYMORPHIC: call_polymorphic(baseline, operand); break;
    case OP_CALL_BUILTIN:
    case OP_CALL_NATIVE: call_body(baseline); break;
    case OP_EXIT_CONTINUATION:
        baseline_flush(baseline, baseline->top);
        emit_move(&baseline->as, W64, RDI, reg(THREAD_REGISTER));
        emit_call_leaf(&baseline->as, (const void *)continuation_exit);
        break;
    default: return false;
    }
    return true;
}
