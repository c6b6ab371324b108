/* passes.h: the passes that optimize.c runs. Each takes a graph whose blocks are in order, with dominators,
 * and leaves one. Those up to lower_graph run ACTIVE, and poll. */
#ifndef WEFT_PASSES_H
#define WEFT_PASSES_H
#include "jit/opt/ir.h"

/* build.c: makes the graph from Graph.blob's method. */
void build_graph(Graph *graph);

/* cleanup.c: follows all replacements, drops what is not used, counts uses, and joins blocks. */
void remove_dead_code(Graph *graph);

/* simplify.c: reduces every node again, now that it is known what each loop changes. Its facts stay valid
 * until the blocks change. */
void simplify(Graph *graph);

/* escape.c: replaces objects that never escape by their fields. False if there are none. */
bool replace_scalars(Graph *graph);

/* partial_escape.c: gives an object that escapes only in rare blocks a copy there, which escapes instead. */
void copy_rare_escapes(Graph *graph);
void remove_checkpoints(Graph *graph);

/* carry.c: keeps in a phi what each iteration stores and the next loads. Directly after simplify. */
void carry_loads(Graph *graph);

/* range_checks.c: replaces guards on a loop's counter by guards before it. Directly after that. */
void eliminate_range_checks(Graph *graph);

/* selects.c: turns unpredictable branches into selections. */
void convert_branches(Graph *graph);

/* strips.c: takes the polls out of counted loops, after which no more guards can be moved out of them. */
void remove_loop_polls(Graph *graph);

/* unroll.c: unrolls or vectorises the small loops that have no poll. */
void unroll_loops(Graph *graph);

/* probes.c: under -Xrace. */
void drop_redundant_probes(Graph *graph);

/* lower.c: turns reads of metadata into loads, and decides on write barriers and the entry check. */
void lower_graph(Graph *graph);

/* verify.c: aborts unless the invariants of ir.h hold. */
void verify_graph(Graph *graph, const char *after);

/* dump.c: for -XX:DumpMethod. */
void dump_graph(const Graph *graph, const char *after);
void dump_machine_code(const Graph *graph);
const char *ir_name(IrOp op);
#endif
