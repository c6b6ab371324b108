/* heap_commands.c: the diagnostic commands GC.*. */
#include "base/launch.h"
#include "thread/upcall.h"
#include "tools/commands.h"
#include "tools/heap_dump.h"

static void collect(const Order *order)
{
    heap_collect(order->self, "Diagnostic Command");
}

static void run_finalization(const Order *order)
{
    call_library(order->self, CALL_runFinalization, NULL);
}

static void print_heap_info(const Order *order)
{
    HeapUsage all = heap_usage();
    fprintf(order->out, "Weft heap total reserved %zuK, committed %zuK, used %zuK\n", all.max / KB,
            all.committed / KB, all.used / KB);
    for (Generation generation = 0; generation < GENERATION_COUNT; generation++) {
        HeapUsage usage = heap_generation_usage(generation);
        fprintf(order->out, " %s generation committed %zuK, used %zuK\n",
                generation == GENERATION_OLD ? "old" : "young", usage.committed / KB, usage.used / KB);
    }
    fprintf(order->out, "Metaspace used %zuK\n", low_space_used() / KB);
}

static void print_histogram(const Order *order)
{
    heap_print_histogram(order->self, order->out, !order_value(order, "-all"));
}

static void dump_heap(const Order *order)
{
    AUTO_FREE char *path = launch_expand_path(order_value(order, "filename"));
    heap_dump_and_report(order->self, order->out, path, !order_value(order, "-all"),
                         order_value(order, "-overwrite"));
}

/* clang-format off */
#define ALL_OBJECTS SWITCH("-all", "Include unreachable objects, instead of collecting first")
#define PARALLEL NUMBER_SETTING("-parallel", "Accepted, and has no effect")

COMMANDS(heap,
    {"GC.class_histogram", "High", "Count the instances and bytes of each class.", print_histogram,
     PARAMETERS(ALL_OBJECTS, PARALLEL)},
    {"GC.heap_dump", "High", "Write the heap in HPROF format.", dump_heap,
     PARAMETERS(ARGUMENT("filename", "The file to write; %p stands for the process id"), ALL_OBJECTS,
                SWITCH("-overwrite", "Replace the file if it exists"), PARALLEL)},
    {"GC.heap_info", "Low", "Print the size of the heap and its generations.", print_heap_info, NO_PARAMETERS},
    {"GC.run", "High", "Collect the whole heap.", collect, NO_PARAMETERS},
    {"GC.run_finalization", "Medium", "Call System.runFinalization.", run_finalization, NO_PARAMETERS});
/* clang-format on */
