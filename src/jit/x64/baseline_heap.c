/* baseline_heap.c: baseline code for fields, arrays, allocation, type tests and monitors. */
#include "jit/x64/baseline.h"

static void store_value(Baseline *baseline, BasicType type, Operand to, u32 slot)
{
    Register value = baseline_register(baseline, slot);
    if (type == TYPE_BOOLEAN)
        emit_alu_immediate(&baseline->as, ALU_AND, W32, reg(value), 1);
    emit_store(&baseline->as, type_width(type), to, value);
}

static Register static_holder(Baseline *baseline, const Field *field)
{
    emit_move(&baseline->as, W32, RAX, mem_absolute(&field->holder->mirror));
    return RAX;
}

static void get_field(Baseline *baseline, bool is_static)
{
    const Field *field = insn_pointer(baseline->insn);
    u32 slot = baseline->top - !is_static;
    Register object = is_static ? static_holder(baseline, field) : baseline_object(baseline, slot);
    emit_load(&baseline->as, field->type, baseline_result(baseline, slot),
              object_field(object, field->offset));
}

static void put_field(Baseline *baseline, bool is_static)
{
    const Field *field = insn_pointer(baseline->insn);
    u32 slot = baseline->top - type_facts[field->type].slots;
    bool needs_barrier = field->type == TYPE_OBJECT && baseline->stack[slot].where != AS_CONSTANT;
    Register object = is_static ? static_holder(baseline, field) : baseline_object(baseline, slot - 1);
    store_value(baseline, field->type, object_field(object, field->offset), slot);
    if (needs_barrier)
        emit_field_barrier(&baseline->as, object, NULL);
    if (field->access & ACC_VOLATILE)
        emit_fence(&baseline->as);
}

/* The array is in `slot`, and the index above it. The address uses rdx. */
static Operand checked_element(Baseline *baseline, BasicType type, u32 slot)
{
    Register array = baseline_object(baseline, slot), index = baseline_register(baseline, slot + 1);
    Operand length = object_field(array, ARRAY_LENGTH_OFFSET);
    Detour *outside =
        baseline_detour(baseline, runtime_gates.call_with_pair[RUNTIME_THROW_ARRAY_INDEX], PAUSE_THROWING);
    outside->arguments[0] = operand_argument(reg(index));
    outside->arguments[1] = operand_argument(length);
    emit_alu(&baseline->as, ALU_CMP, W32, index, length);
    emit_jump(&baseline->as, CC_ABOVE_EQUAL, &outside->start);
    emit_lea(&baseline->as, W64, RDX, object_field(array, 0));
    return mem_indexed(RDX, index, type_facts[type].shift, array_base_offset(type_facts[type].shift));
}

/* Loads the class into r10 and profiles it, or goes to `null`, which is near. */
static void load_class_or_skip(Baseline *baseline, Register value, Label *null)
{
    Assembler *as = &baseline->as;
    emit_test(as, W32, reg(value), value);
    if (baseline->profile) {
        Label not_null = {0};
        emit_jump_short(as, CC_NOT_EQUAL, &not_null);
        baseline_count(baseline, &type_profile(baseline->profile, baseline->index)->nulls);
        emit_jump_short(as, CC_ALWAYS, null);
        emit_bind(as, &not_null);
    } else {
        emit_jump_short(as, CC_EQUAL, null);
    }
    emit_move(as, W32, R10, object_class(value));
    baseline_profile_type(baseline);
}

static void check_array_store(Baseline *baseline, Register array, Register value)
{
    Assembler *as = &baseline->as;
    Label allowed = {0};
    load_class_or_skip(baseline, value, &allowed);
    emit_move(as, W32, R11, object_class(array));
    emit_move(as, W32, R11, mem(R11, offsetof(Class, component)));
    emit_call_address(as, runtime_gates.is_subtype);
    emit_test(as, W32, reg(RAX), RAX);
    Detour *refused =
        baseline_detour(baseline, runtime_gates.call_with_pair[RUNTIME_THROW_ARRAY_STORE], PAUSE_THROWING);
    emit_jump(as, CC_EQUAL, &refused->start);
    emit_bind(as, &allowed);
}

static void store_element(Baseline *baseline, BasicType type)
{
    Assembler *as = &baseline->as;
    u32 slot = baseline->top - type_facts[type].slots;
    Register value = baseline_register(baseline, slot);
    Operand element = checked_element(baseline, type, slot - 2);
    Register array = baseline_register(baseline, slot - 2);
    if (type == TYPE_OBJECT) {
        check_array_store(baseline, array, value);
    } else if (type == TYPE_BYTE) {
        Label bytes = {0};
        emit_alu_immediate(as, ALU_CMP, W32, object_class(array),
                           (i32)low_pointer(array_classes[TYPE_BOOLEAN]));
        emit_jump_short(as, CC_NOT_EQUAL, &bytes);
        emit_alu_immediate(as, ALU_AND, W32, reg(value), 1);
        emit_bind(as, &bytes);
    }
    store_value(baseline, type, element, slot);
    if (type == TYPE_OBJECT)
        emit_element_barrier(as, element, NULL);
}

static void check_cast(Baseline *baseline)
{
    Label done = {0};
    load_class_or_skip(baseline, baseline_register(baseline, baseline->top - 1), &done);
    emit_subtype_test(&baseline->as, insn_pointer(baseline->insn));
    Detour *refused =
        baseline_detour(baseline, runtime_gates.call_with_pair[RUNTIME_THROW_CLASS_CAST], PAUSE_THROWING);
    refused->arguments[1] = constant_argument(baseline->insn.operand);
    emit_jump(&baseline->as, CC_NOT_EQUAL, &refused->start);
    emit_bind(&baseline->as, &done);
}

static void instance_of(Baseline *baseline)
{
    Label done = {0};
    Register value = baseline_register(baseline, baseline->top - 1);
    load_class_or_skip(baseline, value, &done);
    emit_subtype_test(&baseline->as, insn_pointer(baseline->insn));
    emit_move_immediate(&baseline->as, baseline_result(baseline, baseline->top - 1), 0);
    emit_set(&baseline->as, CC_EQUAL, value);
    emit_bind(&baseline->as, &done);
}

static void yield_new_object(Baseline *baseline, u32 slot)
{
    emit_move(&baseline->as, W32, baseline_result(baseline, slot), reg(RAX));
    baseline->stack[slot].not_null = true;
}

static void allocate_object(Baseline *baseline, bool is_array)
{
    u32 slot = baseline->top - is_array;
    baseline_flush(baseline, slot);
    Detour *slow = baseline_detour(
        baseline, runtime_gates.call_with_pair[is_array ? RUNTIME_NEW_ARRAY : RUNTIME_NEW], PAUSE_IN_CALL);
    slow->arguments[0] = constant_argument(baseline->insn.operand);
    if (is_array) {
        Register length = baseline_register(baseline, slot);
        slow->arguments[1] = operand_argument(reg(length));
        emit_new_array(&baseline->as, RAX, insn_pointer(baseline->insn), length, &slow->start);
    } else {
        emit_new(&baseline->as, RAX, insn_pointer(baseline->insn), &slow->start);
    }
    emit_bind(&baseline->as, &slow->back);
    yield_new_object(baseline, slot);
}

static void allocate_multi_array(Baseline *baseline)
{
    u32 dimensions = baseline->insn.aux, first = baseline->top - dimensions;
    if (2 + dimensions > MAX_ARGUMENT_SLOTS) {
        baseline_exit(baseline);
        return;
    }
    baseline_flush(baseline, first);
    for (u32 dimension = 0; dimension < dimensions; dimension++)
        baseline_store(baseline, thread_argument(2 + dimension), first + dimension);
    emit_move_immediate(&baseline->as, R10, baseline->insn.operand);
    emit_move_immediate(&baseline->as, R11, dimensions);
    emit_call_address(&baseline->as, runtime_gates.call_with_pair[RUNTIME_NEW_MULTI_ARRAY]);
    baseline_site(baseline, PAUSE_IN_CALL);
    yield_new_object(baseline, first);
}

/* For an instruction that pops an object, and may pass it to the runtime. */
static Detour *detour_with_object(Baseline *baseline, RuntimeCall call, Register *object)
{
    baseline_flush(baseline, baseline->top - 1);
    *object = baseline_object(baseline, baseline->top - 1);
    Detour *detour = baseline_detour(baseline, runtime_gates.call_with_pair[call], PAUSE_IN_CALL);
    detour->arguments[0] = operand_argument(reg(*object));
    return detour;
}

static void enter_monitor(Baseline *baseline)
{
    Register object;
    Detour *slow = detour_with_object(baseline, RUNTIME_MONITOR_ENTER, &object);
    emit_monitor_enter(&baseline->as, object, &slow->start);
    emit_bind(&baseline->as, &slow->back);
}

static void exit_monitor(Baseline *baseline)
{
    Register object = baseline_object(baseline, baseline->top - 1);
    Detour *not_held =
        baseline_detour(baseline, runtime_gates.call[RUNTIME_THROW_MONITOR_STATE], PAUSE_THROWING);
    Detour *slow = baseline_detour(baseline, runtime_gates.monitor_exit, PAUSE_BEFORE);
    Detour *contended = baseline_detour(baseline, runtime_gates.monitor_wake, PAUSE_BEFORE);
    slow->leaf = contended->leaf = true;
    slow->arguments[0] = contended->arguments[0] = operand_argument(reg(object));
    slow->on_zero = not_held;
    emit_monitor_exit(&baseline->as, object, &slow->start, &contended->start);
    emit_bind(&baseline->as, &slow->back);
    emit_bind(&baseline->as, &contended->back);
}

static void initialize_object(Baseline *baseline)
{
    Register object;
    Detour *finalizable = detour_with_object(baseline, RUNTIME_REGISTER_FINALIZER, &object);
    emit_move(&baseline->as, W32, RAX, object_class(object));
    emit_alu_immediate(&baseline->as, ALU_CMP, W8, mem(RAX, offsetof(Class, has_finalizer)), 0);
    emit_jump(&baseline->as, CC_NOT_EQUAL, &finalizable->start);
    emit_bind(&baseline->as, &finalizable->back);
}

bool baseline_heap_access(Baseline *baseline)
{
    static const BasicType elements[] = {TYPE_INT,    TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE,
                                         TYPE_OBJECT, TYPE_BYTE, TYPE_CHAR,  TYPE_SHORT};
    Op op = baseline->insn.op;
    u32 top = baseline->top;
    switch ((int)op) {
    case OP_IALOAD ... OP_SALOAD: {
        Operand element = checked_element(baseline, elements[op - OP_IALOAD], top - 2);
        emit_load(&baseline->as, elements[op - OP_IALOAD], baseline_result(baseline, top - 2), element);
        break;
    }
    case OP_IASTORE ... OP_SASTORE: store_element(baseline, elements[op - OP_IASTORE]); break;
    case OP_ARRAYLENGTH: {
        Operand length = object_field(baseline_object(baseline, top - 1), ARRAY_LENGTH_OFFSET);
        emit_move(&baseline->as, W32, baseline_result(baseline, top - 1), length);
        break;
    }
    case OP_GET_FIELD:
    case OP_GET_STATIC: get_field(baseline, op == OP_GET_STATIC); break;
    case OP_PUT_FIELD:
    case OP_PUT_STATIC: put_field(baseline, op == OP_PUT_STATIC); break;
    case OP_NEW:
    case OP_NEW_ARRAY: allocate_object(baseline, op == OP_NEW_ARRAY); break;
    case OP_NEW_MULTI_ARRAY: allocate_multi_array(baseline); break;
    case OP_CHECKCAST: check_cast(baseline); break;
    case OP_INSTANCEOF: instance_of(baseline); break;
    case OP_MONITORENTER: enter_monitor(baseline); break;
    case OP_MONITOREXIT: exit_monitor(baseline); break;
    case OP_OBJECT_INIT: initialize_object(baseline); break;
    default: return false;
    }
    return true;
}
