/* histogram.c: the heap by class, as jmap -histo prints it. */
#include "tools/heap_dump.h"

#include "link/module.h"
#include "thread/safepoint.h"

#include <inttypes.h>

typedef struct Row {
    char *name; /* made during the walk, since the class may be unloaded afterwards */
    u64 instances, bytes;
} Row;

static char *row_name(const Class *cls)
{
    const Module *module = class_module(cls);
    if (!module->name)
        return format_string("%s", class_external_name(cls));
    return format_string("%s (%s%s%s)", class_external_name(cls), module->name->text,
                         module->version ? "@" : "", module->version ? module->version->text : "");
}

static void count_object(Object *object, void *rows)
{
    Row *row = map_get(rows, class_of(object));
    if (!row) {
        row = allocate(sizeof *row);
        row->name = row_name(class_of(object));
        map_put(rows, class_of(object), row);
    }
    row->instances++;
    row->bytes += object_size(object);
}

static void count_objects(void *rows)
{
    heap_for_each_object(count_object, rows);
}

static int compare_rows(const void *first, const void *second)
{
    const Row *a = first, *b = second;
    return a->bytes != b->bytes ? (a->bytes < b->bytes) - (a->bytes > b->bytes) : strcmp(a->name, b->name);
}

void heap_print_histogram(Thread *self, FILE *out, bool live_only)
{
    Map by_class = {0};
    if (live_only)
        heap_collect(self, "Heap Inspection Initiated GC");
    safepoint_run(self, "Histogram", count_objects, &by_class);

    AUTO_FREE Row *rows = allocate(by_class.count * sizeof(Row));
    size_t count = 0;
    for (MapEntry *entry = NULL; (entry = map_next(&by_class, entry));) {
        rows[count++] = *(Row *)entry->value;
        free(entry->value);
    }
    map_free(&by_class);
    qsort(rows, count, sizeof(Row), compare_rows);

    Row total = {0};
    fputs(" num     #instances         #bytes  class name (module)\n"
          "-------------------------------------------------------\n",
          out);
    for (size_t i = 0; i < count; i++) {
        fprintf(out, "%4zu: %13" PRIu64 "  %13" PRIu64 "  %s\n", i + 1, rows[i].instances, rows[i].bytes,
                rows[i].name);
        total.instances += rows[i].instances;
        total.bytes += rows[i].bytes;
        free(rows[i].name);
        safepoint_poll(self);
    }
    fprintf(out, "Total %13" PRIu64 "  %13" PRIu64 "\n", total.instances, total.bytes);
}
