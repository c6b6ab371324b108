/* management.c: what lies behind the platform MXBeans. libmanagement calls a table of functions whose order,
 * structures and constants no installed header declares; those that matter are restated here. */
#include "api/management/management.h"

#include "base/launch.h"
#include "base/log.h"
#include "base/machine.h"
#include "base/options.h"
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
    VM_OPTION_COUNT = 104,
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

/* -1 for what only HotSpot's internal beans ask. */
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
    case VM_OPTION_COUNT: return OPTION_COUNT;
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
    enum { VALUE_BOOLEAN = 1, VALUE_STRING, VALUE_LONG } type;
    enum { ORIGIN_DEFAULT = 1, ORIGIN_COMMAND_LINE, ORIGIN_MANAGEMENT } origin;
    unsigned writable : 1, external : 1;
    void *reserved[2];
} JmmOption;

static void describe_option(Thread *self, const OptionInfo *info, JmmOption *option)
{
    const void *value = (const u8 *)&options + info->offset;
    *option = (JmmOption){.name = jni_local(self, string_new(self, info->name)),
                          .origin = option_was_changed(info) ? ORIGIN_MANAGEMENT
                                    : option_was_set(info)   ? ORIGIN_COMMAND_LINE
                                                             : ORIGIN_DEFAULT,
                          .writable = option_is_writable(info),
                          .external = option_is_writable(info)};
    switch (info->type) {
    case OPTION_TYPE_FLAG:
        option->type = VALUE_BOOLEAN;
        option->value.z = *(const OptionFLAG *)value;
        break;
    case OPTION_TYPE_TEXT:
        option->type = VALUE_STRING;
        option->value.l = jni_local(self, string_new(self, *(const OptionTEXT *)value));
        break;
    default: option->type = VALUE_LONG; option->value.j = *(const OptionNUMBER *)value;
    }
}

/* All of them, if `names` is null. Returns how many exist. */
static jint get_options(JNIEnv *env, jobjectArray names, JmmOption *results, jint count)
{
    JNI_ENTER(env);
    jint found = 0;
    for (i32 i = 0; i < count && !has_exception(self); i++) {
        char *name = names ? string_to_utf8(array_get(jni_object(names), i)) : NULL;
        const OptionInfo *info = name                         ? option_find(name)
                                 : !names && i < OPTION_COUNT ? &option_infos[i]
                                                              : NULL;
        free(name);
        results[i].name = NULL;
        if (info)
            describe_option(self, info, &results[i]);
        found += info != NULL;
    }
    return found;
}

static jobjectArray get_option_names(JNIEnv *env)
{
    JNI_ENTER(env);
    Object *names = management_new_array(self, KNOWN_String, OPTION_COUNT);
    for (i32 i = 0; i < OPTION_COUNT && !has_exception(self); i++)
        array_set(names, i, string_new(self, option_infos[i].name));
    return jni_local(self, names);
}

/* The library has checked that the option is writable, and has given the value its type. */
static void set_option(JNIEnv *env, jstring reference, jvalue value)
{
    JNI_ENTER(env);
    AUTO_FREE char *name = string_to_utf8(jni_object(reference));
    bool is_text = option_find(name)->type == OPTION_TYPE_TEXT;
    AUTO_FREE char *text = is_text ? string_to_utf8(jni_object(value.l)) : format_string("%d", value.z != 0);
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
        unsupported, /* the times of the VM's own threads */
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
