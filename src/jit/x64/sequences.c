#include "jit/x64/sequences.h"

#include "base/os.h"
#include "heap/region.h"

void emit_poll(Assembler *as, Label *slow)
{
    emit_alu(as, ALU_CMP, W64, RSP, THREAD_FIELD(poll));
    emit_jump(as, CC_BELOW, slow);
}

static Operand frame_link(u32 slots)
{
    return mem(RSP, (slots - 1) * (i64)sizeof(Slot));
}

void emit_frame_entry(Assembler *as, u32 slots)
{
    if (slots)
        emit_alu_immediate(as, ALU_SUB, W64, reg(RSP), (i32)(slots * sizeof(Slot)));
    if (options.PreserveFramePointer) {
        emit_store(as, W64, frame_link(slots), RBP);
        emit_lea(as, W64, RBP, frame_link(slots));
    }
}

void emit_frame_exit(Assembler *as, u32 slots)
{
    if (options.PreserveFramePointer)
        emit_move(as, W64, RBP, frame_link(slots));
    if (slots)
        emit_alu_immediate(as, ALU_ADD, W64, reg(RSP), (i32)(slots * sizeof(Slot)));
}

void emit_call_method(Assembler *as)
{
    emit_move(as, W32, R10, mem(RAX, offsetof(Method, entry)));
    emit_call_indirect(as, reg(R10));
}

void emit_call_leaf(Assembler *as, const void *function)
{
    emit_move_immediate(as, RAX, (uintptr_t)function);
    emit_store(as, W64, THREAD_FIELD(leaf_sp), RSP);
    emit_move(as, W64, RSP, THREAD_FIELD(c_sp));
    emit_call_indirect(as, reg(RAX));
    emit_move(as, W64, RSP, THREAD_FIELD(leaf_sp));
}

/* rax is the card's number. */
static Operand card(void)
{
    return mem_indexed(HEAP_REGISTER, RAX, 0, -(i64)CARD_TABLE_SIZE);
}

void emit_dirty_card(Assembler *as)
{
    emit_store_immediate(as, W8, card(), CARD_DIRTY);
}

static void emit_check_card(Assembler *as, Label *clean)
{
    Label done = {0};
    emit_alu_immediate(as, ALU_CMP, W8, card(), CARD_DIRTY);
    if (clean) {
        emit_jump(as, CC_NOT_EQUAL, clean);
        return;
    }
    emit_jump_short(as, CC_EQUAL, &done);
    emit_dirty_card(as);
    emit_bind(as, &done);
}

void emit_field_barrier(Assembler *as, Register object, Label *clean)
{
    if (object != RAX)
        emit_move(as, W32, RAX, reg(object));
    emit_shift_immediate(as, SHIFT_SHR, W32, reg(RAX), CARD_SHIFT - REF_SHIFT);
    emit_check_card(as, clean);
}

void emit_element_barrier(Assembler *as, Operand element, Label *clean)
{
    emit_lea(as, W64, RAX, element);
    emit_alu(as, ALU_SUB, W64, RAX, reg(HEAP_REGISTER));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(RAX), CARD_SHIFT);
    emit_check_card(as, clean);
}

/* `result` is the buffer's top, r10 what it would become, and the flags compare that with its end. */
static void emit_claim(Assembler *as, Register result, const Class *cls, Label *slow)
{
    emit_jump(as, CC_ABOVE, slow);
    emit_store(as, W32, THREAD_FIELD(tlab.top), R10);
    emit_store_immediate(as, W32, object_class(result), (i32)low_pointer(cls));
}

/* Only one region lies between the highest buffer and the end of all Refs, so a large size could wrap. */
static void emit_new_of_size(Assembler *as, Register result, const Class *cls, size_t size, Label *slow)
{
    if (size >= LARGE_OBJECT_SIZE) {
        emit_jump(as, CC_ALWAYS, slow);
        return;
    }
    emit_move(as, W32, result, THREAD_FIELD(tlab.top));
    emit_lea(as, W32, R10, mem(result, (i64)(size >> REF_SHIFT)));
    emit_alu(as, ALU_CMP, W32, R10, THREAD_FIELD(tlab.end));
    emit_claim(as, result, cls, slow);
}

void emit_new(Assembler *as, Register result, const Class *cls, Label *slow)
{
    emit_new_of_size(as, result, cls, cls->instance_size, slow);
}

void emit_new_array_of_length(Assembler *as, Register result, const Class *cls, i32 length, Label *slow)
{
    emit_new_of_size(as, result, cls, array_size(cls, length), slow);
    emit_store_immediate(as, W32, object_field(result, ARRAY_LENGTH_OFFSET), length);
}

/* A negative length counts as a huge one, which no buffer holds. */
void emit_new_array(Assembler *as, Register result, const Class *cls, Register length, Label *slow)
{
    emit_lea(as, W64, R10,
             mem_indexed(NO_REGISTER, length, cls->element_shift, cls->instance_size + OBJECT_ALIGNMENT - 1));
    emit_shift_immediate(as, SHIFT_SHR, W64, reg(R10), REF_SHIFT);
    emit_move(as, W32, result, THREAD_FIELD(tlab.top));
    emit_move(as, W32, R11, THREAD_FIELD(tlab.end));
    emit_alu(as, ALU_ADD, W64, R10, reg(result));
    emit_alu(as, ALU_CMP, W64, R10, reg(R11));
    emit_claim(as, result, cls, slow);
    emit_store(as, W32, object_field(result, ARRAY_LENGTH_OFFSET), length);
}

void emit_monitor_enter(Assembler *as, Register object, Label *slow)
{
    Operand lock = object_field(object, offsetof(Object, lock));
    emit_move(as, W64, R10, THREAD_FIELD(lock_top));
    emit_alu(as, ALU_CMP, W64, R10, THREAD_FIELD(lock_end));
    emit_jump(as, CC_ABOVE_EQUAL, slow);
    emit_alu_immediate(as, ALU_CMP, W8, lock, 0);
    emit_jump(as, CC_NOT_EQUAL, slow);
    emit_move_immediate(as, RAX, 1);
    emit_op(as, W8, 0x86, RAX, lock); /* xchg */
    emit_test(as, W8, reg(RAX), RAX);
    emit_jump(as, CC_NOT_EQUAL, slow);
    emit_store(as, W64, mem(R10, 0), object);
    emit_alu_immediate(as, ALU_ADD, W64, reg(R10), sizeof(LockRecord));
    emit_store(as, W64, THREAD_FIELD(lock_top), R10);
}

void emit_monitor_exit(Assembler *as, Register object, Label *slow, Label *contended)
{
    emit_move(as, W64, RAX, THREAD_FIELD(lock_top));
    emit_alu_immediate(as, ALU_SUB, W64, reg(RAX), sizeof(LockRecord));
    emit_alu(as, ALU_CMP, W64, object, mem(RAX, 0));
    emit_jump(as, CC_NOT_EQUAL, slow);
    emit_store(as, W64, THREAD_FIELD(lock_top), RAX);
    emit_store_immediate(as, W8, object_field(object, offsetof(Object, lock)), 0);
    if (!os_fences_are_asymmetric)
        emit_fence(as);
    emit_test_immediate(as, W8, object_field(object, offsetof(Object, flags)), FLAG_CONTENDED);
    emit_jump(as, CC_NOT_EQUAL, contended);
}

/* Leaves the key's home entry in rax. See Note [Lookup cache]. */
static void emit_lookup_home(Assembler *as, const void *key)
{
    emit_move(as, W32, RAX, mem(R10, offsetof(Class, lookup_mask)));
    emit_alu_immediate(as, ALU_AND, W32, reg(RAX), (i32)lookup_hash(low_pointer(key)));
    emit_alu(as, ALU_ADD, W32, RAX, mem(R10, offsetof(Class, lookup)));
}

void emit_subtype_test(Assembler *as, const Class *super)
{
    i32 key = (i32)low_pointer(super);
    if (super->access & ACC_FINAL && !class_is_array(super)) {
        emit_alu_immediate(as, ALU_CMP, W32, reg(R10), key);
    } else if (super->depth != NOT_IN_DISPLAY) {
        emit_alu_immediate(as, ALU_CMP, W32,
                           mem(R10, (i64)(offsetof(Class, display) + super->depth * sizeof(LowPointer))),
                           key);
    } else {
        Label done = {0};
        emit_lookup_home(as, super);
        emit_move_immediate(as, R11, (LookupEntry){.key = (u32)key, .answer = 1}.bits);
        emit_alu(as, ALU_CMP, W64, R11, mem(RAX, 0));
        emit_jump_short(as, CC_EQUAL, &done);
        emit_move(as, W32, R11, reg(R11));
        emit_call_address(as, runtime_gates.is_subtype);
        emit_alu_immediate(as, ALU_CMP, W32, reg(RAX), 1);
        emit_bind(as, &done);
    }
}

void emit_interface_lookup(Assembler *as, const Method *method, Label *slow)
{
    emit_lookup_home(as, method);
    emit_alu_immediate(as, ALU_CMP, W32, mem(RAX, offsetof(LookupEntry, key)), (i32)low_pointer(method));
    emit_jump(as, CC_NOT_EQUAL, slow);
    emit_move(as, W32, RAX, mem(RAX, offsetof(LookupEntry, answer)));
}

/* idiv faults on the one quotient that overflows, so division by -1 is a negation. */
void emit_divide(Assembler *as, Width width, Register divisor)
{
    Label divide = {0}, done = {0};
    emit_alu_immediate(as, ALU_CMP, width, reg(divisor), -1);
    emit_jump_short(as, CC_NOT_EQUAL, &divide);
    emit_unary(as, UNARY_NEG, width, reg(RAX));
    emit_alu(as, ALU_XOR, W32, RDX, reg(RDX));
    emit_jump_short(as, CC_ALWAYS, &done);
    emit_bind(as, &divide);
    if (width == W64)
        emit_u8(as, 0x48);
    emit_u8(as, 0x99); /* cdq, cqo */
    emit_unary(as, UNARY_IDIV, width, reg(divisor));
    emit_bind(as, &done);
}

/* The CPU gives the least integer for all that is out of range; Java wants 0 for NaN, and the greatest for
 * what is positive. */
void emit_truncate(Assembler *as, BasicType to_type, Register to, BasicType from_type, Xmm from)
{
    Width width = type_width(to_type), from_width = type_width(from_type);
    Label done = {0};
    emit_op(as, width, from_type == TYPE_DOUBLE ? 0xF20F2C : 0xF30F2C, to, reg(from));
    emit_alu_immediate(as, ALU_CMP, width, reg(to), 1);
    emit_jump_short(as, CC_NO_OVERFLOW, &done);
    emit_move_from_xmm(as, from_width, reg(R10), from);
    emit_unary(as, UNARY_NOT, from_width, reg(R10));
    emit_shift_immediate(as, SHIFT_SHR, from_width, reg(R10), from_width == W64 ? 63 : 31);
    emit_alu(as, ALU_SUB, width, to, reg(R10));
    emit_op(as, W32, from_type == TYPE_DOUBLE ? 0x660F2E : 0x0F2E, from, reg(from)); /* ucomis */
    emit_jump_short(as, CC_NO_PARITY, &done);
    emit_alu(as, ALU_XOR, W32, to, reg(to));
    emit_bind(as, &done);
}

void emit_table_jump(Assembler *as, Register index, Label *const *targets, u32 count)
{
    Label table = {0};
    emit_u8(as, 0x4C); /* lea r10, [rip + table] */
    emit_u8(as, 0x8D);
    emit_u8(as, 0x15);
    emit_label_distance(as, &table);
    emit_lea(as, W64, R10, mem_indexed(R10, index, 2, 4));
    emit_op(as, W64, 0x63, RAX, mem(R10, -4)); /* movsxd */
    emit_alu(as, ALU_ADD, W64, RAX, reg(R10));
    emit_jump_indirect(as, reg(RAX));
    emit_bind(as, &table);
    for (u32 entry = 0; entry < count; entry++)
        emit_label_distance(as, targets[entry]);
}
