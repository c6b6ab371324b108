/* code_commands.c: the diagnostic commands Compiler.*. */
#include "tools/code_commands.h"

#include "base/launch.h"
#include "base/options.h"
#include "link/perf_map.h"
#include "thread/safepoint.h"
#include "tools/commands.h"

typedef struct Walk {
    void (*visit)(const CompiledCode *code, void *context);
    void *context;
} Walk;

static void walk_while_stopped(void *argument)
{
    const Walk *walk = argument;
    engine_for_each_code(walk->visit, walk->context);
}

static void walk_code(Thread *self, void (*visit)(const CompiledCode *, void *), void *context)
{
    safepoint_run(self, "ListCode", walk_while_stopped, &(Walk){visit, context});
}

typedef struct TierTotals {
    const char *tier;
    size_t count, bytes, retired;
} TierTotals;
typedef VECTOR(TierTotals) AllTotals;

static void count_code(const CompiledCode *code, void *context)
{
    AllTotals *all = context;
    u32 index = 0;
    while (index < all->count && strcmp(all->items[index].tier, code->tier) != 0)
        index++;
    if (index == all->count)
        vector_push(all, (TierTotals){.tier = code->tier});
    all->items[index].count++;
    all->items[index].bytes += code->size;
    all->items[index].retired += code->is_retired;
}

static void print_code_cache(const Order *order)
{
    AllTotals all = {0};
    walk_code(order->self, count_code, &all);
    size_t used = engine_totals().code_bytes;
    fprintf(order->out, "CodeCache: size=%zuKb used=%zuKb free=%zuKb\n bounds [%p, %p]\n",
            (size_t)CODE_SPACE_SIZE / KB, used / KB, (CODE_SPACE_SIZE - used) / KB, (void *)code_space,
            (void *)(code_space + CODE_SPACE_SIZE));
    VECTOR_FOR_EACH (totals, &all) {
        fprintf(order->out, " %s: blobs=%zu retired=%zu size=%zuKb\n", totals->tier, totals->count,
                totals->retired, totals->bytes / KB);
    }
    vector_free(&all);
}

static void list_code(const CompiledCode *code, void *out)
{
    const Method *method = code->method;
    if (method)
        fprintf(out, "%-9s %-7s %s.%s%s [%p - %p]\n", code->tier, code->is_retired ? "retired" : "in-use",
                class_external_name(method->holder), method->name->text, method->descriptor->text,
                (void *)code->start, (void *)(code->start + code->size));
}

static void print_code_list(const Order *order)
{
    walk_code(order->self, list_code, order->out);
}

static void name_for_perf(const CompiledCode *code, void *out)
{
    AUTO_FREE char *line = perf_map_line(code);
    fputs(line, out);
}

static FILE *usual_perf_map(void)
{
    int descriptor = perf_map_create();
    return descriptor < 0 ? NULL : fdopen(descriptor, "a");
}

bool perf_map_write(Thread *self, const char *path)
{
    if (!path && options.PerfMap)
        return true; /* that one is always complete */
    AUTO_FREE char *text = NULL;
    size_t length;
    FILE *lines = open_text_stream(&text, &length);
    walk_code(self, name_for_perf, lines);
    fclose(lines);

    FILE *file = path ? fopen(path, "we") : usual_perf_map();
    if (!file)
        return false;
    bool is_whole = fwrite(text, 1, length, file) == length;
    return fclose(file) == 0 && is_whole;
}

static void write_perf_map(const Order *order)
{
    const char *name = order_value(order, "filename");
    AUTO_FREE char *path = name ? launch_expand_path(name) : NULL;
    if (!perf_map_write(order->self, path))
        throw_new(order->self, KNOWN_IOException, "Cannot write %s: %m", path ?: "the map for perf");
}

/* clang-format off */
COMMANDS(code,
    {"Compiler.codecache", "Low", "Print how much machine code each tier has made.", print_code_cache, NO_PARAMETERS},
    {"Compiler.codelist", "Medium", "List the compiled methods, with their addresses.", print_code_list, NO_PARAMETERS},
    {"Compiler.perfmap", "Low", "Name the compiled methods for perf.", write_perf_map,
     PARAMETERS(OPTIONAL_ARGUMENT("filename", "By default /tmp/perf-%p.map, where %p is the process id"))});
/* clang-format on */
