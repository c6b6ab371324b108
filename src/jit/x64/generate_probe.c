/* generate_probe.c: the optimiser's code for the race detector's nodes. */
#include "jit/x64/emitter.h"
#include "jit/x64/probes.h"

static void generate_probe_call(Emitter *emitter)
{
    const Node *node = emitter->node;
    for (u32 input = 0; input < node->input_count; input++)
        store_input(emitter, thread_argument(input), input);
    emit_probe_call(emitter->as, constant_pointer(node), node->input_count);
}

static void generate_slow_probe(Emitter *emitter, Stub *stub)
{
    const Node *node = emitter->node;
    move_input(emitter, R11, node->input_count - 1);
    emit_probe_retest(emitter->as, constant_pointer(node), &stub->resume);
    generate_probe_call(emitter);
    emit_jump(emitter->as, CC_ALWAYS, &stub->resume);
}

void generate_probe(Emitter *emitter)
{
    const Node *node = emitter->node;
    const Probe *probe = constant_pointer(node);
    if (node->op == IR_EXTEND_CONTEXT) {
        emit_extend_context(emitter->as, (LowPointer)node->value, input_register(emitter, 0));
        move_result(emitter, RAX);
    } else if (probe_has_fast_path(probe)) {
        Register operands[MAX_PROBE_OPERANDS] = {0};
        for (u32 input = 0; input + 1 < node->input_count; input++)
            operands[input] = input_register(emitter, input);
        Stub *slow = add_stub(emitter, generate_slow_probe);
        emit_probe_test(emitter->as, probe, operands, &slow->entry);
        emit_bind(emitter->as, &slow->resume);
    } else {
        generate_probe_call(emitter);
    }
}
