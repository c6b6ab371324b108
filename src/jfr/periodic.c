/* periodic.c: the events that describe the VM and its machine, which the library asks for one at a time. */
#include "base/machine.h"
#include "base/options.h"
#include "base/os.h"
#include "jfr/events.h"
#include "link/loader.h"
#include "thread/java_thread.h"
#include "thread/platform_thread.h"

#include <sys/resource.h>
#include <sys/utsname.h>
#include <unistd.h>

/* The text after the colon in the first line of a file that begins with `key`, for free(); or NULL. */
static char *read_entry(const char *path, const char *key)
{
    FILE *file = fopen(path, "re");
    AUTO_FREE char *line = NULL;
    char *value = NULL;
    for (size_t capacity = 0; file && !value && getline(&line, &capacity, file) > 0;) {
        const char *rest = strncmp(line, key, strlen(key)) ? NULL : strchr(line, ':');
        if (rest) {
            rest += 1 + strspn(rest + 1, " \t");
            value = format_string("%.*s", (int)strcspn(rest, "\n"), rest);
        }
    }
    if (file)
        fclose(file);
    return value;
}

static i64 read_number(const char *path, const char *key)
{
    AUTO_FREE char *text = read_entry(path, key);
    return text ? strtoll(text, NULL, 10) : 0;
}

/* What does not change */

static void emit_vm_information(const Event *event)
{
    AUTO_FREE char *arguments = launch_joined_arguments();
    AUTO_FREE char *version =
        format_string("%s (%s)", launch_property("java.vm.name"), launch_property("java.vm.version"));
    JFR_EMIT(JVMInformation, event, {"jvmName", .text = launch_property("java.vm.name")},
             {"jvmVersion", .text = version}, {"jvmArguments", .text = *arguments ? arguments : NULL},
             {"javaArguments", .text = launch_property("sun.java.command")},
             {"jvmStartTime", .number = launch.start_millis}, {"pid", .number = getpid()});
}

static void emit_os_information(const Event *event)
{
    struct utsname names = {0};
    uname(&names);
    AUTO_FREE char *version =
        format_string("uname: %s %s %s %s", names.sysname, names.release, names.version, names.machine);
    JFR_EMIT(OSInformation, event, {"osVersion", .text = version});
}

static void emit_cpu_information(const Event *event)
{
    static const char path[] = "/proc/cpuinfo";
    AUTO_FREE char *model = read_entry(path, "model name");
    AUTO_FREE char *features = read_entry(path, "flags");
    AUTO_FREE char *description = format_string("%s\n%s", model ?: "", features ?: "");
    i64 count = sysconf(_SC_NPROCESSORS_CONF);
    i64 sockets = MAX(count / (read_number(path, "siblings") ?: count), 1);
    JFR_EMIT(CPUInformation, event, {"cpu", .text = model}, {"description", .text = description},
             {"sockets", .number = sockets},
             {"cores", .number = sockets * read_number(path, "cpu cores") ?: count},
             {"hwThreads", .number = count});
}

static void emit_clock(const Event *event)
{
    JFR_EMIT(CPUTimeStampCounter, event, {"osFrequency", .number = NANOS_PER_SECOND},
             {"fastTimeFrequency", .number = NANOS_PER_SECOND});
}

static void emit_properties(const Event *event)
{
    VECTOR_FOR_EACH (property, &launch.properties)
        JFR_EMIT(InitialSystemProperty, event, {"key", .text = property->key},
                 {"value", .text = property->value});
}

static void emit_environment(const Event *event)
{
    for (char **entry = environ; entry && *entry; entry++) {
        AUTO_FREE char *key = format_string("%s", *entry);
        char *value = key;
        strsep(&value, "=");
        JFR_EMIT(InitialEnvironmentVariable, event, {"key", .text = key}, {"value", .text = value});
    }
}

static void emit_options(const Event *event, JfrTypeName type)
{
    static const u8 types[] = {
        [OPTION_TYPE_FLAG] = JFR_BooleanFlag,      [OPTION_TYPE_NUMBER] = JFR_LongFlag,
        [OPTION_TYPE_SIZE] = JFR_UnsignedLongFlag, [OPTION_TYPE_PERCENT] = JFR_DoubleFlag,
        [OPTION_TYPE_TEXT] = JFR_StringFlag,       [OPTION_TYPE_LINES] = JFR_StringFlag};
    for (const OptionInfo *option = option_infos; option < option_infos + OPTION_COUNT; option++) {
        if (types[option->type] != type || !jfr_wants(type, 0))
            continue;
        const void *address = (const u8 *)&options + option->offset;
        Datum value = {.name = "value"};
        switch (type) {
        case JFR_BooleanFlag: value.number = *(const bool *)address; break;
        case JFR_DoubleFlag: value.fraction = *(const double *)address; break;
        case JFR_StringFlag: value.text = *(const char *const *)address; break;
        default: value.number = *(const i64 *)address;
        }
        OptionOrigin origin = option_origin(option);
        const char *origin_name = origin == ORIGIN_DEFAULT      ? "Default"
                                  : origin == ORIGIN_MANAGEMENT ? "Management"
                                                                : "Command line";
        jfr_write(type, event, DATA({"name", .text = option->name}, value, {"origin", .text = origin_name}));
    }
}

static void emit_heap_configuration(const Event *event)
{
    JFR_EMIT(GCHeapConfiguration, event, {"minSize", .number = options.InitialHeapSize},
             {"maxSize", .number = heap_usage().max}, {"initialSize", .number = options.InitialHeapSize},
             {"usesCompressedOops", .number = true}, {"compressedOopsMode", .text = "Non-zero based"},
             {"objectAlignment", .number = OBJECT_ALIGNMENT}, {"heapAddressBits", .number = 8 * sizeof(Ref)});
}

/* Memory */

static void emit_heap_usage(const Event *event)
{
    HeapUsage usage = heap_usage();
    JFR_EMIT(GCHeapMemoryUsage, event, {"used", .number = usage.used},
             {"committed", .number = usage.committed}, {"max", .number = usage.max});
}

static void emit_physical_memory(const Event *event)
{
    i64 total = read_number("/proc/meminfo", "MemTotal") * KB;
    JFR_EMIT(PhysicalMemory, event, {"totalSize", .number = total},
             {"usedSize", .number = total - read_number("/proc/meminfo", "MemAvailable") * KB});
}

static void emit_resident_size(const Event *event)
{
    JFR_EMIT(ResidentSetSize, event, {"size", .number = read_number("/proc/self/status", "VmRSS") * KB},
             {"peak", .number = read_number("/proc/self/status", "VmHWM") * KB});
}

static void emit_class_counts(const Event *event)
{
    JFR_EMIT(ClassLoadingStatistics, event,
             {"loadedClassCount", .number = load_relaxed(&class_totals.loaded)},
             {"unloadedClassCount", .number = load_relaxed(&class_totals.unloaded)});
}

/* Processors. A load is a share of all of them, since the last event. */

typedef struct Times {
    i64 at, user, system; /* nanoseconds */
} Times;

static double share(i64 part, i64 whole)
{
    return whole > 0 ? MIN(MAX((double)part / (double)whole, 0), 1) : 0;
}

static i64 nanos_of(struct timeval time)
{
    return time.tv_sec * NANOS_PER_SECOND + time.tv_usec * 1000;
}

static double machine_load(void)
{
    enum { IDLE = 3, WAITING = 4, COLUMN_COUNT = 8 };
    static i64 last_total, last_busy;
    char line[256] = "cpu", *cursor = line + strlen(line);
    FILE *file = fopen("/proc/stat", "re");
    if (!file)
        return 0;
    bool is_read = fgets(line, sizeof line, file);
    fclose(file);
    i64 total = 0, busy = 0;
    for (u32 column = 0; is_read && column < COLUMN_COUNT; column++) {
        i64 ticks = strtoll(cursor, &cursor, 10);
        total += ticks;
        busy += column == IDLE || column == WAITING ? 0 : ticks;
    }
    return share(busy - exchange(&last_busy, busy), total - exchange(&last_total, total));
}

static void emit_cpu_load(const Event *event)
{
    static Times last;
    struct rusage usage;
    getrusage(RUSAGE_SELF, &usage);
    Times now = {os_nanos(), nanos_of(usage.ru_utime), nanos_of(usage.ru_stime)};
    i64 capacity = (now.at - last.at) * sysconf(_SC_NPROCESSORS_ONLN);
    double user = share(now.user - last.user, capacity);
    double system = MIN(share(now.system - last.system, capacity), 1 - user), machine = machine_load();
    if (last.at)
        JFR_EMIT(CPULoad, event, {"jvmUser", .fraction = user}, {"jvmSystem", .fraction = system},
                 {"machineTotal", .fraction = MAX(machine, user + system)});
    last = now;
}

/* Threads */

static i64 id_of(const PlatformThread *platform)
{
    return FIELD_AT(i64, handle_get(platform->object), offsets.Thread_tid);
}

static void emit_thread_loads(const Event *event)
{
    static Map earlier; /* Times, by the id of each thread that was alive at the last event */
    static i64 last_at;
    Map current = {0};
    i64 at = os_nanos(), capacity = (at - (last_at ?: launch.start_nanos)) * machine_processors();
    mutex_lock(&threads_lock);
    LIST_FOR_EACH (PlatformThread, platform, &live_threads) {
        const void *id = (void *)id_of(platform);
        Times *times = map_remove(&earlier, id) ?: allocate(sizeof *times), last = *times;
        i64 total = platform_thread_cpu_nanos(platform);
        if (total - last.user - last.system >= NANOS_PER_MILLI) {
            times->user = platform_thread_user_nanos(platform);
            times->system = total - times->user;
            JFR_EMIT(ThreadCPULoad, event, {"eventThread", .number = (i64)id},
                     {"user", .fraction = share(times->user - last.user, capacity)},
                     {"system", .fraction = share(times->system - last.system, capacity)});
        }
        map_put(&current, id, times);
    }
    for (MapEntry *ended = NULL; (ended = map_next(&earlier, ended));)
        free(ended->value);
    map_free(&earlier);
    earlier = current;
    last_at = at;
    mutex_unlock(&threads_lock);
}

static void emit_thread_allocation(const Event *event)
{
    mutex_lock(&threads_lock);
    LIST_FOR_EACH (PlatformThread, platform, &live_threads)
        JFR_EMIT(ThreadAllocationStatistics, event,
                 {"allocated", .number = platform_thread_allocated_bytes(platform)},
                 {"thread", .number = id_of(platform)});
    mutex_unlock(&threads_lock);
}

static void emit_thread_counts(const Event *event)
{
    mutex_lock(&threads_lock);
    ThreadCounts counts = thread_counts;
    mutex_unlock(&threads_lock);
    JFR_EMIT(JavaThreadStatistics, event, {"activeCount", .number = counts.live},
             {"daemonCount", .number = counts.daemons}, {"accumulatedCount", .number = counts.started},
             {"peakCount", .number = counts.peak});
}

static void emit_thread_dump(Thread *self, const Event *event)
{
    AUTO_FREE char *text = thread_dump_text(self, false, &(size_t){0});
    JFR_EMIT(ThreadDump, event, {"result", .text = text});
}

bool periodic_emit(Thread *self, const JfrType *type, i64 ticks)
{
    const Event *event = &(Event){.start = launch.start_nanos + ticks, .end = launch.start_nanos + ticks};
    JfrTypeName name = 0;
    while (name < JFR_TYPE_NAME_COUNT && jfr_type(name) != type)
        name++;
    switch (name) {
    case JFR_BooleanFlag:
    case JFR_LongFlag:
    case JFR_UnsignedLongFlag:
    case JFR_DoubleFlag:
    case JFR_StringFlag: emit_options(event, name); break;
    case JFR_ClassLoadingStatistics: emit_class_counts(event); break;
    case JFR_CPUInformation: emit_cpu_information(event); break;
    case JFR_CPULoad: emit_cpu_load(event); break;
    case JFR_CPUTimeStampCounter: emit_clock(event); break;
    case JFR_GCHeapConfiguration: emit_heap_configuration(event); break;
    case JFR_GCHeapMemoryUsage: emit_heap_usage(event); break;
    case JFR_InitialEnvironmentVariable: emit_environment(event); break;
    case JFR_InitialSystemProperty: emit_properties(event); break;
    case JFR_JavaThreadStatistics: emit_thread_counts(event); break;
    case JFR_JVMInformation: emit_vm_information(event); break;
    case JFR_OSInformation: emit_os_information(event); break;
    case JFR_PhysicalMemory: emit_physical_memory(event); break;
    case JFR_ResidentSetSize: emit_resident_size(event); break;
    case JFR_ThreadAllocationStatistics: emit_thread_allocation(event); break;
    case JFR_ThreadCPULoad: emit_thread_loads(event); break;
    case JFR_ThreadDump: emit_thread_dump(self, event); break;
    default: return false;
    }
    return true;
}
