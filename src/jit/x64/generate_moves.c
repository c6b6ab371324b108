/* generate_moves.c: moving values between registers, slots and constants. */
#include "jit/x64/emitter.h"

typedef struct Literal {
    struct Literal *next;
    u64 bits;
    u32 index;
    Label label;
} Literal;

Operand literal_operand(Emitter *emitter, u64 bits)
{
    Literal *literal = emitter->literals;
    while (literal && literal->bits != bits)
        literal = literal->next;
    if (!literal) {
        literal = NEW_IN(emitter->graph, Literal);
        *literal = (Literal){.next = emitter->literals, .bits = bits, .index = emitter->literal_count++};
        emitter->literals = literal;
    }
    return mem((Register)LITERAL_BASE, literal->index);
}

/* An instruction that takes a mask reads 16 bytes. */
void generate_literals(Emitter *emitter)
{
    if (!emitter->literals)
        return;
    emit_align(emitter->as, sizeof(u64));
    for (Literal *literal = emitter->literals; literal; literal = literal->next) {
        emit_bind(emitter->as, &literal->label);
        emit_u32(emitter->as, (u32)literal->bits);
        emit_u32(emitter->as, (u32)(literal->bits >> 32));
    }
    emit_nops(emitter->as, sizeof(u64));
}

void emit_avx(Emitter *emitter, VexFlags flags, u32 opcode, int number, int source, Operand operand)
{
    if (operand.base != LITERAL_BASE) {
        emit_vex(emitter->as, flags, opcode, number, source, operand);
        return;
    }
    emit_vex_opcode(emitter->as, flags, opcode, number, source, operand);
    Literal *literal = emitter->literals;
    while (literal->index != (u32)operand.offset)
        literal = literal->next;
    emit_u8(emitter->as, (number & 7) << 3 | RBP); /* relative to rip */
    emit_label_distance(emitter->as, &literal->label);
}

static bool is_floating_register(int place)
{
    return place >= FIRST_FLOATING_REGISTER;
}

static Operand slot_of(const Emitter *emitter, const Node *value)
{
    const Lifetime *lifetime = lifetime_of(emitter->allocation, value);
    VM_ASSERT(lifetime->has_slot, "value %u has no slot", value->id);
    return mem(RSP, lifetime->slot * (i64)sizeof(Slot));
}

static Operand operand_at(Emitter *emitter, const Node *value, int place)
{
    if (place != HOME)
        return reg(place % FIRST_FLOATING_REGISTER);
    return is_constant(value) ? literal_operand(emitter, (u64)value->value) : slot_of(emitter, value);
}

Operand input_operand(Emitter *emitter, u32 input)
{
    return operand_at(emitter, emitter->node->inputs[input], emitter->placement->inputs[input]);
}

static void load_constant(Emitter *emitter, int to, const Node *constant)
{
    Assembler *as = emitter->as;
    int number = to % FIRST_FLOATING_REGISTER;
    if (constant->op == IR_OBJECT) {
        emit_move_immediate(as, to, UINT32_MAX);
        blob_embed_object(&emitter->graph->blob, as->size - sizeof(Ref), constant->handle);
    } else if (is_floating_register(to) && constant->value) {
        emit_avx(emitter, 0, scalar_opcode(constant->kind, 0x10), number, NO_SOURCE,
                 literal_operand(emitter, (u64)constant->value));
    } else if (is_floating_register(to)) {
        emit_vex(as, 0, 0x0F57, number, number, reg(number)); /* vxorps */
    } else if (constant->value) {
        emit_move_immediate(as, to,
                            kind_width(constant->kind) == W32 ? (u32)constant->value : (u64)constant->value);
    } else {
        emit_alu(as, ALU_XOR, W32, to, reg(to));
    }
}

static void load_value(Emitter *emitter, int to, const Node *value, int from)
{
    Assembler *as = emitter->as;
    if (to == from)
        return;
    if (from == HOME && !value->block) {
        load_constant(emitter, to, value);
        return;
    }
    Operand source = operand_at(emitter, value, from);
    int number = to % FIRST_FLOATING_REGISTER;
    VexFlags wide = kind_width(value->kind) == W64 ? VEX_W : 0;
    if (!is_floating_register(to) && is_floating_register(from))
        emit_vex(as, wide, 0x660F7E, source.base, NO_SOURCE, reg(to)); /* vmovd */
    else if (!is_floating_register(to))
        emit_move(as, kind_width(value->kind), to, source);
    else if (value->kind == KIND_VECTOR)
        emit_vex(as, vector_flags(value), 0x0F10, number, NO_SOURCE, source); /* vmovups */
    else if (is_floating_register(from))
        emit_vex(as, 0, 0x0F28, number, NO_SOURCE, source); /* vmovaps */
    else
        emit_vex(as, wide, 0x660F6E, number, NO_SOURCE, source); /* vmovd */
}

/* Writes all 64 bits. Above a float they are arbitrary. */
static void store_value(Emitter *emitter, Operand to, const Node *value, int from)
{
    Assembler *as = emitter->as;
    if (from == HOME && value->kind == KIND_VECTOR) {
        for (Operand source = slot_of(emitter, value),
                     end = mem(RSP, source.offset + 8 * (i64)frame_slots_of(value));
             source.offset < end.offset; source.offset += 8, to.offset += 8) {
            emit_move(as, W64, RAX, source);
            emit_store(as, W64, to, RAX);
        }
    } else if (from == HOME && is_constant(value) && value->value >= 0 && value->value <= INT32_MAX) {
        emit_store_immediate(as, W64, to, (i32)value->value);
    } else if (from == HOME) {
        load_value(emitter, RAX, value, from);
        emit_store(as, W64, to, RAX);
    } else if (value->kind == KIND_VECTOR) {
        emit_vex(as, vector_flags(value), 0x0F11, from % FIRST_FLOATING_REGISTER, NO_SOURCE,
                 to); /* vmovups */
    } else if (is_floating_register(from)) {
        emit_vex(as, 0, 0xF20F11, from % FIRST_FLOATING_REGISTER, NO_SOURCE, to); /* vmovsd */
    } else {
        emit_store(as, W64, to, from);
    }
}

void move_input(Emitter *emitter, int to, u32 input)
{
    load_value(emitter, to, emitter->node->inputs[input], emitter->placement->inputs[input]);
}

void move_result(Emitter *emitter, int from)
{
    if (emitter->node->kind != KIND_VOID)
        load_value(emitter, emitter->placement->output, emitter->node, from);
}

void store_input(Emitter *emitter, Operand to, u32 input)
{
    const Node *value = emitter->node->inputs[input];
    if (value->kind == KIND_FLOAT)
        move_input(emitter, RAX, input);
    store_value(emitter, to, value, value->kind == KIND_FLOAT ? RAX : emitter->placement->inputs[input]);
}

void generate_move(Emitter *emitter, const Move *move)
{
    if (move->to == HOME)
        store_value(emitter, slot_of(emitter, move->target), move->value, move->from);
    else
        load_value(emitter, move->to, move->value, move->from);
}

/* A register, a slot after the registers, or -1 for a constant. Values whose slots overlap are never live
 * together, so the first slot identifies them all. */
static int place_id(const Emitter *emitter, const Node *value, int place)
{
    return place != HOME  ? place
           : value->block ? REGISTER_COUNT + (int)lifetime_of(emitter->allocation, value)->slot
                          : -1;
}

typedef struct Pending {
    Move move;
    int source, target;
} Pending;

static bool is_read(const Pending *pending, u32 count, const Pending *writer)
{
    for (u32 i = 0; i < count; i++)
        if (pending[i].source == writer->target && &pending[i] != writer)
            return true;
    return false;
}

/* Only cycles are left. */
static void break_cycle(Emitter *emitter, Pending *pending, u32 count)
{
    Pending *first = &pending[0];
    if (first->source < FIRST_FLOATING_REGISTER && first->target < FIRST_FLOATING_REGISTER &&
        !kind_is_floating(first->move.value->kind)) {
        emit_op(emitter->as, W64, 0x87, first->source, reg(first->target)); /* xchg */
        for (u32 i = 1; i < count; i++)
            if (pending[i].source == first->target)
                pending[i].move.from = (i8)(pending[i].source = first->source);
        first->move.from = (i8)(first->source = first->target);
        return;
    }
    load_value(emitter, FIRST_FLOATING_REGISTER + SCRATCH_XMM, first->move.value, first->move.from);
    first->move.from = (i8)(first->source = FIRST_FLOATING_REGISTER + SCRATCH_XMM);
}

void generate_parallel_moves(Emitter *emitter, const Move *moves)
{
    u32 count = 0;
    for (const Move *move = moves; move; move = move->next)
        count++;
    Pending pending[count + 1], *next = pending;
    for (const Move *move = moves; move; move = move->next)
        *next++ = (Pending){*move, place_id(emitter, move->value, move->from),
                            place_id(emitter, move->target, move->to)};
    while (count) {
        u32 before = count;
        for (u32 i = count; i-- > 0;) {
            if (pending[i].source != pending[i].target) {
                if (is_read(pending, count, &pending[i]))
                    continue;
                generate_move(emitter, &pending[i].move);
            }
            pending[i] = pending[--count];
        }
        if (count == before)
            break_cycle(emitter, pending, count);
    }
}
