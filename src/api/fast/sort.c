/* sort.c: the two steps of the library's quicksort of numbers, from the JDK's libsimdsort. Without
 * AVX-512 that handles only 32-bit elements; the others go back to the operation that Java passes in. */
#include "api/bulk.h"
#include "base/launch.h"
#include "link/resolve.h"

#include <dlfcn.h>
#include <pthread.h>

#ifdef __x86_64__
/* Both methods take (element class, array, offset, low, high); the rest follow. */
enum { ARRAY = 1, LOW = 4, HIGH, REST };

static struct {
    void (*sort)(void *elements, int type, i32 low, i32 high);
    void (*partition)(void *elements, int type, i32 low, i32 high, i32 *bounds, i32 pivot, i32 other_pivot);
    bool is_wide;
} library;

static void load_library(void)
{
    /* AMD's first AVX-512 processors compress vectors very slowly. VP2INTERSECT came with the next. */
    library.is_wide = __builtin_cpu_supports("avx512dq") &&
                      (!__builtin_cpu_is("amd") || __builtin_cpu_supports("avx512vp2intersect"));
    char *path = format_string("%s/lib/libsimdsort.so", launch.java_home);
    void *handle = __builtin_cpu_supports("avx2") ? dlopen(path, RTLD_LAZY | RTLD_LOCAL) : NULL;
    free(path);
    if (handle) {
        library.sort = dlsym(handle, library.is_wide ? "avx512_sort" : "avx2_sort");
        library.partition = dlsym(handle, library.is_wide ? "avx512_partition" : "avx2_partition");
    }
}

static bool is_available(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load_library);
    return library.sort && library.partition;
}

static bool is_handled(const Object *array)
{
    return library.is_wide || class_of(array)->element_shift == 2;
}

static int element_type(const Object *array)
{
    return class_component(class_of(array))->type;
}

/* `slots` are the operation and its arguments. */
static Slot call_operation(Thread *self, const Slot *slots, const Symbol *name, const Symbol *descriptor)
{
    return call_java_slots(self, find_method(class_of(slot_object(slots[0])), name, descriptor), slots);
}

/* Of a few hundred elements at most. */
static Slot sort(Thread *self, Slot *arguments)
{
    Object *array = slot_object(arguments[ARRAY]);
    if (is_handled(array)) {
        library.sort(array_data(array), element_type(array), (i32)arguments[LOW], (i32)arguments[HIGH]);
        return 0;
    }
    if (!builtin_has_frame(self, arguments))
        return BUILTIN_DECLINED;
    Slot slots[] = {arguments[REST], arguments[ARRAY], arguments[LOW], arguments[HIGH]};
    return call_operation(self, slots, SYMBOL("sort"), SYMBOL("(Ljava/lang/Object;II)V"));
}

typedef struct Partition {
    void *elements;
    int type;
    i32 low, high, pivot, other_pivot, bounds[2];
} Partition;

static void run_partition(void *argument)
{
    Partition *job = argument;
    library.partition(job->elements, job->type, job->low, job->high, job->bounds, job->pivot,
                      job->other_pivot);
}

static Slot partition(Thread *self, Slot *arguments)
{
    Object *array = slot_object(arguments[ARRAY]);
    if (!is_handled(array)) {
        Slot slots[] = {arguments[REST + 2], arguments[ARRAY], arguments[LOW],
                        arguments[HIGH],     arguments[REST],  arguments[REST + 1]};
        return call_operation(self, slots, SYMBOL("partition"), SYMBOL("(Ljava/lang/Object;IIII)[I"));
    }
    Partition job = {array_data(array),
                     element_type(array),
                     (i32)arguments[LOW],
                     (i32)arguments[HIGH],
                     (i32)arguments[REST],
                     (i32)arguments[REST + 1],
                     {0}};
    /* It cannot be cut into slices, so a long one runs while the world may stop, on a pinned array. */
    if (job.high - job.low > SLICE)
        thread_block(self, run_partition, &job);
    else
        run_partition(&job);
    Object *bounds = new_array(self, array_classes[TYPE_INT], COUNT_OF(job.bounds));
    if (bounds)
        memcpy(array_data(bounds), job.bounds, sizeof job.bounds);
    return encode(bounds);
}

BUILTINS(quicksort, "java/util/DualPivotQuicksort", BULK_IF(is_available, "sort", NULL, sort),
         FRAMED_IF(is_available, "partition", NULL, partition));
#endif
