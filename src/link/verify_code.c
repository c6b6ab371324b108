/* verify_code.c: what each instruction demands of the verifier's frame, and does to it (JVMS 4.9
 * and 4.10.1.9). */
#include "classfile/attributes.h"
#include "link/verifier.h"
#include "thread/safepoint.h"

#include <ctype.h>

#define TAG(name) (1u << POOL_##name)
#define NAMED_TYPE(literal) low_pointer(SYMBOL(literal))

/* The operand stack. */

static ALWAYS_INLINE void push_slot(Verifier *verifier, Type type)
{
    if (UNLIKELY(verifier->frame.depth == verifier->code.max_stack))
        verify_fail(verifier, "Operand stack overflow");
    verifier->frame.stack[verifier->frame.depth++] = type;
}

static ALWAYS_INLINE void push(Verifier *verifier, Type type)
{
    push_slot(verifier, type);
    if (is_wide_type(type))
        push_slot(verifier, type + 1);
}

static ALWAYS_INLINE Type peek(Verifier *verifier, u32 below)
{
    if (UNLIKELY(verifier->frame.depth <= below))
        verify_fail(verifier, "Operand stack underflow");
    return verifier->frame.stack[verifier->frame.depth - 1 - below];
}

static ALWAYS_INLINE bool suits(Verifier *verifier, Type actual, Type expected)
{
    if (expected == T_ANY_REFERENCE ? actual >= T_UNINITIALIZED_THIS
                                    : is_assignable(verifier, actual, expected))
        return true;
    explain_mismatch(verifier, actual, expected);
    return false;
}

static ALWAYS_INLINE Type pop_slot(Verifier *verifier, Type expected)
{
    Type actual = peek(verifier, 0);
    if (!suits(verifier, actual, expected))
        verify_fail(verifier, "Bad type on operand stack");
    verifier->frame.depth--;
    return actual;
}

static ALWAYS_INLINE Type pop(Verifier *verifier, Type expected)
{
    if (is_wide_type(expected)) {
        peek(verifier, 1);
        pop_slot(verifier, expected + 1);
    }
    return pop_slot(verifier, expected);
}

static _Noreturn void fail_operand(Verifier *verifier, Opcode opcode)
{
    char name[16] = {0};
    for (u32 index = 0; bytecode_name(opcode)[index]; index++)
        name[index] = (char)tolower(bytecode_name(opcode)[index]);
    verify_fail(verifier, "Bad type on operand stack in %s", name);
}

static bool is_single(Type type)
{
    return type != T_TOP && (type < T_LONG || type > T_DOUBLE_HALF);
}

/* The `count` slots under the top `below` must hold whole values. */
static void check_whole_values(Verifier *verifier, Opcode opcode, u32 below, u32 count)
{
    if (count == 0)
        return;
    Type top = peek(verifier, below);
    if (count == 2 && !is_single(top) && top != T_LONG_HALF && top != T_DOUBLE_HALF)
        fail_operand(verifier, opcode);
    bool whole = is_single(top) ? count == 1 || is_single(peek(verifier, below + 1))
                                : count == 2 && is_wide_type(peek(verifier, below + 1));
    if (!whole)
        verify_fail(verifier, "Bad type on operand stack");
}

static void check_shuffle(Verifier *verifier, Opcode opcode)
{
    const Shuffle *shuffle = bytecode_shuffle(opcode);
    check_whole_values(verifier, opcode, 0, shuffle->upper);
    check_whole_values(verifier, opcode, shuffle->upper, shuffle->pops - shuffle->upper);
    Type popped[4];
    verifier->frame.depth -= shuffle->pops;
    for (u32 slot = 0; slot < shuffle->pops; slot++)
        popped[slot] = verifier->frame.stack[verifier->frame.depth + slot];
    for (u32 slot = 0; slot < shuffle->count; slot++)
        push_slot(verifier, popped[shuffle->from[slot]]);
}

/* Local variables. */

static ALWAYS_INLINE Type get_local(Verifier *verifier, u32 index, Type expected)
{
    bool wide = is_wide_type(expected);
    if (UNLIKELY(wide ? index + 1 >= verifier->frame.local_count : index >= verifier->code.max_locals))
        verify_fail(verifier, wide ? "get long/double overflows locals" : "Local variable table overflow");
    const Type *local = &verifier->frame.locals[index];
    if (!suits(verifier, local[0], expected) || (wide && !suits(verifier, local[1], expected + 1)))
        verify_fail(verifier, "Bad local variable type");
    return local[0];
}

static ALWAYS_INLINE void set_local(Verifier *verifier, u32 index, Type type)
{
    u32 last = index + is_wide_type(type);
    if (UNLIKELY(last >= verifier->code.max_locals))
        verify_fail(verifier, "Local variable table overflow");
    Type *locals = verifier->frame.locals;
    if (locals[index] == type)
        return;
    /* Overwriting half of a long or double spoils the other. */
    if (locals[index] == T_LONG_HALF || locals[index] == T_DOUBLE_HALF)
        locals[index - 1] = T_TOP;
    if (is_wide_type(locals[last]))
        locals[last + 1] = T_TOP;
    locals[last] = type + 1;
    locals[index] = type;
    verifier->frame.local_count = MAX(verifier->frame.local_count, last + 1);
    verifier->locals_version++;
}

static ALWAYS_INLINE void check_handlers_if_needed(Verifier *verifier)
{
    if (verifier->code.handler_count > 0 && (verifier->handlers_version != verifier->locals_version ||
                                             verifier->marks[verifier->bci] & STARTS_TRY_BLOCK))
        check_handlers(verifier, verifier->frame.this_uninitialized);
}

/* Loads, stores and returns come in this order. */
static const Type kind_types[] = {T_INT, T_LONG, T_FLOAT, T_DOUBLE, T_ANY_REFERENCE};

static ALWAYS_INLINE void check_load(Verifier *verifier, u32 kind, u32 index)
{
    push(verifier, get_local(verifier, index, kind_types[kind]));
}

/* A handler sees the locals as they were before the store. */
static void check_store(Verifier *verifier, u32 kind, u32 index)
{
    check_handlers_if_needed(verifier);
    set_local(verifier, index, pop(verifier, kind_types[kind]));
}

/* The constant pool. */

static ALWAYS_INLINE u32 checked_index(Verifier *verifier, u32 index, u32 tags)
{
    if (LIKELY(tags >> pool_tag(verifier->file, index) & 1))
        return index;
    bool in_range = index > 0 && index < verifier->file->pool_count;
    verify_fail(verifier,
                in_range ? "Illegal type at constant pool entry %u in class %s"
                         : "Illegal constant pool index %u in class %s",
                index, class_external_name(verifier->cls));
}

static Type class_operand(Verifier *verifier, const u8 *instruction)
{
    return class_type_at(verifier, checked_index(verifier, read_u16(instruction + 1), TAG(CLASS)));
}

static void check_constant(Verifier *verifier, u32 index, bool wide)
{
    u32 tags =
        wide ? TAG(LONG) | TAG(DOUBLE)
             : TAG(INTEGER) | TAG(FLOAT) | TAG(STRING) | TAG(CLASS) | TAG(METHOD_HANDLE) | TAG(METHOD_TYPE);
    Type type;
    switch (pool_tag(verifier->file, checked_index(verifier, index, tags | TAG(DYNAMIC)))) {
    case POOL_INTEGER: type = T_INT; break;
    case POOL_FLOAT: type = T_FLOAT; break;
    case POOL_LONG: type = T_LONG; break;
    case POOL_DOUBLE: type = T_DOUBLE; break;
    case POOL_STRING: type = NAMED_TYPE("java/lang/String"); break;
    case POOL_CLASS: type = NAMED_TYPE("java/lang/Class"); break;
    case POOL_METHOD_HANDLE: type = NAMED_TYPE("java/lang/invoke/MethodHandle"); break;
    case POOL_METHOD_TYPE: type = NAMED_TYPE("java/lang/invoke/MethodType"); break;
    default:
        type = field_type_at(verifier, pool_member_descriptor_index(verifier->file, index));
        if (is_wide_type(type) != wide)
            checked_index(verifier, index, tags);
    }
    push(verifier, type);
}

/* Arrays. */

static void check_array_access(Verifier *verifier, Opcode opcode)
{
    /* The components that each instruction takes, in the order of the opcodes. */
    static const char letters[][3] = {"II", "JJ", "FF", "DD", "L[", "BZ", "CC", "SS"};
    bool store = opcode >= BC_IASTORE;
    const char *allowed = letters[opcode - (store ? BC_IASTORE : BC_IALOAD)];
    bool of_objects = *allowed == 'L';
    if (store)
        pop(verifier, of_objects ? verifier->object_type : type_of_descriptor(allowed));
    pop(verifier, T_INT);
    Type array = pop(verifier, T_ANY_REFERENCE);
    const char *component = is_array_type(array) ? type_name(array)->text + 1 : "";
    if (array != T_NULL && *component != allowed[0] && *component != allowed[1])
        fail_operand(verifier, opcode);
    if (!store)
        push(verifier, !of_objects       ? type_of_descriptor(allowed)
                       : array == T_NULL ? T_NULL
                                         : type_of_descriptor(component));
}

static u32 dimensions_of(Type type)
{
    return (u32)strspn(type_name(type)->text, "[");
}

static void check_new_array(Verifier *verifier, const u8 *instruction)
{
    Type array;
    u32 lengths = 1;
    if (*instruction == BC_NEWARRAY) {
        if (instruction[1] < TYPE_BOOLEAN || instruction[1] > TYPE_LONG)
            verify_fail(verifier, "Illegal newarray instruction");
        array = type_of_descriptor((char[]){'[', type_facts[instruction[1]].letter});
    } else if (*instruction == BC_ANEWARRAY) {
        array = array_type_of(class_operand(verifier, instruction));
    } else {
        array = class_operand(verifier, instruction);
        lengths = instruction[3];
        if (!is_array_type(array))
            verify_fail(verifier, "Illegal constant pool index in multianewarray instruction");
        if (lengths == 0 || lengths > dimensions_of(array))
            verify_fail(verifier, "Illegal dimension in multianewarray instruction: %u", lengths);
    }
    while (lengths-- > 0)
        pop(verifier, T_INT);
    if (dimensions_of(array) > MAX_ARRAY_DIMENSIONS)
        verify_fail(verifier, "Illegal anewarray instruction, array has more than 255 dimensions");
    push(verifier, array);
}

/* Fields and calls. */

static void check_field_instruction(Verifier *verifier, const u8 *instruction)
{
    Opcode opcode = *instruction;
    const ClassFile *file = verifier->file;
    u32 index = checked_index(verifier, read_u16(instruction + 1), TAG(FIELD));
    Type type = field_type_at(verifier, pool_member_descriptor_index(verifier->file, index));
    bool writes = opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD;
    Type holder =
        opcode >= BC_GETFIELD ? class_type_at(verifier, pool_member_class_index(file, index)) : T_TOP;
    if (is_array_type(holder))
        verify_fail(verifier, "Expecting reference to class in class %s at constant pool index %u",
                    class_external_name(verifier->cls), index);
    if (writes && is_wide_type(type))
        pop_slot(verifier, type + 1);
    if (writes)
        pop_slot(verifier, type);
    if (opcode >= BC_GETFIELD) {
        Type receiver = peek(verifier, 0);
        /* A constructor may set its own fields before it calls another. */
        if (writes && receiver == T_UNINITIALIZED_THIS && holder == verifier->this_type &&
            class_declared_field(verifier->cls, pool_member_name(file, index),
                                 pool_member_descriptor(file, index)))
            receiver = verifier->this_type;
        if (!suits(verifier, receiver, holder))
            verify_fail(verifier, "Bad type on operand stack%s", writes ? " in putfield" : "");
        if (!passes_protected_check(verifier, holder, index, receiver))
            verify_fail(verifier, "Bad access to protected data in %s", writes ? "putfield" : "getfield");
        verifier->frame.depth--;
    }
    if (!writes)
        push(verifier, type);
}

static void replace_types(Type *types, u32 count, Type old, Type new)
{
    for (u32 index = 0; index < count; index++)
        if (types[index] == old)
            types[index] = new;
}

static bool is_superclass(const Verifier *verifier, Type type)
{
    return verifier->cls->super && type_name(type) == verifier->cls->super->name;
}

static void check_constructor_call(Verifier *verifier, u32 index, Type holder)
{
    TypeFrame *frame = &verifier->frame;
    Type blank = pop(verifier, T_ANY_REFERENCE), built = holder;
    if (blank == T_UNINITIALIZED_THIS) {
        if (holder != verifier->this_type && !is_superclass(verifier, holder))
            verify_fail(verifier, "Bad <init> method call");
        built = verifier->this_type;
    } else if (blank & UNINITIALIZED_TAG) {
        if (class_operand(verifier, verifier->code.start + (blank & ~UNINITIALIZED_TAG)) != holder)
            verify_fail(verifier, "Call to wrong <init> method");
        if (!passes_protected_check(verifier, holder, index, holder))
            verify_fail(verifier, "Bad access to protected <init> method");
    } else {
        verify_fail(verifier, "Bad operand type when invoking <init>");
    }
    /* A constructor may throw at any point, so handlers must cope with both states. To them, `this` stays
     * unusable. */
    bool this_uninitialized = frame->this_uninitialized || blank == T_UNINITIALIZED_THIS;
    check_handlers_if_needed(verifier);
    replace_types(frame->locals, frame->local_count, blank, built);
    replace_types(frame->stack, frame->depth, blank, built);
    frame->this_uninitialized &= blank != T_UNINITIALIZED_THIS;
    verifier->locals_version++;
    check_handlers(verifier, this_uninitialized);
}

static void check_special_target(Verifier *verifier, Type holder)
{
    if (holder == verifier->this_type || is_superclass(verifier, holder))
        return;
    for (u32 number = 0; number < verifier->cls->interface_count; number++)
        if (verifier->cls->interfaces[number]->name == type_name(holder))
            return;
    if (!is_assignable(verifier, verifier->this_type, holder))
        verify_fail(verifier,
                    "Bad invokespecial instruction: current class isn't assignable to reference class.");
    if (is_interface_type(verifier, holder))
        verify_fail(
            verifier,
            "Bad invokespecial instruction: interface method to invoke is not in a direct superinterface.");
}

static u32 callable_tags(const Verifier *verifier, Opcode opcode)
{
    switch (opcode) {
    case BC_INVOKEVIRTUAL: return TAG(METHOD);
    case BC_INVOKEINTERFACE: return TAG(INTERFACE_METHOD);
    case BC_INVOKEDYNAMIC: return TAG(INVOKE_DYNAMIC);
    default: return TAG(METHOD) | (verifier->file->major_version >= VERSION_8 ? TAG(INTERFACE_METHOD) : 0);
    }
}

static void check_call(Verifier *verifier, const u8 *instruction)
{
    Opcode opcode = *instruction;
    const ClassFile *file = verifier->file;
    u32 index = checked_index(verifier, read_u16(instruction + 1), callable_tags(verifier, opcode));
    const Signature *signature = signature_at(verifier, pool_member_descriptor_index(verifier->file, index));
    if (opcode == BC_INVOKEINTERFACE && instruction[3] != signature->slot_count + 1)
        verify_fail(verifier, "Inconsistent args count operand in invokeinterface");
    if (opcode == BC_INVOKEINTERFACE && instruction[4] != 0)
        verify_fail(verifier, "Fourth operand byte of invokeinterface must be zero");
    if (opcode == BC_INVOKEDYNAMIC && read_u16(instruction + 3) != 0)
        verify_fail(verifier, "Third and fourth operand bytes of invokedynamic must be zero");

    bool has_receiver = opcode != BC_INVOKESTATIC && opcode != BC_INVOKEDYNAMIC;
    Type holder = has_receiver ? class_type_at(verifier, pool_member_class_index(file, index)) : T_TOP;
    /* The parser allows only two names that start so. */
    Bytes name = pool_bytes(file, pool_member_name_index(file, index));
    bool constructs = name.start[0] == '<';
    if (constructs && (opcode != BC_INVOKESPECIAL || name.length != strlen("<init>")))
        verify_fail(verifier, "Illegal call to internal method");
    if (opcode == BC_INVOKESPECIAL && !constructs)
        check_special_target(verifier, holder);

    for (u32 slot = signature->slot_count; slot > 0; slot--)
        pop_slot(verifier, signature->slots[slot - 1]);
    if (constructs) {
        check_constructor_call(verifier, index, holder);
        if (signature->result != T_VOID)
            verify_fail(verifier, "Return type must be void in <init> method");
    } else if (has_receiver) {
        Type receiver = pop_slot(verifier, opcode == BC_INVOKESPECIAL ? verifier->this_type : holder);
        if (opcode == BC_INVOKEVIRTUAL && !passes_protected_check(verifier, holder, index, receiver))
            verify_fail(verifier, "Bad access to protected data in invokevirtual");
    }
    if (signature->result != T_VOID)
        push(verifier, signature->result);
}

/* Control. */

static void check_switch(Verifier *verifier)
{
    SwitchBytes cases = switch_bytes(&verifier->code, verifier->bci);
    for (const u8 *padding = verifier->code.start + verifier->bci + 1; padding < cases.operands; padding++)
        if (*padding && verifier->file->major_version < VERSION_7)
            verify_fail(verifier, "Nonzero padding byte in lookupswitch or tableswitch");
    pop(verifier, T_INT);
    for (u32 index = 1; !cases.table && index < cases.count; index++)
        if (switch_bytes_key(&cases, index - 1) >= switch_bytes_key(&cases, index))
            verify_fail(verifier, "Bad lookupswitch instruction");
    check_jump(verifier, switch_bytes_offset(&cases, cases.count));
    for (u32 index = 0; index < cases.count; index++)
        check_jump(verifier, switch_bytes_offset(&cases, index));
}

static void check_return(Verifier *verifier, Opcode opcode)
{
    if (opcode == BC_RETURN) {
        if (verifier->result != T_VOID)
            verify_fail(verifier, "Method expects a return value");
        if (verifier->frame.this_uninitialized && verifier->method->name == SYMBOL("<init>"))
            verify_fail(verifier, "Constructor must call super() or this() before return");
        return;
    }
    Type kind = kind_types[opcode - BC_IRETURN];
    if (is_wide_type(kind))
        pop_slot(verifier, kind + 1);
    Type value = pop_slot(verifier, kind);
    if (verifier->result == T_VOID)
        verify_fail(verifier, "Method does not expect a return value");
    if (!suits(verifier, value, verifier->result))
        verify_fail(verifier, "Bad return type");
}

static ALWAYS_INLINE Type type_of_effect(char letter)
{
    return letter == 'I'   ? T_INT
           : letter == 'L' ? T_ANY_REFERENCE
           : letter == 'J' ? T_LONG
           : letter == 'F' ? T_FLOAT
                           : T_DOUBLE;
}

/* For the instructions that bytecode_effects describes fully. */
static ALWAYS_INLINE void check_effect(Verifier *verifier, Opcode opcode)
{
    const StackEffect *effect = &bytecode_effects[opcode];
    for (const char *operand = effect->pops; *operand; operand++)
        pop(verifier, type_of_effect(*operand));
    if (effect->push)
        push(verifier, type_of_effect(effect->push));
}

/* The instructions that `wide` may precede. */
static ALWAYS_INLINE void check_local_access(Verifier *verifier, Opcode opcode, u32 index)
{
    if (opcode == BC_RET)
        verify_fail(verifier, "Bad wide instruction");
    else if (opcode == BC_IINC)
        get_local(verifier, index, T_INT);
    else if (opcode <= BC_ALOAD)
        check_load(verifier, opcode - BC_ILOAD, index);
    else
        check_store(verifier, opcode - BC_ISTORE, index);
}

static bool is_store(const u8 *instruction)
{
    Opcode opcode = instruction[*instruction == BC_WIDE];
    return opcode >= BC_ISTORE && opcode <= BC_ASTORE_3;
}

/* Returns whether control may go on to the next. */
static ALWAYS_INLINE bool check_instruction(Verifier *verifier, const u8 *instruction)
{
    Opcode opcode = *instruction;
    switch (opcode) {
    case BC_ACONST_NULL: push(verifier, T_NULL); break;
    case BC_LDC: check_constant(verifier, instruction[1], false); break;
    case BC_LDC_W:
    case BC_LDC2_W: check_constant(verifier, read_u16(instruction + 1), opcode == BC_LDC2_W); break;
    case BC_ILOAD ... BC_ALOAD:
    case BC_ISTORE ... BC_ASTORE:
    case BC_IINC: check_local_access(verifier, opcode, instruction[1]); break;
    case BC_WIDE: check_local_access(verifier, instruction[1], read_u16(instruction + 2)); break;
    case BC_ILOAD_0 ... BC_ALOAD_3:
        check_load(verifier, (opcode - BC_ILOAD_0) / 4, (opcode - BC_ILOAD_0) % 4);
        break;
    case BC_ISTORE_0 ... BC_ASTORE_3:
        check_store(verifier, (opcode - BC_ISTORE_0) / 4, (opcode - BC_ISTORE_0) % 4);
        break;
    case BC_IALOAD ... BC_SALOAD:
    case BC_IASTORE ... BC_SASTORE: check_array_access(verifier, opcode); break;
    case BC_POP ... BC_SWAP: check_shuffle(verifier, opcode); break;
    case BC_IFEQ ... BC_GOTO:
    case BC_IFNULL:
    case BC_IFNONNULL:
        check_effect(verifier, opcode);
        check_jump(verifier, (i16)read_u16(instruction + 1));
        return opcode != BC_GOTO;
    case BC_GOTO_W: check_jump(verifier, (i32)read_u32(instruction + 1)); return false;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH: check_switch(verifier); return false;
    case BC_IRETURN ... BC_RETURN: check_return(verifier, opcode); return false;
    case BC_ATHROW: pop(verifier, NAMED_TYPE("java/lang/Throwable")); return false;
    case BC_GETSTATIC ... BC_PUTFIELD: check_field_instruction(verifier, instruction); break;
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC: check_call(verifier, instruction); break;
    case BC_NEW:
        if (is_array_type(class_operand(verifier, instruction)))
            verify_fail(verifier, "Illegal new instruction");
        push(verifier, UNINITIALIZED_TAG | verifier->bci);
        break;
    case BC_NEWARRAY:
    case BC_ANEWARRAY:
    case BC_MULTIANEWARRAY: check_new_array(verifier, instruction); break;
    case BC_ARRAYLENGTH: {
        Type array = pop(verifier, T_ANY_REFERENCE);
        if (array != T_NULL && !is_array_type(array))
            fail_operand(verifier, opcode);
        push(verifier, T_INT);
        break;
    }
    case BC_CHECKCAST:
    case BC_INSTANCEOF: {
        Type type = class_operand(verifier, instruction);
        pop(verifier, verifier->object_type);
        push(verifier, opcode == BC_CHECKCAST ? type : T_INT);
        break;
    }
    case BC_JSR:
    case BC_JSR_W:
    case BC_RET: verify_fail(verifier, "Bad instruction: %02x", opcode);
    default: check_effect(verifier, opcode);
    }
    return true;
}

/* The end of the code counts as the start of one, since ranges may end there. */
static void mark_instructions(Verifier *verifier)
{
    for (u32 bci = 0, length; bci < verifier->code.length; bci += length) {
        verifier->marks[bci] = STARTS_INSTRUCTION;
        length = bytecode_length(&verifier->code, bci);
        if (UNLIKELY(length == 0)) {
            verifier->bci = bci;
            verify_fail(verifier, "Bad instruction");
        }
    }
    verifier->marks[verifier->code.length] = STARTS_INSTRUCTION;
}

static void check_variable_ranges(Verifier *verifier)
{
    AttributeWalk walk = attribute_walk(verifier->file, verifier->code.attributes);
    while (attribute_next(&walk, "LocalVariableTable")) {
        for (u32 at = 2; at + LOCAL_VARIABLE_SIZE <= walk.body.length; at += LOCAL_VARIABLE_SIZE) {
            u32 start = read_u16(walk.body.start + at), span = read_u16(walk.body.start + at + 2);
            if (!(verifier->marks[start] & STARTS_INSTRUCTION))
                verify_fail_format_in_method(verifier, "Illegal local variable table start_pc %u", start);
            if (!(verifier->marks[start + span] & STARTS_INSTRUCTION))
                verify_fail_format_in_method(verifier, "Illegal local variable table length %u", span);
        }
    }
}

static void begin_method(Verifier *verifier, const Method *method)
{
    Arena *arena = &verifier->method_arena;
    Bytecode code = verifier->code = bytecode_at(verifier->file, method->code_attribute);
    verifier->method = method;
    verifier->bci = 0;
    verifier->marks = ARENA_ARRAY(arena, u8, code.length + 1);
    verifier->frame_number = ARENA_ARRAY(arena, u16, code.length);
    verifier->handler_versions = ARENA_ARRAY(arena, u32, code.handler_count);
    verifier->locals_version = verifier->handlers_version = 1;

    TypeFrame *frame = &verifier->frame;
    *frame = (TypeFrame){.locals = ARENA_ARRAY(arena, Type, code.max_locals),
                         .stack = ARENA_ARRAY(arena, Type, code.max_stack)};
    if (!(method->access & ACC_STATIC)) {
        frame->this_uninitialized = method->name == SYMBOL("<init>") && verifier->cls->super;
        frame->locals[frame->local_count++] =
            frame->this_uninitialized ? T_UNINITIALIZED_THIS : verifier->this_type;
    }
    const Signature *signature = signature_new(arena, method->descriptor->text);
    for (u32 slot = 0; slot < signature->slot_count; slot++)
        frame->locals[frame->local_count++] = signature->slots[slot];
    verifier->result = signature->result;
}

void check_method(Verifier *verifier, const Method *method)
{
    begin_method(verifier, method);
    mark_instructions(verifier);
    check_handler_table(verifier);
    check_variable_ranges(verifier);
    read_stack_map(verifier);

    bool falls_through = true;
    for (u32 bci = 0; bci < verifier->code.length; bci += bytecode_length(&verifier->code, bci)) {
        verifier->bci = bci;
        if (verifier->frame_number[bci]) {
            enter_frame(verifier, falls_through);
            safepoint_poll(verifier->self);
        } else if (UNLIKELY(!falls_through)) {
            verify_fail(verifier, "Expecting a stack map frame");
        }
        const u8 *instruction = verifier->code.start + bci;
        falls_through = check_instruction(verifier, instruction);
        if (verifier->code.handler_count > 0 && !is_store(instruction))
            check_handlers_if_needed(verifier);
    }
    if (falls_through) {
        verifier->bci = verifier->code.length;
        verify_fail(verifier, "Control flow falls through code end");
    }
}
