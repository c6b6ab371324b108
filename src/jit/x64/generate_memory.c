/* generate_memory.c: the code of the optimiser's accesses, allocations and monitors.
 *
 * x86-64 keeps every order but that of a store and a later load, so only volatile stores and full fences
 * need anything of the processor. */
#include "jit/x64/emitter.h"

/* `base` and `index` are inputs of the current node, which is the access or has folded it in. */
static Operand address_of(Emitter *emitter, const Node *access, u32 base_input, u32 index_input,
                          Register temporary)
{
    Assembler *as = emitter->as;
    const Node *base_value = emitter->node->inputs[base_input];
    Register base = base_value->op == IR_THREAD ? THREAD_REGISTER : input_register(emitter, base_input);
    bool is_fixed = input_is_immediate(emitter, index_input);
    i64 offset =
        access->value + (is_fixed ? emitter->node->inputs[index_input]->value * (1 << access->shift) : 0);
    if (emitter->node->checks_null)
        add_fault_site(emitter);
    if (base_value->kind == KIND_REF) {
        if (is_fixed && !access->nullable_base)
            return object_field(base, offset);
        emit_lea(as, W64, temporary, object_field(base, 0));
        if (access->nullable_base) {
            emit_test(as, W32, reg(base), base);
            emit_op(as, W64, 0x0F40 | CC_EQUAL, temporary, reg(base)); /* cmov */
        }
        base = temporary;
    }
    return is_fixed ? mem(base, offset)
                    : mem_indexed(base, input_register(emitter, index_input), access->shift, offset);
}

Operand second_operand(Emitter *emitter)
{
    const Node *node = emitter->node;
    return node->memory ? address_of(emitter, node->memory, 1, node->input_count - 1u, RAX)
                        : input_operand(emitter, 1);
}

static void generate_dirtying(Emitter *emitter, Stub *stub)
{
    emit_dirty_card(emitter->as);
    emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
}

static void generate_barrier(Emitter *emitter, Operand address)
{
    if (!emitter->node->needs_barrier)
        return;
    Stub *stub = add_stub(emitter, generate_dirtying);
    if (emitter->node->field)
        emit_field_barrier(emitter->as, input_register(emitter, 0), &stub->entry);
    else
        emit_element_barrier(emitter->as, address, &stub->entry);
    emit_bind(emitter->as, &stub->resume);
}

static void generate_load(Emitter *emitter)
{
    const Node *node = emitter->node;
    Operand address = address_of(emitter, node, 0, 1, RAX);
    if (kind_is_floating(node->kind))
        emit_vex(emitter->as, 0, scalar_opcode(node->kind, 0x10), result_register(emitter), NO_SOURCE,
                 address);
    else
        emit_load(emitter->as, node->type, result_register(emitter), address);
}

static void generate_store(Emitter *emitter)
{
    const Node *node = emitter->node;
    Operand address = address_of(emitter, node, 0, 1, RAX);
    Kind kind = node->inputs[2]->kind;
    if (input_is_immediate(emitter, 2))
        emit_store_immediate(emitter->as, type_width(node->type), address, input_immediate(emitter, 2));
    else if (kind_is_floating(kind))
        emit_vex(emitter->as, 0, scalar_opcode(kind, 0x11), input_register(emitter, 2), NO_SOURCE, address);
    else
        emit_store(emitter->as, type_width(node->type), address, input_register(emitter, 2));
    generate_barrier(emitter, address);
}

/* A volatile store is an exchange whose result is not wanted. */
static void generate_atomic(Emitter *emitter)
{
    enum { LOCK = 0xF0 };
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Width width = type_width(node->type);
    Operand address = address_of(emitter, node, 0, 1, R11);
    move_input(emitter, RAX, 2);
    if (node->op == IR_STORE || node->op == IR_GET_AND_SET) {
        emit_op(as, width, 0x86 | (width != W8), RAX, address); /* xchg */
    } else if (node->op == IR_GET_AND_ADD) {
        emit_u8(as, LOCK);
        emit_op(as, width, 0x0FC0 | (width != W8), RAX, address); /* xadd */
    } else {
        emit_u8(as, LOCK);
        emit_op(as, width, 0x0FB0 | (width != W8), input_register(emitter, 3), address); /* cmpxchg */
    }
    if (node->op == IR_COMPARE_AND_SET)
        emit_set(as, CC_EQUAL, RAX);
    if (node->op != IR_STORE)
        emit_load(as, node->op == IR_COMPARE_AND_SET ? TYPE_BOOLEAN : node->type, result_register(emitter),
                  reg(RAX));
    generate_barrier(emitter, address);
}

static Operand element_at(Emitter *emitter, u32 array_input, Register temporary)
{
    u32 shift = emitter->node->shift;
    emit_lea(emitter->as, W64, temporary, object_field(input_register(emitter, array_input), 0));
    return mem_indexed(temporary, input_register(emitter, array_input + 1), shift, array_base_offset(shift));
}

/* One load and one store under a mask, in a register that SSE code cannot see. */
static void generate_copy(Emitter *emitter)
{
    enum { ZMM16 = 16 };
    Assembler *as = emitter->as;
    u32 shift = emitter->node->shift;
    move_input(emitter, R10, 4);
    generate_mask(emitter, R10);
    generate_masked_move(emitter, target_short_copy_bytes(), shift, true, ZMM16, element_at(emitter, 0, RAX));
    Operand target = element_at(emitter, 2, RAX);
    generate_masked_move(emitter, target_short_copy_bytes(), shift, false, ZMM16, target);
    if (emitter->node->alias != TYPE_OBJECT)
        return;
    /* With a count of zero, the last element is the one before the first: perhaps the length. */
    emit_lea(as, W64, RAX, target);
    emit_lea(as, W64, R10, mem_indexed(RAX, R10, shift, -1));
    emit_element_barrier(as, mem(RAX, 0), NULL);
    emit_element_barrier(as, mem(R10, 0), NULL);
}

void generate_access(Emitter *emitter)
{
    const Node *node = emitter->node;
    if (node->lanes)
        generate_vector_access(emitter, address_of(emitter, node, 0, 1, RAX));
    else if (node->op == IR_COPY)
        generate_copy(emitter);
    else if (node->op == IR_LOAD)
        generate_load(emitter);
    else if (node->op == IR_STORE && node->order != UNSAFE_VOLATILE)
        generate_store(emitter);
    else if (node->op != IR_FENCE)
        generate_atomic(emitter);
    else if (node->order == UNSAFE_VOLATILE)
        emit_fence(emitter->as);
}

static void generate_slow_allocation(Emitter *emitter, Stub *stub)
{
    const Node *node = emitter->node;
    const Class *cls = node->op == IR_BOX ? node->layout->cls : node->cls;
    emit_store_immediate(emitter->as, W64, thread_argument(0), (i32)low_pointer(cls));
    if (node->op == IR_NEW_ARRAY)
        store_input(emitter, thread_argument(1), 0);
    call_gate(emitter, runtime_gates.call_saving[node->op == IR_NEW_ARRAY ? RUNTIME_NEW_ARRAY : RUNTIME_NEW]);
    move_result(emitter, RAX);
    emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
}

void generate_allocation(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Node *node = emitter->node;
    Register result = result_register(emitter);
    Stub *stub = add_stub(emitter, generate_slow_allocation);
    if (node->op == IR_NEW)
        emit_new(as, result, node->cls, &stub->entry);
    else if (input_is_immediate(emitter, 0))
        emit_new_array_of_length(as, result, node->cls, input_immediate(emitter, 0), &stub->entry);
    else
        emit_new_array(as, result, node->cls, input_register(emitter, 0), &stub->entry);
    emit_bind(as, &stub->resume);
}

void generate_box(Emitter *emitter)
{
    Assembler *as = emitter->as;
    const Layout *layout = emitter->node->layout;
    Register result = result_register(emitter), value = input_register(emitter, 0);
    Width width = kind_width(emitter->node->inputs[0]->kind);
    Label uncached = {0}, done = {0};
    emit_lea(as, width, R10, mem(value, -(layout->length + 1)));
    emit_alu_immediate(as, ALU_CMP, width, reg(R10), input_immediate(emitter, 2));
    emit_jump_short(as, CC_ABOVE_EQUAL, &uncached);
    move_input(emitter, RAX, 1);
    emit_lea(as, W64, RAX, object_field(RAX, 0));
    emit_move(as, W32, result, mem_indexed(RAX, R10, 2, array_base_offset(2)));
    emit_jump_short(as, CC_ALWAYS, &done);

    emit_bind(as, &uncached);
    Stub *stub = add_stub(emitter, generate_slow_allocation);
    emit_new(as, result, layout->cls, &stub->entry);
    emit_bind(as, &stub->resume);
    emit_store(as, type_width(layout->types[1]), object_field(result, layout->offsets[1]), value);
    emit_bind(as, &done);
}

static void generate_slow_enter(Emitter *emitter, Stub *stub)
{
    store_input(emitter, thread_argument(0), 0);
    call_gate(emitter, runtime_gates.call_saving[RUNTIME_MONITOR_ENTER]);
    emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
}

static void generate_slow_exit(Emitter *emitter, Stub *stub)
{
    move_input(emitter, R10, 0);
    emit_call_address(emitter->as, runtime_gates.monitor_exit);
    if (!emitter->node->state) {
        emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
        return;
    }
    emit_test(emitter->as, W32, reg(RAX), RAX);
    emit_jump(emitter->as, CC_NOT_EQUAL, &stub->resume);
    call_gate(emitter, runtime_gates.trap);
}

static void generate_wake(Emitter *emitter, Stub *stub)
{
    move_input(emitter, R10, 0);
    emit_call_address(emitter->as, runtime_gates.monitor_wake);
    emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
}

void generate_monitor(Emitter *emitter)
{
    Assembler *as = emitter->as;
    bool enters = emitter->node->op == IR_MONITOR_ENTER;
    Stub *slow = add_stub(emitter, enters ? generate_slow_enter : generate_slow_exit);
    if (enters) {
        emit_monitor_enter(as, input_register(emitter, 0), &slow->entry);
    } else {
        Stub *contended = add_stub(emitter, generate_wake);
        emit_monitor_exit(as, input_register(emitter, 0), &slow->entry, &contended->entry);
        emit_bind(as, &contended->resume);
    }
    emit_bind(as, &slow->resume);
}
