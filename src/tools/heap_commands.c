/* heap_commands.c: the diagnostic commands GC.*. */
#include "base/launch.h"
#include "base/options.h"
#include "link/strings.h"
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

void dump_heap_for_tool(Thread *self, FILE *out, DumpRequest request, const char *gzip_level)
{
    i64 level = 0;
    if (gzip_level && (!parse_integer(gzip_level, &level) || level < 1 || level > MAX_GZIP_LEVEL)) {
        throw_new(self, KNOWN_IllegalArgumentException, "Compression level out of range (1-9): %s",
                  gzip_level);
        return;
    }
    request.gzip_level = (int)level;
    heap_dump_and_report(self, out, request);
}

static void dump_heap(const Order *order)
{
    AUTO_FREE char *path = launch_expand_path(order_value(order, "filename"));
    DumpRequest request = {path, .live_only = !order_value(order, "-all"),
                           .overwrite = order_value(order, "-overwrite")};
    dump_heap_for_tool(order->self, order->out, request, order_value(order, "-gz"));
}

static void print_finalizer_queue(const Order *order)
{
    const Object *entries = call_library(order->self, CALL_finalizerHistogram, NULL).l;
    if (!entries)
        return;
    fputs(array_length(entries) ? "Unreachable instances waiting for finalization\n#instances  class name\n"
                                  "-----------------------\n"
                                : "No instances waiting for finalization found\n",
          order->out);
    for (i32 i = 0; i < array_length(entries); i++) {
        const Object *entry = array_get(entries, i);
        AUTO_FREE char *name = string_to_utf8(get_object(entry, offsets.FinalizerCount_className));
        fprintf(order->out, "%10d  %s\n", FIELD_AT(i32, entry, offsets.FinalizerCount_instanceCount), name);
    }
}

/* clang-format off */
#define ALL_OBJECTS SWITCH("-all", "Include unreachable objects, instead of collecting first")
#define PARALLEL NUMBER_SETTING("-parallel", "Accepted, and has no effect")

COMMANDS(heap,
    {"GC.class_histogram", "High", "Count the instances and bytes of each class.", print_histogram,
     PARAMETERS(ALL_OBJECTS, PARALLEL)},
    {"GC.finalizer_info", "Medium", "Count the objects that await their finalizers.", print_finalizer_queue, NO_PARAMETERS},
    {"GC.heap_dump", "High", "Write the heap in HPROF format.", dump_heap,
     PARAMETERS(ARGUMENT("filename", "The file to write; %p stands for the process id"), ALL_OBJECTS,
                SWITCH("-overwrite", "Replace the file if it exists"),
                NUMBER_SETTING("-gz", "Compress it with gzip, from 1 (fast) to 9 (small)"), PARALLEL)},
    {"GC.heap_info", "Low", "Print the size of the heap and its generations.", print_heap_info, NO_PARAMETERS},
    {"GC.run", "High", "Collect the whole heap.", collect, NO_PARAMETERS},
    {"GC.run_finalization", "Medium", "Call System.runFinalization.", run_finalization, NO_PARAMETERS});
/* clang-format on */
