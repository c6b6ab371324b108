/* monitor_depth.c: how many monitors a method holds at an instruction, which frames do not record. */
#include "interp/code.h"

typedef struct Search {
    i32 *depths; /* each plus one; 0 for an instruction that has not been reached */
    VECTOR(u32) pending;
} Search;

static void reach(Search *search, u32 index, i32 depth)
{
    if (search->depths[index])
        return;
    search->depths[index] = MAX(depth, 0) + 1;
    vector_push(&search->pending, index);
}

static void reach_successors(Search *search, const Code *code, u32 index)
{
    Insn insn = insn_load(&code->insns[index]);
    i32 depth = search->depths[index] - 1;
    if (op_falls_through(insn.op))
        reach(search, index + 1, depth + (insn.op == OP_MONITORENTER) - (insn.op == OP_MONITOREXIT));
    if (op_is_branch(insn.op))
        reach(search, branch_target(insn, index), depth);
    const Switch *table = insn.op == OP_SWITCH ? insn_pointer(insn) : NULL;
    for (u32 i = 0; table && i <= table->count; i++)
        reach(search, table->targets[i], depth);
    for (const Handler *handler = code->handlers; handler < code->handlers + code->handler_count; handler++) {
        if (index < handler->start || index >= handler->end)
            continue;
        reach(search, handler->target, depth);
        if (!handler->class_index)
            break;
    }
}

u32 code_monitor_depth(const Code *code, u32 index)
{
    AUTO_FREE i32 *depths = allocate(code->insn_count * sizeof(i32));
    Search search = {.depths = depths};
    reach(&search, 0, 0);
    while (!depths[index] && search.pending.count)
        reach_successors(&search, code, vector_pop(&search.pending));
    vector_free(&search.pending);
    return (u32)MAX(depths[index] - 1, 0);
}
