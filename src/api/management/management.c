/* management.c: what lies behind the platform MXBeans. libmanagement calls a table of functions whose order,
 * structures and constants no installed header declares; those that matter are restated here. */
#include "api/management/management.h"

#include "base/launch.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/option_list.h"
#include "link/engine.h"
#include "link/loader.h"
#include "link/strings.h"
#include "thread/platform_thread.h"
#include "thread/status.h"
#include "tools/commands.h"

#include <unistd.h>

enum { JMM_VERSION = 0x20040000 };

enum Attribute {
    CLASSES_LOADED = 1,
    CLASSES_UNLOADED,
    THREADS_STARTED,
    THREADS_LIVE,
    THREADS_PEAK,
    THREADS_DAEMON,
    START_MILLIS,
    COMPILE_MILLIS,
    COLLECTOR_MILLIS,
    COLLECTOR_COUNT,
    UPTIME_MILLIS,
    VERBOSE_GC = 21,
    VERBOSE_CLASS,
    MEASURE_CONTENTION,
    MEASURE_CPU_TIME,
    MEASURE_ALLOCATION,
    CLASS_BYTES_LOADED = 101,
    CLASS_BYTES_UNLOADED,
    VM_OPTION_COUNT = 104,
    SAFEPOINT_COUNT,
    SAFEPOINT_REACHING_MILLIS,
    SAFEPOINT_MILLIS,
    UNSTOPPED_MILLIS,
    SERVICE_THREAD_COUNT,
    PROCESS_ID = 201,
    PHYSICAL_MEMORY,
    COLLECTION_ATTRIBUTE_COUNT = 401,
};

enum Statistic { STATISTIC_PEAK_THREADS = 801, STATISTIC_WAIT_TIMES = 803, STATISTIC_PEAK_POOL_USAGE = 805 };

Object *management_new_array(Thread *self, KnownClass element, i32 length)
{
    Class *cls = known_class(self, element);
    cls = cls ? class_array_of(self, cls) : NULL;
    return cls ? new_array(self, cls, length) : NULL;
}

Object *management_construct(Thread *self, KnownMethod constructor, Value *arguments)
{
    Method *method = has_exception(self) ? NULL : known_method(self, constructor);
    if (method && (arguments[0].l = new_instance(self, method->holder)))
        call_java(self, method, arguments);
    return has_exception(self) ? NULL : arguments[0].l;
}

static jint get_version(JNIEnv *env)
{
    return JMM_VERSION;
}

static jint get_optional_support(JNIEnv *env, u32 *features)
{
    enum { ALL_FEATURES = 0x1FF };
    *features = ALL_FEATURES;
    return 0;
}

/* -1 for what Weft does not measure, such as the time spent in loading classes. */
static jlong get_long_attribute(JNIEnv *env, jobject subject, enum Attribute attribute)
{
    JNI_ENTER(env);
    switch (attribute) {
    case CLASSES_LOADED: return (jlong)load_relaxed(&class_totals.loaded);
    case CLASSES_UNLOADED: return (jlong)load_relaxed(&class_totals.unloaded);
    case THREADS_STARTED: return (jlong)load_relaxed(&thread_counts.started);
    case THREADS_LIVE: return load_relaxed(&thread_counts.live);
    case THREADS_PEAK: return load_relaxed(&thread_counts.peak);
    case THREADS_DAEMON: return load_relaxed(&thread_counts.daemons);
    case START_MILLIS: return launch.start_millis;
    case UPTIME_MILLIS: return (os_nanos() - launch.start_nanos) / NANOS_PER_MILLI;
    case COMPILE_MILLIS: return engine_totals().compile_nanos / NANOS_PER_MILLI;
    case COLLECTOR_MILLIS: return management_collector_totals(jni_object(subject)).nanos / NANOS_PER_MILLI;
    case COLLECTOR_COUNT: return (jlong)management_collector_totals(jni_object(subject)).count;
    case COLLECTION_ATTRIBUTE_COUNT: return 1;
    case VM_OPTION_COUNT: return options_for_each(NULL, NULL);
    case CLASS_BYTES_LOADED: return (jlong)load_relaxed(&class_totals.loaded_bytes);
    case CLASS_BYTES_UNLOADED: return (jlong)class_totals.unloaded_bytes;
    case SAFEPOINT_COUNT: return (jlong)safepoint_totals.count;
    case SAFEPOINT_REACHING_MILLIS: return safepoint_totals.reaching_nanos / NANOS_PER_MILLI;
    case SAFEPOINT_MILLIS: return safepoint_totals.nanos / NANOS_PER_MILLI;
    case UNSTOPPED_MILLIS:
        return (os_nanos() - launch.start_nanos - safepoint_totals.nanos) / NANOS_PER_MILLI;
    case SERVICE_THREAD_COUNT: return management_service_thread_count();
    case PROCESS_ID: return getpid();
    case PHYSICAL_MEMORY: return (jlong)machine_memory();
    default: return -1;
    }
}

/* Both are always measured; the library hides them while they are off. */
static bool shows_cpu_time = true, shows_allocation = true;

static bool *switch_of(enum Attribute attribute)
{
    return attribute == MEASURE_CONTENTION ? &waits_are_timed
           : attribute == MEASURE_CPU_TIME ? &shows_cpu_time
                                           : &shows_allocation;
}

static jboolean get_bool_attribute(JNIEnv *env, enum Attribute attribute)
{
    if (attribute == VERBOSE_GC || attribute == VERBOSE_CLASS)
        return log_enabled(attribute == VERBOSE_GC ? LOG_GC : LOG_CLASS_LOAD, LEVEL_INFO);
    return load_relaxed(switch_of(attribute));
}

static jboolean set_bool_attribute(JNIEnv *env, enum Attribute attribute, jboolean value)
{
    jboolean before = get_bool_attribute(env, attribute);
    if (attribute == VERBOSE_GC || attribute == VERBOSE_CLASS)
        log_set_verbose(attribute == VERBOSE_GC ? LOG_GC : LOG_CLASS_LOAD, value);
    else
        store_relaxed(switch_of(attribute), value);
    return before;
}

static jboolean reset_statistic(JNIEnv *env, jvalue subject, enum Statistic statistic)
{
    JNI_ENTER(env);
    switch (statistic) {
    case STATISTIC_PEAK_THREADS:
        mutex_lock(&threads_lock);
        thread_counts.peak = thread_counts.live;
        mutex_unlock(&threads_lock);
        return true;
    case STATISTIC_WAIT_TIMES: management_reset_wait_times(self); return true;
    case STATISTIC_PEAK_POOL_USAGE: management_reset_pool_peak(jni_object(subject.l)); return true;
    default: return false;
    }
}

typedef struct JmmOption {
    jstring name;
    jvalue value;
    enum { VALUE_BOOLEAN = 1, VALUE_STRING, VALUE_LONG, VALUE_DOUBLE } type;
    OptionOrigin origin;
    unsigned writable : 1, external : 1;
    void *reserved[2];
} JmmOption;

/* Where a list of options goes. */
typedef struct Listing {
    Thread *self;
    JmmOption *results;
    Object *names;
    i32 count, capacity;
} Listing;

static void describe_option(const OptionView *view, void *argument)
{
    Listing *listing = argument;
    Thread *self = listing->self;
    if (listing->count == listing->capacity || has_exception(self))
        return;
    JmmOption *option = &listing->results[listing->count++];
    *option = (JmmOption){.name = jni_local(self, string_new(self, view->name)),
                          .origin = view->origin,
                          .writable = view->is_writable,
                          .external = view->is_writable};
    switch (view->type) {
    case OPTION_TYPE_FLAG:
        option->type = VALUE_BOOLEAN;
        option->value.z = !strcmp(view->value, "true");
        break;
    case OPTION_TYPE_PERCENT:
        option->type = VALUE_DOUBLE;
        parse_fraction(view->value, &option->value.d);
        break;
    case OPTION_TYPE_TEXT:
    case OPTION_TYPE_LINES:
        option->type = VALUE_STRING;
        option->value.l = has_exception(self) ? NULL : jni_local(self, string_new(self, view->value));
        break;
    default: option->type = VALUE_LONG; option->value.j = (jlong)strtoull(view->value, NULL, 10);
    }
}

/* All of them, if `names` is null. Returns how many exist. */
static jint get_options(JNIEnv *env, jobjectArray names, JmmOption *results, jint count)
{
    JNI_ENTER(env);
    Listing all = {self, results, .capacity = count};
    if (!names)
        options_for_each(describe_option, &all);
    for (i32 i = 0; names && i < count; i++) {
        AUTO_FREE char *name = string_to_utf8(array_get(jni_object(names), i));
        OptionView view = {0};
        results[i].name = NULL;
        if (name && option_view(name, &view)) {
            describe_option(&view, &(Listing){self, &results[i], .capacity = 1});
            all.count++;
        }
        free(view.value);
    }
    return all.count;
}

static void add_name(const OptionView *view, void *argument)
{
    Listing *listing = argument;
    if (!has_exception(listing->self))
        array_set(listing->names, listing->count++, string_new(listing->self, view->name));
}

static jobjectArray get_option_names(JNIEnv *env)
{
    JNI_ENTER(env);
    Listing listing = {self,
                       .names = management_new_array(self, KNOWN_String, (i32)options_for_each(NULL, NULL))};
    options_for_each(add_name, &listing);
    return jni_local(self, listing.names);
}

/* The library has checked that the option is writable, and has given the value its type. */
static void set_option(JNIEnv *env, jstring reference, jvalue value)
{
    JNI_ENTER(env);
    AUTO_FREE char *name = string_to_utf8(jni_object(reference));
    OptionView view;
    if (!option_view(name, &view))
        return;
    free(view.value);
    AUTO_FREE char *text = view.type == OPTION_TYPE_TEXT      ? string_to_utf8(jni_object(value.l))
                           : view.type == OPTION_TYPE_FLAG    ? format_string("%d", value.z != 0)
                           : view.type == OPTION_TYPE_PERCENT ? format_string("%.0fe-6", value.d * 1e6)
                                                              : format_string("%ld", value.j);
    change_option(self, name, text);
}

/* For what the library does not call. */
static jlong unsupported(JNIEnv *env)
{
    JNI_ENTER(env);
    throw_new(self, KNOWN_UnsupportedOperationException, "Weft does not support this management operation");
    return 0;
}

JNIEXPORT const void *JVM_GetManagement(jint version)
{
    static const void *const table[] = {
        [2] = get_version,
        get_optional_support,
        jmm_get_thread_info,
        jmm_get_pools,
        jmm_get_managers,
        jmm_get_pool_usage,
        jmm_get_pool_peak_usage,
        jmm_get_total_allocation,
        [10] = jmm_get_allocation,
        jmm_get_allocations,
        jmm_get_memory_usage,
        get_long_attribute,
        get_bool_attribute,
        set_bool_attribute,
        unsupported, /* several attributes at once */
        jmm_find_monitor_deadlocks,
        unsupported, /* the forerunner of 28 */
        get_option_names,
        [20] = get_options,
        jmm_get_service_thread_times,
        reset_statistic,
        jmm_set_pool_sensor,
        jmm_set_pool_threshold,
        jmm_get_pool_collection_usage,
        jmm_describe_collection_attributes,
        jmm_get_last_collection,
        jmm_get_thread_time,
        jmm_get_thread_times,
        [30] = jmm_dump_heap,
        jmm_find_deadlocks,
        set_option,
        [34] = jmm_dump_threads,
        jmm_enable_collection_notifications,
        jmm_get_commands,
        jmm_describe_commands,
        jmm_describe_parameters,
        jmm_run_command,
        [40] = jmm_enable_command_notifications,
    };
    return version == JMM_VERSION ? table : NULL;
}
