/* null_message.c: helpful NullPointerException messages.
 *
 * A walk over the method finds, for each slot of the operand stack, the instruction that pushed it. Following
 * those back from the null spells an expression. Programs print these messages and tests compare them, so
 * the wording and the limits are HotSpot's, and so is the point where the walk stops: on first reaching the
 * failing instruction, before it has seen the rest of any loop around it. */
#include "link/null_message.h"

#include "base/text.h"
#include "classfile/attributes.h"
#include "classfile/bytecodes.h"

#include <stdio.h>
#include <string.h>

enum {
    MAX_DEREFERENCES = 5,
    MAX_NESTING = 100,   /* of subscripts */
    MAX_CELLS = 1000000, /* beyond that, a message names no cause */
    TRACKED_LOCALS = 64,
    SEVERAL_SOURCES = -1,
};

/* An operand stack, top first. Cells never change, so stacks share them. */
typedef struct Cell {
    const struct Cell *below;
    i32 source; /* a bci */
} Cell;

typedef struct State {
    const Cell *stack;
    u64 written; /* the locals that may have been assigned */
    bool reached;
} State;

typedef struct Analysis {
    const Method *method;
    const ClassFile *file;
    Bytecode code;
    State *states; /* before each instruction */
    Arena arena;
    u32 cell_count;
    bool advanced; /* this pass has reached a new instruction */
    FILE *out;
} Analysis;

static Cell *new_cell(Analysis *analysis, const Cell *below, i32 source)
{
    Cell *cell = ARENA_NEW(&analysis->arena, Cell);
    *cell = (Cell){below, source};
    analysis->cell_count++;
    return cell;
}

static const Cell *drop(const Cell *stack, u32 count)
{
    while (stack && count-- > 0)
        stack = stack->below;
    return stack;
}

static i32 source_of(const Cell *stack, u32 slot)
{
    stack = drop(stack, slot);
    return stack ? stack->source : SEVERAL_SOURCES;
}

static const Cell *merge_stacks(Analysis *analysis, const Cell *a, const Cell *b)
{
    const Cell *merged, **link = &merged;
    for (; a && b && a != b; a = a->below, b = b->below) {
        Cell *cell = new_cell(analysis, NULL, a->source == b->source ? a->source : SEVERAL_SOURCES);
        *link = cell;
        link = &cell->below;
    }
    *link = a;
    return merged;
}

static void flow_to(Analysis *analysis, State *state, u32 bci)
{
    if (bci >= analysis->code.length)
        return;
    State *target = &analysis->states[bci];
    if (target->reached) {
        state->stack = merge_stacks(analysis, state->stack, target->stack);
        state->written |= target->written;
    }
    analysis->advanced |= !target->reached;
    *target = *state;
}

static u32 slots_of(char letter)
{
    return letter ? type_facts[type_of_letter(letter)].slots : 0;
}

static const Symbol *member_descriptor(const Analysis *analysis, const u8 *instruction)
{
    return pool_member_descriptor(analysis->file, read_u16(instruction + 1));
}

static Opcode opcode_of(const u8 *instruction)
{
    return instruction[*instruction == BC_WIDE];
}

static u32 slots_popped(const Analysis *analysis, const u8 *instruction)
{
    Opcode opcode = opcode_of(instruction);
    u32 slots = 0;
    for (const char *operand = bytecode_effects[opcode].pops; *operand; operand++)
        slots += slots_of(*operand);
    if (opcode == BC_PUTSTATIC || opcode == BC_PUTFIELD)
        slots += slots_of(member_descriptor(analysis, instruction)->text[0]);
    else if (opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEDYNAMIC)
        slots += descriptor_parameter_slots(member_descriptor(analysis, instruction));
    else if (opcode == BC_MULTIANEWARRAY)
        slots += instruction[3];
    return slots;
}

static u32 slots_pushed(const Analysis *analysis, const u8 *instruction)
{
    Opcode opcode = opcode_of(instruction);
    if (opcode == BC_GETSTATIC || opcode == BC_GETFIELD)
        return slots_of(member_descriptor(analysis, instruction)->text[0]);
    if (opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEDYNAMIC)
        return slots_of(*descriptor_result(member_descriptor(analysis, instruction)));
    return slots_of(bytecode_effects[opcode].push);
}

/* Of a load or a store. */
static u32 local_index(const u8 *instruction)
{
    switch (*instruction) {
    case BC_ILOAD_0 ... BC_ALOAD_3: return (*instruction - BC_ILOAD_0) % 4u;
    case BC_ISTORE_0 ... BC_ASTORE_3: return (*instruction - BC_ISTORE_0) % 4u;
    case BC_WIDE: return read_u16(instruction + 2);
    default: return instruction[1];
    }
}

static void apply(Analysis *analysis, State *state, u32 bci)
{
    const u8 *instruction = analysis->code.start + bci;
    Opcode opcode = opcode_of(instruction);
    if (opcode >= BC_POP && opcode <= BC_SWAP) {
        const Shuffle *shuffle = bytecode_shuffle(opcode);
        const Cell *before = state->stack;
        state->stack = drop(before, shuffle->pops);
        for (u32 slot = 0; slot < shuffle->count; slot++)
            state->stack =
                new_cell(analysis, state->stack, source_of(before, shuffle->pops - 1u - shuffle->from[slot]));
    } else if (opcode != BC_CHECKCAST) {
        state->stack = drop(state->stack, slots_popped(analysis, instruction));
        for (u32 count = slots_pushed(analysis, instruction); count > 0; count--)
            state->stack = new_cell(analysis, state->stack, (i32)bci);
    }
    if (opcode >= BC_ISTORE && opcode <= BC_ASTORE_3 && local_index(instruction) < TRACKED_LOCALS)
        state->written |= (u64)1 << local_index(instruction);
}

static void step(Analysis *analysis, u32 bci, u32 next)
{
    const u8 *instruction = analysis->code.start + bci;
    State state = analysis->states[bci];
    apply(analysis, &state, bci);
    switch (opcode_of(instruction)) {
    case BC_IFEQ ... BC_IF_ACMPNE:
    case BC_IFNULL:
    case BC_IFNONNULL: flow_to(analysis, &state, next); FALLTHROUGH;
    case BC_GOTO:
    case BC_JSR: flow_to(analysis, &state, bci + (u32)(i16)read_u16(instruction + 1)); break;
    case BC_GOTO_W:
    case BC_JSR_W: flow_to(analysis, &state, bci + read_u32(instruction + 1)); break;
    case BC_TABLESWITCH:
    case BC_LOOKUPSWITCH: {
        SwitchBytes cases = switch_bytes(&analysis->code, bci);
        flow_to(analysis, &state, next);
        flow_to(analysis, &state, bci + (u32)switch_bytes_offset(&cases, cases.count));
        for (u32 index = 0; index < cases.count; index++)
            flow_to(analysis, &state, bci + (u32)switch_bytes_offset(&cases, index));
        break;
    }
    case BC_RET:
    case BC_IRETURN ... BC_RETURN:
    case BC_ATHROW: break;
    default: flow_to(analysis, &state, next);
    }
}

static void walk_to(Analysis *analysis, u32 goal)
{
    const Bytecode *code = &analysis->code;
    analysis->states = ARENA_ARRAY(&analysis->arena, State, code->length);
    analysis->states[0].reached = true;
    for (u32 number = 0; number < code->handler_count; number++) {
        u32 bci = handler_bytes(code, number).target;
        if (!analysis->states[bci].reached)
            analysis->states[bci] = (State){new_cell(analysis, NULL, (i32)bci), 0, true};
    }
    do {
        analysis->advanced = false;
        for (u32 bci = 0, length; bci < code->length && (length = bytecode_length(code, bci));
             bci += length) {
            if ((bci == goal && analysis->states[bci].reached) || analysis->cell_count > MAX_CELLS)
                return;
            if (analysis->states[bci].reached)
                step(analysis, bci, bci + length);
        }
    } while (analysis->advanced);
}

/* As a parameter, every name that merely starts like these two is shortened. */
static const char *shortened(const char *name, bool whole)
{
    size_t length = strlen("java.lang.Object") + whole;
    bool common =
        strncmp(name, "java.lang.Object", length) == 0 || strncmp(name, "java.lang.String", length) == 0;
    return common ? name + strlen("java.lang.") : name;
}

static void print_member(const Analysis *analysis, const u8 *instruction)
{
    const ClassFile *file = analysis->file;
    u32 index = read_u16(instruction + 1), holder = pool_member_class_index(file, index);
    const char *holder_name = holder == file->this_index ? class_external_name(analysis->method->holder)
                                                         : symbol_external_name(pool_name(file, holder));
    fprintf(analysis->out, "%s.%s", shortened(holder_name, true), pool_member_name(file, index)->text);
    if (pool_tag(file, index) == POOL_FIELD)
        return;
    const char *first = pool_member_descriptor(file, index)->text + 1;
    fputc('(', analysis->out);
    for (const char *type = first; *type != ')'; type = descriptor_next(type))
        fprintf(analysis->out, "%s%s", type == first ? "" : ", ",
                shortened(descriptor_source_name(type), false));
    fputc(')', analysis->out);
}

static const char *field_name(const Analysis *analysis, const u8 *instruction)
{
    return pool_member_name(analysis->file, read_u16(instruction + 1))->text;
}

static const Symbol *variable_name(const Analysis *analysis, u32 bci, u32 slot)
{
    AttributeWalk walk = attribute_walk(analysis->file, analysis->code.attributes);
    while (attribute_next(&walk, "LocalVariableTable")) {
        for (u32 at = 2; at + LOCAL_VARIABLE_SIZE <= walk.body.length; at += LOCAL_VARIABLE_SIZE) {
            const u8 *entry = walk.body.start + at;
            if (read_u16(entry + 8) == slot && bci - read_u16(entry) < read_u16(entry + 2))
                return pool_utf8(analysis->file, read_u16(entry + 4));
        }
    }
    return NULL;
}

static void print_local(const Analysis *analysis, u32 bci, u64 written)
{
    const Method *method = analysis->method;
    u32 slot = local_index(analysis->code.start + bci);
    const Symbol *name = variable_name(analysis, bci, slot);
    bool is_argument = slot < method->argument_slots && slot < TRACKED_LOCALS && !(written >> slot & 1);
    u32 end = !(method->access & ACC_STATIC), number = 0;
    for (const char *type = method->descriptor->text + 1; is_argument && end <= slot;
         type = descriptor_next(type)) {
        end += slots_of(*type);
        number++;
    }
    if (name)
        fputs(name->text, analysis->out);
    else if (!is_argument)
        fprintf(analysis->out, "<local%u>", slot);
    else if (number == 0)
        fputs("this", analysis->out);
    else
        fprintf(analysis->out, "<parameter%u>", number);
}

static bool is_call(Opcode opcode)
{
    return opcode >= BC_INVOKEVIRTUAL && opcode <= BC_INVOKEINTERFACE;
}

/* Spells the value that lies `slot` below the top before the instruction at `user`. False if it cannot. */
static bool print_value(const Analysis *analysis, u32 user, u32 slot, u32 dereferences, u32 nesting)
{
    const State *state = &analysis->states[user];
    i32 source = source_of(state->stack, slot);
    if (source == SEVERAL_SOURCES || dereferences == MAX_DEREFERENCES || nesting == MAX_NESTING)
        return false;
    u32 bci = (u32)source;
    const u8 *instruction = analysis->code.start + bci;
    Opcode opcode = opcode_of(instruction);
    switch (opcode) {
    case BC_ILOAD:
    case BC_ALOAD:
    case BC_ILOAD_0 ... BC_ILOAD_3:
    case BC_ALOAD_0 ... BC_ALOAD_3: print_local(analysis, bci, state->written); break;
    case BC_ACONST_NULL: fputs("null", analysis->out); break;
    case BC_ICONST_M1 ... BC_ICONST_5: fprintf(analysis->out, "%d", (int)opcode - BC_ICONST_0); break;
    case BC_BIPUSH: fprintf(analysis->out, "%d", (i8)instruction[1]); break;
    case BC_SIPUSH: fprintf(analysis->out, "%u", read_u16(instruction + 1)); break;
    case BC_IALOAD:
    case BC_AALOAD:
        fputs(print_value(analysis, bci, 1, dereferences + 1, nesting) ? "[" : "<array>[", analysis->out);
        fputs(print_value(analysis, bci, 0, dereferences, nesting + 1) ? "]" : "...]", analysis->out);
        break;
    case BC_GETFIELD:
        if (print_value(analysis, bci, 0, dereferences + 1, nesting))
            fputc('.', analysis->out);
        fputs(field_name(analysis, instruction), analysis->out);
        break;
    case BC_GETSTATIC:
    case BC_INVOKEVIRTUAL ... BC_INVOKEINTERFACE: print_member(analysis, instruction); break;
    default: return false;
    }
    return true;
}

/* False if the instruction dereferences nothing. */
static bool print_action(const Analysis *analysis, const u8 *instruction)
{
    static const char *const components[] = {"int",    "long",         "float", "double",
                                             "object", "byte/boolean", "char",  "short"};
    FILE *out = analysis->out;
    switch (*instruction) {
    case BC_IALOAD ... BC_SALOAD:
        fprintf(out, "Cannot load from %s array", components[*instruction - BC_IALOAD]);
        break;
    case BC_IASTORE ... BC_SASTORE:
        fprintf(out, "Cannot store to %s array", components[*instruction - BC_IASTORE]);
        break;
    case BC_ARRAYLENGTH: fputs("Cannot read the array length", out); break;
    case BC_ATHROW: fputs("Cannot throw exception", out); break;
    case BC_MONITORENTER: fputs("Cannot enter synchronized block", out); break;
    case BC_MONITOREXIT: fputs("Cannot exit synchronized block", out); break;
    case BC_GETFIELD: fprintf(out, "Cannot read field \"%s\"", field_name(analysis, instruction)); break;
    case BC_PUTFIELD: fprintf(out, "Cannot assign field \"%s\"", field_name(analysis, instruction)); break;
    case BC_INVOKEVIRTUAL:
    case BC_INVOKESPECIAL:
    case BC_INVOKEINTERFACE:
        /* The program is constructing the exception itself. */
        if (pool_member_name(analysis->file, read_u16(instruction + 1)) == SYMBOL("<init>"))
            return false;
        fputs("Cannot invoke \"", out);
        print_member(analysis, instruction);
        fputc('"', out);
        break;
    default: return false;
    }
    return true;
}

static void print_cause(Analysis *analysis, u32 bci)
{
    walk_to(analysis, bci);
    /* The null is the deepest operand. */
    u32 slot = slots_popped(analysis, analysis->code.start + bci) - 1;
    i32 source = source_of(analysis->states[bci].stack, slot);
    if (source == SEVERAL_SOURCES)
        return;
    fputs(is_call(analysis->code.start[source]) ? " because the return value of \"" : " because \"",
          analysis->out);
    if (print_value(analysis, bci, slot, 0, 0))
        fputs("\" is null", analysis->out);
}

char *null_pointer_message(const Method *method, u32 bci)
{
    if (!method->code_attribute)
        return NULL;
    Analysis analysis = {method, method->file, .code = bytecode_at(method->file, method->code_attribute)};
    if (bci >= analysis.code.length)
        return NULL;
    char *message;
    size_t length;
    analysis.out = open_text_stream(&message, &length);
    bool described = print_action(&analysis, analysis.code.start + bci);
    if (described)
        print_cause(&analysis, bci);
    fclose(analysis.out);
    arena_free(&analysis.arena);
    if (described)
        return message;
    free(message);
    return NULL;
}
