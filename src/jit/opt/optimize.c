/* optimize.c: the optimiser's passes, in order. docs/compiler.md tells the whole story. */
#include "base/log.h"
#include "base/options.h"
#include "jit/opt/passes.h"
#include "jit/opt/target.h"
#include "jit/tiers.h"
#include "thread/record_hooks.h"
#include "thread/safepoint.h"

/* Each round frees the objects that were stored in those of the round before. */
enum { ESCAPE_ROUNDS = 5 };

static void finish_pass(Graph *graph, const char *name)
{
    graph->place = (CodePlace){0};
    if (graph->dump)
        dump_graph(graph, name);
    if (DEBUG_BUILD)
        verify_graph(graph, name);
}

#define RUN(pass) (pass(graph), finish_pass(graph, #pass))

static void simplify_all(Graph *graph)
{
    RUN(simplify);
    RUN(carry_loads);
    RUN(eliminate_range_checks);
    RUN(remove_dead_code);
}

/* Also of loops that never repeat, as pattern switches have: their phis have hidden constants from the
 * builder. */
static bool has_loop_headers(const Graph *graph)
{
    FOR_EACH_BLOCK (block, graph)
        if (block->first && block->first->op == IR_POLL)
            return true;
    return false;
}

static void improve(Graph *graph)
{
    RUN(build_graph);
    bool had_loops = has_loop_headers(graph);
    RUN(remove_dead_code);
    if (graph->order.loop_count || had_loops)
        simplify_all(graph);
    for (u32 round = 0; graph->allocates && round < ESCAPE_ROUNDS; round++) {
        if (graph->has_checkpoints)
            RUN(copy_rare_escapes);
        if (!replace_scalars(graph))
            break;
        finish_pass(graph, "replace_scalars");
        simplify_all(graph);
    }
    if (graph->has_checkpoints)
        RUN(remove_checkpoints);
    RUN(convert_branches);
    if (graph->order.loop_count) {
        RUN(remove_loop_polls);
        RUN(unroll_loops);
        RUN(remove_dead_code);
    }
    if (options.DetectRaces)
        RUN(drop_redundant_probes);
    RUN(lower_graph);
}

/* Nothing here reads the heap, or metadata that a pause changes. */
static void generate(Graph *graph)
{
    RUN(target_select);
    Allocation allocation = {0};
    find_lifetimes(graph, &allocation);
    allocate_registers(graph, &allocation);
    assign_slots(graph, &allocation);
    target_generate(graph, &allocation);
    if (graph->dump)
        dump_machine_code(graph);
}

static Outcome compile(Graph *graph)
{
    Outcome abandoned = setjmp(graph->abandon);
    if (abandoned) {
        if (graph->self->state == THREAD_SAFE)
            thread_become_active(graph->self);
        log_info(LOG_JIT, "abandoned %s: %s", method_external_name(graph->blob.code->method), graph->failure);
        return abandoned;
    }
    graph->zero = int_constant(graph, 0);
    graph->null = constant_of(graph, KIND_REF, 0);
    graph->thread = node_new(graph, IR_THREAD, KIND_LONG, 0);
    improve(graph);
    thread_become_safe(graph->self);
    generate(graph);
    thread_become_active(graph->self);
    graph_poll(graph);
    return tiers_install(graph->self, &graph->blob, &graph->machine_code);
}

static bool is_dumped(const Method *method)
{
    if (!options.DumpMethod)
        return false;
    char *name = format_string("%s.%s", class_external_name(method->holder), method->name->text);
    bool matches = !strcmp(name, options.DumpMethod);
    free(name);
    return matches;
}

Outcome optimize(Thread *self, Code *code, u32 loop)
{
    if (!target_is_supported())
        return OUTCOME_REFUSED;
    Graph *graph = allocate(sizeof(Graph));
    graph->self = self;
    graph->blob =
        (BlobBuilder){.kind = BLOB_OPTIMIZED, .code = code, .loop = loop, .number = tiers_next_number()};
    graph->unload_epoch = tiers_unload_epoch;
    graph->dump = is_dumped(code->method);

    i64 start = event_clock(EVENT_COMPILATION);
    Outcome outcome = compile(graph);
    if (start && graph->unload_epoch == tiers_unload_epoch)
        record_compilation(self, &(Compilation){code->method, graph->blob.number,
                                                outcome == OUTCOME_INSTALLED ? graph->machine_code.size : 0,
                                                true, loop != NO_LOOP, start});

    VECTOR_FOR_EACH (object, &graph->objects)
        handle_free((*object)->handle);
    vector_free(&graph->objects);
    vector_free(&graph->inlinings);
    vector_free(&graph->dominators);
    vector_free(&graph->machine_code.calls);
    free(graph->machine_code.bytes);
    blob_builder_free(&graph->blob);
    arena_free(&graph->arena);
    free(graph);
    return outcome;
}
