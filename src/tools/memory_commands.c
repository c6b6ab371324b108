/* memory_commands.c: the diagnostic commands for memory outside the Java heap.
 *
 * The figures are what each part of the VM knows anyway, so they need no option and cost nothing. */
#include "link/engine.h"
#include "link/loader.h"
#include "link/metadata_room.h"
#include "thread/safepoint.h"
#include "tools/commands.h"

#include <inttypes.h>
#include <malloc.h>
#include <strings.h>

#if !__GLIBC_PREREQ(2, 33)
#define mallinfo2 mallinfo
#endif

typedef struct Scale {
    char name[4];
    size_t bytes;
} Scale;

/* NULL if it throws. */
static const Scale *scale_of(const Order *order)
{
    static const Scale scales[] = {{"KB", KB}, {"MB", MB}, {"GB", GB}};
    const char *given = order_value(order, "scale") ?: "KB";
    for (size_t i = 0; i < COUNT_OF(scales); i++) {
        if (!strcasecmp(given, scales[i].name))
            return &scales[i];
    }
    throw_new(order->self, KNOWN_IllegalArgumentException, "The scale is KB, MB or GB, and not %s", given);
    return NULL;
}

static size_t resident_bytes(void)
{
    AUTO_FREE char *pages = read_text_file("/proc/self/statm");
    const char *second = pages ? strchr(pages, ' ') : NULL;
    return second ? strtoull(second, NULL, 10) * os_page_size() : 0;
}

typedef struct Area {
    const char *name;
    size_t reserved, committed;
} Area;

/* A page of a stack counts as committed once it is mapped, touched or not. */
static Area java_stacks(void)
{
    size_t bytes = 0;
    mutex_lock(&threads_lock);
    VECTOR_FOR_EACH (thread, &threads)
        bytes += (*thread)->mapping_size;
    mutex_unlock(&threads_lock);
    return (Area){"Thread", bytes, bytes};
}

static void print_sizes(FILE *out, const Area *area, const Scale *scale)
{
    fprintf(out, "reserved=%zu%s, committed=%zu%s", area->reserved / scale->bytes, scale->name,
            area->committed / scale->bytes, scale->name);
}

static void print_native_memory(const Order *order)
{
    const Scale *scale = scale_of(order);
    if (!scale)
        return;
    HeapUsage heap = heap_usage();
    struct mallinfo2 c_heap = mallinfo2();
    size_t mapped = (size_t)c_heap.hblkhd;
    const Area areas[] = {{"Java Heap", heap.max, heap.committed},
                          {"Metaspace", metadata_capacity, low_space_used()},
                          {"Code", CODE_SPACE_SIZE, engine_totals().code_bytes},
                          java_stacks(),
                          {"C Heap", mapped + (size_t)c_heap.arena, mapped + (size_t)c_heap.uordblks}};
    Area total = {0};
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        total.reserved += areas[i].reserved;
        total.committed += areas[i].committed;
    }
    fputs("Native Memory Tracking:\n\nTotal: ", order->out);
    print_sizes(order->out, &total, scale);
    fputs("\n\n", order->out);
    for (size_t i = 0; i < COUNT_OF(areas); i++) {
        fprintf(order->out, "-%26s (", areas[i].name);
        print_sizes(order->out, &areas[i], scale);
        fputs(")\n", order->out);
    }
    fprintf(
        order->out,
        "\nThe C heap holds direct buffers and native libraries' memory too. The collector's tables and the "
        "C stacks are left out.\nResident in the whole process: %zu%s\n",
        resident_bytes() / scale->bytes, scale->name);
}

static void print_metaspace(const Order *order)
{
    const Scale *scale = scale_of(order);
    if (!scale)
        return;
    fprintf(order->out, "Metaspace: used=%zu%s, limit=%zu%s, reserved=%zu%s\n",
            low_space_used() / scale->bytes, scale->name, metadata_limit() / scale->bytes, scale->name,
            metadata_capacity / scale->bytes, scale->name);
    fprintf(order->out, "Classes: %" PRIu64 " loaded, %" PRIu64 " unloaded\n",
            load_relaxed(&class_totals.loaded), class_totals.unloaded);
    if (order_value(order, "show-loaders"))
        command_run(order->self, order->out, "VM.classloader_stats", order->is_from_bean);
}

static void trim(void *unused)
{
    malloc_trim(0);
}

static void trim_native_heap(const Order *order)
{
    size_t before = resident_bytes();
    thread_block(order->self, trim, NULL);
    size_t after = resident_bytes();
    fprintf(order->out, "Trim native heap: RSS: %zuK->%zuK (%+tdK)\n", before / KB, after / KB,
            (ptrdiff_t)(after / KB - before / KB));
}

/* clang-format off */
#define SCALE SETTING("scale", "KB, MB or GB")

COMMANDS(memory,
    {"System.trim_native_heap", "Low", "Give the C heap's free pages back to the system.", trim_native_heap, NO_PARAMETERS},
    {"VM.metaspace", "Low", "Print how much metadata there is.", print_metaspace,
     PARAMETERS(SWITCH("basic", "Only the totals, which is the default"),
                SWITCH("show-loaders", "Each class loader's share too"), SCALE)},
    {"VM.native_memory", "Low", "Print what the process's memory is used for.", print_native_memory,
     PARAMETERS(SWITCH("summary", "The only report, and the default"), SCALE)});
/* clang-format on */
