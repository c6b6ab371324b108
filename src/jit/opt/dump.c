/* dump.c: the IR and the machine code as text, on the standard error stream. */
#include "jit/opt/passes.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

const char *ir_name(IrOp op)
{
    static const char *const names[] = {
#define IR(name, traits) #name,
#include "jit/opt/ir.def"
#undef IR
    };
    return names[op];
}

static void print_value(Node *value)
{
    value = value ? resolved(value) : NULL;
    if (!value)
        fprintf(stderr, " ?");
    else if (value->op == IR_OBJECT)
        fprintf(stderr, " <%s>", value->stamp.cls->name->text);
    else if (!is_constant(value))
        fprintf(stderr, " v%u", value->id);
    else if (value->kind == KIND_REF)
        fprintf(stderr, " null");
    else if (kind_is_floating(value->kind))
        fprintf(stderr, " %g",
                value->kind == KIND_FLOAT ? slot_float((Slot)value->value) : slot_double((Slot)value->value));
    else
        fprintf(stderr, " %" PRId64, value->value);
}

static void print_relation(u8 relation)
{
    static const char *const orders[] = {"never", "<", "==", "<=", ">", "!=", ">=", "always"};
    static const char *const types[] = {"never",      "null",         "instance", "castable",
                                        "uncastable", "not instance", "not null", "always"};
    fprintf(stderr, " [%s%s%s%s]", (relation & REL_TYPE ? types : orders)[relation & REL_ORDERED],
            relation & REL_UNSIGNED ? " unsigned" : "", relation & REL_UNORDERED ? " or unordered" : "",
            relation & REL_BITS ? " bits" : "");
}

static void print_details(const Node *node)
{
    if (node_has(node, TESTS))
        print_relation(node->relation);
    if (node_has(node, ACCESS))
        fprintf(stderr, " [%s +%" PRId64 " %s%s]", type_facts[node->type].keyword, node->value,
                node->field ? node->field->name->text : "", node->order ? " ordered" : "");
    else if (node->memory)
        fprintf(stderr, " [operand at +%" PRId64 "]", node->memory->value);
    if (node->op == IR_NEW || node->op == IR_NEW_ARRAY)
        fprintf(stderr, " [%s]", node->cls->name->text);
    if (node->op == IR_CALL && is_constant(node->inputs[0]))
        fprintf(stderr, " [%s]", method_external_name(constant_pointer(node->inputs[0])));

    Stamp stamp = node->stamp;
    if (node->kind == KIND_REF && (stamp.cls || stamp.nonnull))
        fprintf(stderr, " : %s%s%s", stamp.exact ? "=" : "", stamp.cls ? stamp.cls->name->text : "",
                stamp.nonnull ? "!" : "");
    else if (kind_is_integer(node->kind) && !stamp_within(stamp_any(node->kind), stamp))
        fprintf(stderr, " : %" PRId64 "..%" PRId64, stamp.low, stamp.high);
}

static void print_state(const State *state)
{
    for (; state->object; state = state->outer)
        fprintf(stderr, " {v%u}", state->object->id);
    fprintf(stderr, " @%s:%u", state->code->method->name->text, state->code->origins[state->insn].bci);
    for (u32 i = 0; i < state->count; i++)
        print_value(state->values[i]);
}

static void print_node(const Node *node)
{
    fprintf(stderr, "  v%-4u %c %s", node->id, " ijafdv"[node->kind], ir_name(node->op));
    for (u32 i = 0; i < node->input_count; i++)
        print_value(node->inputs[i]);
    print_details(node);
    if (node->state)
        print_state(node->state);
    for (u32 i = 0; node == node->block->exit && i < node->block->successor_count; i++)
        fprintf(stderr, " -> b%u", node->block->successors[i].block->index);
    fputc('\n', stderr);
}

void dump_graph(const Graph *graph, const char *after)
{
    flockfile(stderr);
    fprintf(stderr, "== %s%s after %s\n", method_external_name(graph->blob.code->method),
            graph->blob.loop == NO_LOOP ? "" : ", from a loop,", after);
    FOR_EACH_BLOCK (block, graph) {
        fprintf(stderr, "b%u, frequency %.3g%s", block->index, block->frequency,
                block_is_header(block) ? ", loop" : "");
        for (u32 i = 0; i < block->predecessor_count; i++)
            fprintf(stderr, " <- b%u", block->predecessors[i]->index);
        fputc('\n', stderr);
        FOR_EACH_PHI (phi, block)
            print_node(phi);
        FOR_EACH_STEP (node, block)
            print_node(node);
    }
    funlockfile(stderr);
}

/* Calls of gates and embedded objects are not filled in yet. */
void dump_machine_code(const Graph *graph)
{
    char path[] = "/tmp/weft-code-XXXXXX";
    const MachineCode *code = &graph->machine_code;
    int file = mkstemp(path);
    if (file < 0)
        return;
    fprintf(stderr, "== %s: %u bytes\n", method_external_name(graph->blob.code->method), code->size);
    char *command =
        format_string("objdump -D -b binary -m i386:x86-64 -M intel --no-show-raw-insn %s >&2", path);
    if (write(file, code->bytes, code->size) != code->size || system(command) != 0)
        fprintf(stderr, "Cannot show machine code without objdump\n");
    free(command);
    close(file);
    unlink(path);
}
