/* perf.c: jdk.internal.perf.Perf. The library's counters are private buffers in the heap. Those that a VM
 * publishes (tools/counters.h) are read through it by jps and jstat. */
#include "api/jni_functions.h"
#include "base/launch.h"
#include "link/native.h"
#include "tools/counters.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

/* `initial` may point into the heap. */
static Slot new_counter(Thread *self, const void *initial, i32 initial_size, i32 size)
{
    Object *bytes = new_array(self, array_classes[TYPE_BYTE], size);
    if (!bytes)
        return 0;
    memcpy(array_data(bytes), initial, (size_t)MIN(initial_size, size));
    return encode(call_known(self, KNOWN_ByteBuffer_wrap, &(Value){.l = bytes}).l);
}

/* The arguments of both are the Perf, a name, a variability, units and the value. */
static Slot create_long(Thread *self, Slot *arguments)
{
    return new_counter(self, &arguments[4], sizeof(i64), sizeof(i64));
}

static Slot create_byte_array(Thread *self, Slot *arguments)
{
    Object *value = slot_object(arguments[4]);
    if (value)
        return new_counter(self, array_data(value), array_length(value), (i32)arguments[5]);
    throw_null_pointer(self);
    return 0;
}

/* MAP_FAILED unless it is a plain file. */
static void *map_counters(const char *path, i64 *size)
{
    int file = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (file < 0)
        return MAP_FAILED;
    struct stat status;
    void *start = MAP_FAILED;
    if (fstat(file, &status) == 0 && S_ISREG(status.st_mode) && (*size = status.st_size) <= INT32_MAX)
        start = mmap(NULL, (size_t)*size, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    return start;
}

static Slot attach(Thread *self, Slot *arguments)
{
    i32 process = (i32)arguments[1];
    size_t own_size;
    void *own = process ? NULL : counters_in_memory(&own_size); /* which the library never detaches */
    if (own)
        return encode(new_direct_buffer(self, own, (i64)own_size));
    char *pattern = format_string(P_tmpdir "/hsperfdata_*/%d", process);
    glob_t found = {0};
    /* A VM that was killed has left its file behind. */
    if (getsid(process) >= 0)
        glob(pattern, 0, NULL, &found);
    void *start = MAP_FAILED;
    i64 size = 0;
    for (size_t i = 0; i < found.gl_pathc && start == MAP_FAILED; i++)
        start = map_counters(found.gl_pathv[i], &size);
    globfree(&found);
    free(pattern);
    if (start != MAP_FAILED)
        return encode(new_direct_buffer(self, start, size));
    throw_new(self, KNOWN_IllegalArgumentException, "Process not found");
    return 0;
}

static Slot detach(Thread *self, Slot *arguments)
{
    Object *buffer = slot_object(arguments[1]);
    munmap(FIELD_AT(void *, buffer, offsets.Buffer_address), FIELD_AT(u32, buffer, offsets.Buffer_capacity));
    return 0;
}

static Slot high_resolution_counter(Thread *self, Slot *arguments)
{
    return (Slot)(os_nanos() - launch.start_nanos);
}

static Slot high_resolution_frequency(Thread *self, Slot *arguments)
{
    return NANOS_PER_SECOND;
}

BUILTINS(perf, "jdk/internal/perf/Perf", LEAF("registerNatives", NULL, builtin_do_nothing),
         FRAMED("createLong", NULL, create_long), FRAMED("createByteArray", NULL, create_byte_array),
         FRAMED("attach0", NULL, attach), LEAF("detach", NULL, detach),
         LEAF("highResCounter", NULL, high_resolution_counter),
         LEAF("highResFrequency", NULL, high_resolution_frequency));
