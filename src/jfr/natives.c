/* natives.c: the natives of jdk.jfr.internal.JVM that control the recording. Those for writing events and for
 * their classes are in java_events.c and event_classes.c. */
#include "base/log.h"
#include "base/machine.h"
#include "base/options.h"
#include "base/os.h"
#include "jfr/chunk.h"
#include "jfr/event_classes.h"
#include "jfr/events.h"
#include "jfr/recording.h"
#include "jfr/storage.h"
#include "link/native.h"
#include "link/strings.h"
#include "tools/commands.h"

#include <pthread.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum { MIN_MEMORY = 1 * MB, MIN_LANE = 4 * KB, MAX_LANE = 1 * MB, MAX_RATE = 1 << 30 };

/* The start of everything. The platform's MBean server asks only whether Flight Recorder is available, so the
 * rest waits until the library looks up its first type. */

static Slot is_available(Thread *self, Slot *arguments)
{
    if (!options.FlightRecorder)
        throw_new(self, KNOWN_UnsatisfiedLinkError, "Flight Recorder is disabled by -XX:-FlightRecorder");
    return true;
}

static bool has_schema;

static void start_once(void)
{
    has_schema = schema_load();
    event_classes_register_from_now();
}

static bool start(Thread *self)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_once);
    if (!has_schema)
        throw_new(self, KNOWN_InternalError, "Weft cannot read this JDK's metadata for Flight Recorder");
    return has_schema;
}

static Slot create(Thread *self, Slot *arguments)
{
    bool is_to_fail = arguments[0];
    if (is_to_fail)
        throw_new(self, KNOWN_IllegalStateException, "Unable to start Jfr");
    return !is_to_fail && start(self) && recording_prepare(self);
}

static Slot give_true(Thread *self, Slot *arguments)
{
    return true;
}

/* Recording */

static Slot begin_recording(Thread *self, Slot *arguments)
{
    if (start(self) && recording_prepare(self))
        recording_begin(self);
    return 0;
}

static Slot end_recording(Thread *self, Slot *arguments)
{
    recording_end(self);
    return 0;
}

static Slot is_recording(Thread *self, Slot *arguments)
{
    return storage_mode() != STORAGE_OFF;
}

static Slot set_output(Thread *self, Slot *arguments)
{
    AUTO_FREE char *path = string_to_utf8(slot_object(arguments[0]));
    recording_set_output(self, path);
    return 0;
}

static Slot mark_chunk_final(Thread *self, Slot *arguments)
{
    recording_mark_final(self);
    return 0;
}

static Slot store_metadata(Thread *self, Slot *arguments)
{
    recording_set_metadata(self, slot_object(arguments[0]));
    return 0;
}

static Slot flush(Thread *self, Slot *arguments)
{
    recording_flush(self);
    return 0;
}

static Slot should_rotate(Thread *self, Slot *arguments)
{
    return recording_wants_new_chunk();
}

static Slot emit_event(Thread *self, Slot *arguments)
{
    return periodic_emit(self, jfr_type_with_id(arguments[0]), (i64)arguments[2]);
}

static Slot emit_data_loss(Thread *self, Slot *arguments)
{
    jfr_emit_data_loss(arguments[0]);
    return 0;
}

static Slot exclude_thread(Thread *self, Slot *arguments)
{
    *exclusion_of(slot_object(arguments[0])) = true;
    return 0;
}

static Slot include_thread(Thread *self, Slot *arguments)
{
    *exclusion_of(slot_object(arguments[0])) = false;
    return 0;
}

static Slot is_excluded(Thread *self, Slot *arguments)
{
    return *exclusion_of(slot_object(arguments[0]));
}

/* Time */

static Slot counter_time(Thread *self, Slot *arguments)
{
    return (Slot)jfr_ticks(os_nanos());
}

static Slot ticks_per_second(Thread *self, Slot *arguments)
{
    return NANOS_PER_SECOND;
}

static Slot ticks_per_nano(Thread *self, Slot *arguments)
{
    return double_slot(1);
}

static Slot nanos_now(Thread *self, Slot *arguments)
{
    return (Slot)moment_now().epoch_nanos;
}

static Slot chunk_start(Thread *self, Slot *arguments)
{
    return (Slot)recording_chunk_start();
}

/* The settings of a type. Its id comes first, and takes two slots. */

#define CHANGE_SETTING(type_or_null, field, value) \
    ({                                             \
        JfrType *type_ = type_or_null;             \
        if (type_) {                               \
            type_->settings.field = value;         \
            vm_events_update(type_);               \
        }                                          \
        type_ != NULL;                             \
    })

static Slot set_enabled(Thread *self, Slot *arguments)
{
    return CHANGE_SETTING(jfr_type_with_id(arguments[0]), enabled, (u8)arguments[2]);
}

static Slot set_stack_trace_enabled(Thread *self, Slot *arguments)
{
    return CHANGE_SETTING(jfr_type_with_id(arguments[0]), with_stack, (u8)arguments[2]);
}

static Slot set_threshold(Thread *self, Slot *arguments)
{
    return CHANGE_SETTING(jfr_type_with_id(arguments[0]), threshold, (i64)arguments[2]);
}

/* So many events in so many milliseconds; the count is negative for no limit. */
static Slot set_throttle(Thread *self, Slot *arguments)
{
    i64 count = MIN((i64)arguments[2], MAX_RATE), millis = MAX((i64)arguments[4], 1);
    return CHANGE_SETTING(jfr_type_with_id(arguments[0]), rate,
                          count < 0 ? -1 : (count * 1000 + millis - 1) / millis);
}

/* A period of 0 disables the samples. */
static Slot set_period(JfrType *type, i64 nanos)
{
    if (type && nanos > 0)
        type->settings.period = nanos;
    return CHANGE_SETTING(type, enabled, nanos > 0);
}

static Slot set_sampling_period(Thread *self, Slot *arguments)
{
    return set_period(jfr_type_with_id(arguments[0]), MIN((i64)arguments[2], INT32_MAX) * NANOS_PER_MILLI);
}

static Slot set_cpu_period(Thread *self, Slot *arguments)
{
    return set_period(jfr_type(JFR_CPUTimeSample), (i64)arguments[0]);
}

/* Samples a second, when all processors are busy. */
static Slot set_cpu_rate(Thread *self, Slot *arguments)
{
    double rate = slot_double(arguments[0]);
    double period = rate > 0 ? (double)(NANOS_PER_SECOND * machine_processors()) / rate : 0;
    return set_period(jfr_type(JFR_CPUTimeSample), (i64)MIN(period, 1e18));
}

static Slot set_method_trace_filters(Thread *self, Slot *arguments)
{
    if (array_length(slot_object(arguments[0])))
        log_warning(LOG_JFR,
                    "Weft does not trace or time methods: jdk.MethodTrace and jdk.MethodTiming stay empty");
    return 0;
}

static Slot get_type_id(Thread *self, Slot *arguments)
{
    AUTO_FREE char *name = string_to_utf8(slot_object(arguments[0]));
    const JfrType *type = start(self) ? jfr_type_named(name) : NULL;
    return type ? type->id : (Slot)-1;
}

/* Options */

static Slot set_chunk_limit(Thread *self, Slot *arguments)
{
    return recording_chunk_limit = arguments[0];
}

static Slot set_memory_size(Thread *self, Slot *arguments)
{
    return storage_limits.memory = MAX((i64)arguments[0], MIN_MEMORY);
}

static Slot set_thread_buffer_size(Thread *self, Slot *arguments)
{
    return storage_limits.lane = MIN(MAX((i64)arguments[0], MIN_LANE), MAX_LANE);
}

static Slot set_stack_depth(Thread *self, Slot *arguments)
{
    store_relaxed(&jfr_stack_depth, MIN(MAX((i32)arguments[0], 1), MAX_STACK_DEPTH));
    vm_events_update(NULL);
    return 0;
}

/* Only kept for the library, which holds a lock around both. */
static char *dump_path;

static Slot set_dump_path(Thread *self, Slot *arguments)
{
    free(exchange(&dump_path, string_to_utf8(slot_object(arguments[0]))));
    return 0;
}

static Slot get_dump_path(Thread *self, Slot *arguments)
{
    return encode(string_new(self, dump_path ?: ""));
}

/* The process */

static Slot get_pid(Thread *self, Slot *arguments)
{
    AUTO_FREE char *text = format_string("%d", getpid());
    return encode(string_new(self, text));
}

static Slot is_containerized(Thread *self, Slot *arguments)
{
    return machine_is_containerized();
}

static Slot host_memory(Thread *self, Slot *arguments)
{
    struct sysinfo host;
    return sysinfo(&host) ? 0 : host.totalram * host.mem_unit;
}

static Slot host_swap(Thread *self, Slot *arguments)
{
    struct sysinfo host;
    return sysinfo(&host) ? 0 : host.totalswap * host.mem_unit;
}

static Slot abort_vm(Thread *self, Slot *arguments)
{
    cannot_go_on("Flight Recorder has failed: %s", string_to_utf8(slot_object(arguments[0])));
}

static Slot uncaught_exception(Thread *self, Slot *arguments)
{
    log_at(LOG_JFR, LEVEL_ERROR, "Flight Recorder's shutdown hook threw %s",
           class_external_name(class_of(slot_object(arguments[1]))));
    return 0;
}

/* Logging. The library counts levels from 1 for trace up to 5 for errors, and its tags are in our order. */

static LogTag tag_of(Slot id)
{
    return (u32)id <= LOG_JFR_METHOD_TRACE - LOG_JFR ? LOG_JFR + (u32)id : LOG_JFR;
}

static u32 converted_level(u32 level)
{
    return LEVEL_TRACE + 1 - level;
}

static Handle *log_tags[LOG_TAG_COUNT]; /* the library's LogTag for each of its own */

void jfr_on_log_change(void)
{
    for (LogTag tag = 0; tag < LOG_TAG_COUNT; tag++)
        if (load_acquire(&log_tags[tag]))
            FIELD_AT(u32, handle_get(log_tags[tag]), offsets.JfrLogTag_tagSetLevel) =
                converted_level(log_levels[tag]);
}

static Slot subscribe_log_level(Thread *self, Slot *arguments)
{
    if (!log_tags[tag_of(arguments[1])])
        store_release(&log_tags[tag_of(arguments[1])], handle_new(slot_object(arguments[0])));
    jfr_on_log_change();
    return 0;
}

static void log_string(LogTag tag, Slot level, const Object *string)
{
    AUTO_FREE char *text = string_to_utf8(string);
    log_at(tag, converted_level((u32)level), "%s", text ?: "null");
}

static Slot log_message(Thread *self, Slot *arguments)
{
    log_string(tag_of(arguments[0]), arguments[1], slot_object(arguments[2]));
    return 0;
}

static Slot log_event(Thread *self, Slot *arguments)
{
    const Object *lines = slot_object(arguments[1]);
    for (i32 i = 0; i < array_length(lines); i++)
        log_string(arguments[2] ? LOG_JFR_SYSTEM_EVENT : LOG_JFR_EVENT, arguments[0], array_get(lines, i));
    return 0;
}

/* clang-format off */
BUILTINS(jfr, "jdk/jfr/internal/JVM",
    LEAF("registerNatives", NULL, builtin_do_nothing),
    FRAMED("createJFR", NULL, create),
    LEAF("destroyJFR", NULL, give_true),
    FRAMED("isAvailable", NULL, is_available),
    LEAF("isProduct", NULL, give_true),
    LEAF("getAllowedToDoEventRetransforms", NULL, give_true),

    FRAMED("beginRecording", NULL, begin_recording),
    FRAMED("endRecording", NULL, end_recording),
    LEAF("isRecording", NULL, is_recording),
    FRAMED("setOutput", NULL, set_output),
    FRAMED("markChunkFinal", NULL, mark_chunk_final),
    FRAMED("storeMetadataDescriptor", NULL, store_metadata),
    FRAMED("flush", "()V", flush),
    LEAF("shouldRotateDisk", NULL, should_rotate),
    FRAMED("emitEvent", NULL, emit_event),
    LEAF("emitDataLoss", NULL, emit_data_loss),
    LEAF("exclude", NULL, exclude_thread),
    LEAF("include", NULL, include_thread),
    LEAF("isExcluded", "(Ljava/lang/Thread;)Z", is_excluded),

    LEAF("counterTime", NULL, counter_time),
    LEAF("getTicksFrequency", NULL, ticks_per_second),
    LEAF("getTimeConversionFactor", NULL, ticks_per_nano),
    LEAF("nanosNow", NULL, nanos_now),
    LEAF("getChunkStartNanos", NULL, chunk_start),

    FRAMED("setEnabled", NULL, set_enabled),
    FRAMED("setStackTraceEnabled", NULL, set_stack_trace_enabled),
    FRAMED("setThreshold", NULL, set_threshold),
    FRAMED("setThrottle", NULL, set_throttle),
    FRAMED("setMethodSamplingPeriod", NULL, set_sampling_period),
    FRAMED("setCPUPeriod", NULL, set_cpu_period),
    FRAMED("setCPURate", NULL, set_cpu_rate),
    FRAMED("setMethodTraceFilters", NULL, set_method_trace_filters),
    FRAMED("getTypeId", "(Ljava/lang/String;)J", get_type_id),

    LEAF("setFileNotification", NULL, set_chunk_limit),
    LEAF("setMemorySize", NULL, set_memory_size),
    LEAF("setThreadBufferSize", NULL, set_thread_buffer_size),
    FRAMED("setStackDepth", NULL, set_stack_depth),
    LEAF("setDumpPath", NULL, set_dump_path),
    FRAMED("getDumpPath", NULL, get_dump_path),

    FRAMED("getPid", NULL, get_pid),
    FRAMED("isContainerized", NULL, is_containerized),
    LEAF("hostTotalMemory", NULL, host_memory),
    LEAF("hostTotalSwapMemory", NULL, host_swap),
    FRAMED("abort", NULL, abort_vm),
    FRAMED("uncaughtException", NULL, uncaught_exception),
    LEAF("subscribeLogLevel", NULL, subscribe_log_level),
    FRAMED("log", NULL, log_message),
    FRAMED("logEvent", NULL, log_event),

    /* For buffers, emergency dumps and events that Weft does not have. */
    LEAF("setRepositoryLocation", NULL, builtin_do_nothing),
    LEAF("setGlobalBufferCount", NULL, builtin_do_nothing),
    LEAF("setGlobalBufferSize", NULL, builtin_do_nothing),
    LEAF("setMiscellaneous", NULL, builtin_do_nothing),
    LEAF("emitOldObjectSamples", NULL, builtin_do_nothing),
    LEAF("drainStaleMethodTracerIds", NULL, builtin_do_nothing));
/* clang-format on */
