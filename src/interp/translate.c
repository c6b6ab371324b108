#include "interp/translate.h"

/* OP_CONST, which is zero, marks a bytecode that no instruction equals. */
static const u8 same_op[BYTECODE_COUNT] = {
#define OP(name, operands, result)
#define SAME(name, operands, result) [BC_##name] = OP_##name,
#include "interp/ops.def"
#undef SAME
#undef OP
};

/* The order of the typed families of bytecodes: iload, lload, fload, dload, aload. */
static const BasicType family_types[] = {TYPE_INT, TYPE_LONG, TYPE_FLOAT, TYPE_DOUBLE, TYPE_OBJECT};

static Translation make(u32 op, u32 aux, u32 operand, u32 pops, BasicType result)
{
    return (Translation){{.op = (u8)op, .aux = (u8)aux, .operand = operand},
                         {.pops = (u8)pops, .result = (u8)stack_type(result)}};
}

Translation translation_call(Op op, u32 operand, u32 argument_slots, BasicType result)
{
    return make(op, argument_slots, operand, argument_slots, result);
}

Translation translation_of(Op op, u32 operand)
{
    const Shuffle *shuffle = op_shuffle(op);
    if (shuffle)
        return make(op, 0, 0, shuffle->pops, TYPE_VOID);
    const OpFacts *facts = &op_facts[op];
    u32 pops = 0;
    for (const char *type = facts->operands; *type; type++)
        pops += 1 + (*type == 'J' || *type == 'D');
    return translation_call(op, operand, pops, *facts->result ? type_of_letter(*facts->result) : TYPE_VOID);
}

Translation translation_load(BasicType type, u32 local)
{
    return make(OP_LOAD, stack_type(type), local, 0, type);
}

Translation translation_return(BasicType type)
{
    return make(type == TYPE_VOID ? OP_RETURN : OP_RETURN_VALUE, type, 0, type_facts[type].slots, TYPE_VOID);
}

Translation translation_store(BasicType type, u32 local)
{
    u32 slots = type_facts[type].slots;
    return make(slots == 2 ? OP_STORE_WIDE : OP_STORE, type, local, slots, TYPE_VOID);
}

static Translation constant(const Method *method, BasicType type, u64 bits)
{
    if (type_facts[type].slots == 1)
        return make(OP_CONST, type, (u32)bits, 0, type);
    u64 *wide = realm_allocate(method->holder->realm, sizeof(u64));
    *wide = bits;
    return make(OP_CONST_WIDE, type, low_pointer(wide), 0, type);
}

static Translation unresolved(Opcode opcode, u32 index, u32 pops, BasicType result)
{
    return translation_call(OP_UNRESOLVED, opcode << 16 | index, pops, result);
}

/* Read in place: most instructions never run, so their descriptors need not be interned. */
static const char *member_descriptor(const ClassFile *file, u32 index)
{
    return (const char *)pool_bytes(file, pool_member_descriptor_index(file, index)).start;
}

static Translation load_constant(const Method *method, u32 index)
{
    const ClassFile *file = method->file;
    switch (pool_tag(file, index)) {
    case POOL_INTEGER: return constant(method, TYPE_INT, pool_number_bits(file, index));
    case POOL_FLOAT: return constant(method, TYPE_FLOAT, pool_number_bits(file, index));
    case POOL_LONG: return constant(method, TYPE_LONG, pool_number_bits(file, index));
    case POOL_DOUBLE: return constant(method, TYPE_DOUBLE, pool_number_bits(file, index));
    case POOL_DYNAMIC: return unresolved(BC_LDC, index, 0, type_of_letter(*member_descriptor(file, index)));
    default: return unresolved(BC_LDC, index, 0, TYPE_OBJECT);
    }
}

static Translation field_access(const ClassFile *file, Opcode opcode, u32 index)
{
    BasicType type = type_of_letter(*member_descriptor(file, index));
    u32 receiver = opcode == BC_GETFIELD || opcode == BC_PUTFIELD;
    if (opcode == BC_GETFIELD || opcode == BC_GETSTATIC)
        return unresolved(opcode, index, receiver, type);
    return unresolved(opcode, index, receiver + type_facts[type].slots, TYPE_VOID);
}

static Translation invoke(const ClassFile *file, Opcode opcode, u32 index)
{
    u32 slots = opcode != BC_INVOKESTATIC && opcode != BC_INVOKEDYNAMIC;
    const char *type = member_descriptor(file, index) + 1;
    for (; *type != ')'; type = descriptor_next(type))
        slots += 1 + (*type == 'J' || *type == 'D');
    if (UNLIKELY(slots > UINT8_MAX))
        return make(OP_IMPOSSIBLE_CALL, 0, opcode << 16 | index, 0, TYPE_VOID);
    return unresolved(opcode, index, slots, type_of_letter(type[1]));
}

/* The instructions that `wide` applies to. */
static Translation local_access(Opcode opcode, u32 local, i32 amount)
{
    if (opcode == BC_IINC)
        return translation_of(OP_INCREMENT, local | (u32)amount << 16);
    if (opcode == BC_RET)
        return make(OP_RET, 0, local, 0, TYPE_VOID);
    return opcode <= BC_ALOAD ? translation_load(family_types[opcode - BC_ILOAD], local)
                              : translation_store(family_types[opcode - BC_ISTORE], local);
}

Translation translate(const Method *method, const Bytecode *bytecode, u32 bci)
{
    const u8 *at = bytecode->start + bci;
    Opcode opcode = *at;
    Op op = same_op[opcode];
    if (op != OP_CONST)
        return translation_of(op, op_is_branch(op) ? bci + (i16)read_u16(at + 1) : 0);

    switch ((int)opcode) {
    case BC_NOP: return make(OP_NOP, 0, 0, 0, TYPE_VOID);
    case BC_POP: return make(OP_NOP, 0, 0, 1, TYPE_VOID);
    case BC_POP2: return make(OP_NOP, 0, 0, 2, TYPE_VOID);
    case BC_ACONST_NULL: return constant(method, TYPE_OBJECT, 0);
    case BC_ICONST_M1 ... BC_ICONST_5: return constant(method, TYPE_INT, (u32)opcode - BC_ICONST_0);
    case BC_LCONST_0 ... BC_LCONST_1: return constant(method, TYPE_LONG, opcode - BC_LCONST_0);
    case BC_FCONST_0 ... BC_FCONST_2:
        return constant(method, TYPE_FLOAT, float_slot((float)(opcode - BC_FCONST_0)));
    case BC_DCONST_0 ... BC_DCONST_1: return constant(method, TYPE_DOUBLE, double_slot(opcode - BC_DCONST_0));
    case BC_BIPUSH: return constant(method, TYPE_INT, int_slot((i8)at[1]));
    case BC_SIPUSH: return constant(method, TYPE_INT, int_slot((i16)read_u16(at + 1)));
    case BC_LDC: return load_constant(method, at[1]);
    case BC_LDC_W:
    case BC_LDC2_W: return load_constant(method, read_u16(at + 1));
    case BC_ILOAD ... BC_ALOAD:
    case BC_ISTORE ... BC_ASTORE:
    case BC_RET: return local_access(opcode, at[1], 0);
    case BC_IINC: return local_access(opcode, at[1], (i8)at[2]);
    case BC_WIDE: return local_access(at[1], read_u16(at + 2), at[1] == BC_IINC ? (i16)read_u16(at + 4) : 0);
    case BC_ILOAD_0 ... BC_ALOAD_3:
        return translation_load(family_types[(opcode - BC_ILOAD_0) / 4], (opcode - BC_ILOAD_0) % 4);
    case BC_ISTORE_0 ... BC_ASTORE_3:
        return translation_store(family_types[(opcode - BC_ISTORE_0) / 4], (opcode - BC_ISTORE_0) % 4);
    case BC_GOTO_W: return translation_of(OP_GOTO, bci + read_u32(at + 1));
    case BC_JSR: return make(OP_JSR, 0, bci + (i16)read_u16(at + 1), 0, TYPE_INT);
    case BC_JSR_W: return make(OP_JSR, 0, bci + read_u32(at + 1), 0, TYPE_INT);
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH: return translation_of(OP_SWITCH, 0);
    case BC_IRETURN ... BC_RETURN: return translation_return(method->result);
    case BC_GETSTATIC ... BC_PUTFIELD: return field_access(method->file, opcode, read_u16(at + 1));
    case BC_INVOKEVIRTUAL ... BC_INVOKEDYNAMIC: return invoke(method->file, opcode, read_u16(at + 1));
    case BC_NEW: return unresolved(opcode, read_u16(at + 1), 0, TYPE_OBJECT);
    case BC_NEWARRAY: return translation_of(OP_NEW_ARRAY, low_pointer(array_classes[at[1]]));
    case BC_ANEWARRAY:
    case BC_CHECKCAST: return unresolved(opcode, read_u16(at + 1), 1, TYPE_OBJECT);
    case BC_INSTANCEOF: return unresolved(opcode, read_u16(at + 1), 1, TYPE_INT);
    case BC_MULTIANEWARRAY: return unresolved(opcode, read_u16(at + 1), at[3], TYPE_OBJECT);
    default: fatal("illegal opcode %d in %s, which was not verified", opcode, method_external_name(method));
    }
}
